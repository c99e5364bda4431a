import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Manifest } from "../rig/api.ts";
import { applyCrds, type Cluster, startCluster } from "../rig/cluster.ts";
import { runSennit, startController } from "../rig/controller.ts";
import { startKubelet } from "../rig/kubelet.ts";
import { condition, namespace, node, pod, sennitObject, times } from "../rig/objects.ts";
import { projectRoot } from "../rig/processes.ts";
import { eventually } from "../rig/waiting.ts";
import { claim, diskOn, POD_GROUP, podGroup, spread, storageClass, ZONE } from "./objects.ts";

const POD_GROUPS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "podgroups.scheduling.x-k8s.io" },
  spec: {
    group: "scheduling.x-k8s.io",
    scope: "Namespaced",
    names: { kind: "PodGroup", plural: "podgroups" },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

let cluster: Cluster;
let kubelet: Awaited<ReturnType<typeof startKubelet>>;

beforeAll(async () => {
  cluster = await startCluster({ controllerManager: true });
  await applyCrds(cluster.api, [POD_GROUPS]);
  kubelet = await startKubelet(cluster);
  await startController(cluster);
});
afterAll(() => cluster.stop());

/** A namespace and nodes of its own, so that the tests can run side by side. */
async function site(name: string) {
  const { api } = cluster;
  await api.create(namespace(name));
  const pods = async () =>
    (await api.list("Pod", { namespace: name })).filter(({ metadata }) => !metadata.deletionTimestamp);
  const hosts = async () => (await pods()).flatMap(({ spec }): string[] => spec.nodeName ?? []).sort();
  return {
    pods,
    hosts,
    reasons: async () => (await pods()).map((each) => condition(each, "PodScheduled")?.reason),
    addNodes: (names: string[], cpu = 1) =>
      api.create(names.map((host) => node(`${name}-${host}`, { cpu, labels: { site: name, [ZONE]: host[0] } }))),
    create: (kind: string, spec: Manifest, options: Manifest = {}) => {
      const own = { nodeSelector: { site: name }, restartPolicy: kind === "Job" ? "Never" : "Always", ...options.spec };
      const made = pod(name, { ...options, labels: { app: name, ...options.labels }, spec: own });
      const template = {
        metadata: { labels: made.metadata.labels, annotations: made.metadata.annotations },
        spec: made.spec,
      };
      const selector = kind === "Job" ? undefined : { matchLabels: { app: name } };
      const apiVersion = kind === "Job" ? "batch/v1" : "apps/v1";
      return api.create({
        apiVersion,
        kind,
        metadata: { name, namespace: name },
        spec: { selector, template, ...spec },
      });
    },
  };
}

describe.concurrent("with Kubernetes' own controllers", () => {
  test("a Deployment with anti-affinity to its revision rolls on exactly as many nodes as replicas", async () => {
    const { addNodes, create, pods, hosts } = await site("web");
    await addNodes(["a", "b", "c"]);
    const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
    await create(
      "Deployment",
      { replicas: 3, strategy },
      { sennit: { tags: "web", placement: "antiAffinity(revision/web, node)" } },
    );
    await eventually(async () => expect(await hosts()).toEqual(["web-a", "web-b", "web-c"]));
    await cluster.kubectl(["-n", "web", "set", "image", "deployment/web", "main=next"]);
    await cluster.kubectl(["-n", "web", "rollout", "status", "deployment/web", "--timeout=100s"]);
    expect((await pods()).map(({ spec }) => spec.containers[0].image)).toEqual(["next", "next", "next"]);
    expect(await hosts()).toEqual(["web-a", "web-b", "web-c"]);
  });

  test("a StatefulSet binds local volumes, and a replaced pod returns to its own", async () => {
    const { api } = cluster;
    const { addNodes, create, hosts } = await site("kafka");
    await addNodes(["a", "b", "c", "d"]);
    const local = { csi: undefined, local: { path: "/mnt/data" } };
    await api.create([storageClass("local"), ...["b", "d"].map((host) => diskOn(`kafka-${host}`, host, local))]);
    const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim("data").spec }];
    await create("StatefulSet", { replicas: 3, serviceName: "kafka", volumeClaimTemplates });
    const last = async () => condition(await api.get("Pod", "kafka/kafka-2"), "PodScheduled").message;
    await eventually(async () => expect(await last()).toContain("data-kafka-2 has no volume that suits it"), {
      timeout: 90_000,
    });
    await api.create(diskOn("kafka-a", "a", local));
    await eventually(async () => expect(await hosts()).toEqual(["kafka-a", "kafka-b", "kafka-d"]));

    await api.delete("Pod", "kafka/kafka-0");
    for (const name of times(3, (i) => `kafka-${i}`)) {
      const { volumeName } = (await api.get("PersistentVolumeClaim", `kafka/data-${name}`)).spec;
      await eventually(async () =>
        expect((await api.get("Pod", `kafka/${name}`)).spec.nodeName).toBe(`kafka-${volumeName}`),
      );
    }
  });

  test("an ephemeral volume gets its claim, and then a local disk", async () => {
    const { addNodes, create, hosts } = await site("scratch");
    await addNodes(["a", "b"]);
    const ofClass = { storageClassName: "scratch" };
    await cluster.api.create([storageClass("scratch"), diskOn("scratch-b", "scratch", ofClass)]);
    const volumes = [{ name: "work", ephemeral: { volumeClaimTemplate: { spec: claim("work", ofClass).spec } } }];
    await create("Job", {}, { spec: { volumes } });
    await eventually(async () => expect(await hosts()).toEqual(["scratch-b"]), { timeout: 90_000 });
  });

  test.each([
    ["keys", { sennit: { gang: "keys", "gang-size": "3" } }],
    ["group", { labels: { [POD_GROUP]: "group" } }],
  ])("a Job runs as a gang, by its %s", async (name, membership) => {
    const { addNodes, create, pods, hosts, reasons } = await site(name);
    await addNodes(["a", "b"]);
    await cluster.api.create({ ...podGroup("group", { minMember: 3 }), metadata: { name: "group", namespace: name } });
    await create("Job", { parallelism: 3, completions: 3 }, { cpu: 1, ...membership });
    await eventually(async () => expect(await reasons()).toEqual(times(3, () => "Unschedulable")), { timeout: 90_000 });
    await addNodes(["c"]);
    await eventually(async () =>
      expect((await pods()).map(({ status }) => status.phase)).toEqual(times(3, () => "Running")),
    );
    expect(await hosts()).toEqual([`${name}-a`, `${name}-b`, `${name}-c`]);
    for (const { metadata } of await pods()) await kubelet.finish(`${name}/${metadata.name}`);
    await eventually(async () => expect((await cluster.api.get("Job", `${name}/${name}`)).status.succeeded).toBe(3));
  });

  test("a gang that loses a member to a drain gets the room back before an older pod does", async () => {
    const { api } = cluster;
    const { addNodes, create, hosts, reasons } = await site("mpi");
    await addNodes(["a", "b", "c"]);
    await create("Deployment", { replicas: 3 }, { cpu: 1, sennit: { gang: "mpi", "gang-size": "3" } });
    await eventually(async () => expect(await hosts()).toHaveLength(3), { timeout: 90_000 });
    await api.create(pod("lone", { cpu: 1, spec: { nodeSelector: { site: "mpi" } } }));
    await cluster.kubectl(["drain", "mpi-a", "--timeout=100s"]);
    await eventually(async () => expect(await reasons()).toContain("Unschedulable"));
    await cluster.kubectl(["uncordon", "mpi-a"]);
    await eventually(async () => expect(await hosts()).toEqual(["mpi-a", "mpi-b", "mpi-c"]));
  });

  test("a PodGroup of one waits until its minResources are free", async () => {
    const { addNodes, create, hosts, reasons } = await site("spark");
    await addNodes(["a"]);
    const group = podGroup("etl", { minMember: 1, minResources: { "example.com/licence": 2 } });
    await cluster.api.create({ ...group, metadata: { name: "etl", namespace: "spark" } });
    await create("Job", {}, { labels: { [POD_GROUP]: "etl" } });
    await eventually(async () => expect(await reasons()).toEqual(["WaitingForGang"]), { timeout: 90_000 });
    await cluster.api.create(node("licensed", { resources: { "example.com/licence": 2 } }));
    await eventually(async () => expect(await hosts()).toEqual(["spark-a"]));
  });

  test("a drained node's pods come back within their rules, or wait", async () => {
    const { addNodes, create, hosts, reasons } = await site("db");
    await addNodes(["a0", "a1", "b0", "b1"], 8);
    const rules = { sennit: { tags: "db", placement: "antiAffinity(db, node)" }, spec: spread("db", ZONE) };
    await create("Deployment", { replicas: 4 }, rules);
    await eventually(async () => expect(await hosts()).toHaveLength(4), { timeout: 90_000 });
    await addNodes(["b2"], 64);
    await cluster.kubectl(["drain", "db-a0", "--timeout=100s"]);
    await eventually(async () => expect((await reasons()).filter(Boolean)).toEqual(["Unschedulable"]));
    await addNodes(["a2"]);
    await eventually(async () => expect(await hosts()).toEqual(["db-a1", "db-a2", "db-b0", "db-b1"]));
  });
});

test("quantities mean what the API server means by them, however it respells them", async () => {
  const { api } = cluster;
  const { hosts, reasons } = await site("sums");
  const maximum = { resources: { cpu: "1e3", memory: "1E", "ephemeral-storage": "100P" } };
  const asking = (name, cpu, memory, queue = "vast") =>
    pod(`sums/${name}`, { cpu, memory, sennit: { queue }, spec: { nodeSelector: { site: "sums" } } });
  await api.create([
    sennitObject("Queue", "vast", { shares: [{ partition: "default", maximum }] }),
    sennitObject("Queue", "gpus", { shares: [{ maximum: { resources: { "nvidia.com/gpu": 1 } } }] }),
    node("exact", { cpu: "300m", memory: String(1_181_116_007 + 12e6 + 1 + 500e6), labels: { site: "sums" } }),
    ...["1.1Gi", "12e6", "500m"].map((memory, i) => asking(`fits-${i}`, "0.1", memory)),
    asking("uncapped", "0", "500M", "gpus"),
  ]);
  await eventually(async () => expect(await hosts()).toHaveLength(4));
  await api.create([asking("more-cpu", "1m", "0"), asking("more-memory", "0", "1")]);
  await eventually(async () => expect((await reasons()).filter(Boolean)).toEqual(["Unschedulable", "Unschedulable"]));
});

test.each(["pods", "gangs"])(
  "the manifests in docs/%s.md are valid, and Sennit refuses none of their pods",
  async (page) => {
    const text = readFileSync(join(projectRoot, `docs/${page}.md`), "utf8");
    const input = Array.from(text.matchAll(/```yaml\n(.*?)```/gs), ([, manifest]) => manifest).join("---\n");
    const { stdout } = await cluster.kubectl(["create", "--dry-run=server", "-f", "-"], { input });
    expect(stdout).toContain("created");
    await runSennit(["validate", "-f", "-"], { input });
  },
);
