// An admin's first day, with real helm, kubectl and workload controllers. Each test starts where the last one ended.
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Access } from "../rig/access.ts";
import type { Manifest } from "../rig/api.ts";
import { type Cluster, startCluster } from "../rig/cluster.ts";
import { runSennit, startController } from "../rig/controller.ts";
import { startKubelet } from "../rig/kubelet.ts";
import { condition, pod, readManifests, sennitObject } from "../rig/objects.ts";
import { eventually } from "../rig/waiting.ts";

let cluster: Cluster;
let controller: Awaited<ReturnType<typeof startController>>;
beforeAll(async () => {
  cluster = await startCluster({ crds: false, controllerManager: true });
  await cluster.api.create(["00-nodes", "01-disks"].flatMap((name) => readManifests(`examples/${name}.yaml`)));
  await startKubelet(cluster);
});
afterAll(() => cluster.stop());

const kubectl = async (line: string) => (await cluster.kubectl(line.split(" "))).stdout;
const helm = (line: string) => cluster.helm([...line.split(" "), "--namespace", "sennit-system"]);
const sennit = async (line: string, { kubeconfig }: Access = cluster) =>
  (await runSennit(line.split(" "), { env: { KUBECONFIG: kubeconfig } })).stdout;

const placeOf = ({ spec, metadata }: Manifest) =>
  spec.nodeName && `${spec.nodeName} ${metadata.annotations["sennit.dev/assigned-queue"]}`;
const placesOf = async (namespace: string, labelSelector: string) =>
  (await cluster.api.list("Pod", { namespace, labelSelector })).map(placeOf).map(String).sort();
const ONE_ON_EACH_DISK = ["elm storage", "fir storage", "hazel storage"];

test("an edit before the install says what is missing", async () => {
  await expect(sennit("partitions add gpu maple")).rejects.toThrow("Install Sennit first");
});

test("an install that names no namespace is refused, since tenants use the default one", async () => {
  await expect(cluster.helm(["install", "sennit", "charts/sennit"])).rejects.toThrow("give it one of its own");
});

test("after helm install, the first pod needs no configuration", async () => {
  await helm("install sennit charts/sennit --create-namespace --set image.repository=registry.example.com/sennit");
  const { spec } = await cluster.api.get("Deployment", "sennit-system/sennit");
  // It shares this machine, so it keeps the rig's loopback address and free port.
  const args = spec.template.spec.containers[0].args.slice(1).filter((arg) => !/^--(port|bind-address)=/.test(arg));
  controller = await startController(cluster, { args, as: await cluster.serviceAccount("sennit-system", "sennit") });
  await eventually(() => kubectl('run hello --image=pause --overrides={"spec":{"schedulerName":"sennit"}}'));
  await expect.poll(() => placesOf("default", "run=hello")).toEqual([expect.stringMatching(/ default$/)]);
});

test("three teams' workloads start, though they are applied before their partitions", async () => {
  await kubectl("apply -f examples/11-attributes.yaml -f examples/12-queues.yaml");
  // With only some of the disks to choose from, ZooKeeper could take one that HBase needs.
  await eventually(async () =>
    (await cluster.api.list("PersistentVolume")).every(({ status }) => status.phase === "Available"),
  );
  await kubectl("apply -f examples/20-hbase.yaml -f examples/22-training.yaml");
  await sennit("partitions add gpu -l example.com/accelerator=a100 --no-exclusive");
  await sennit("partitions add ssd elm fir hazel");
  await expect.poll(() => placesOf("hbase", "app=regionserver")).toEqual(ONE_ON_EACH_DISK);
  await expect.poll(() => placesOf("ml", "job-name=train")).toEqual(["oak ml", "oak ml", "pine ml", "pine ml"]);
});

test("a user's Spark driver gets a queue of her own, and its executors follow it there", async () => {
  await cluster.api.create(sennitObject("Queue", "users", { autoCreate: {} }));
  await cluster.api.patch(
    "Queue",
    "root",
    [{ op: "add", path: "/spec/mappings/-", value: { rule: "g:eng:users.%user" } }],
    { type: "json" },
  );
  await kubectl("create rolebinding eng --clusterrole=edit --group=eng --serviceaccount=default:default");
  await eventually(async () => {
    const { metadata, status } = await cluster.api.get("Queue", "root");
    return condition({ status }, "Ready")?.observedGeneration === metadata.generation;
  });
  const labels = (role: string) => ({ "spark-app-selector": "pi", "spark-role": role });
  const submitted = pod("pi-driver", { labels: labels("driver"), sennit: { user: "alice", groups: "eng" } });
  const { metadata } = await eventually(() => cluster.user("alice").api.create(submitted));
  await eventually(async () => Boolean(placeOf(await cluster.api.get("Pod", "pi-driver"))));

  const executor = pod("pi-exec-1", { labels: labels("executor") });
  executor.metadata.ownerReferences = [
    { apiVersion: "v1", kind: "Pod", name: "pi-driver", uid: metadata.uid, controller: true },
  ];
  await (await cluster.serviceAccount("default", "default")).api.create(executor);
  const inHerQueue = expect.stringMatching(/ users\.alice$/);
  await expect.poll(() => placesOf("default", "spark-app-selector=pi")).toEqual([inHerQueue, inHerQueue]);
  await expect.poll(() => kubectl("get sennit")).toMatch(/queue\.sennit\.dev\/users\.alice .* true /);
});

test("a tenant who lists the queues is told which role that takes", async () => {
  await expect(sennit("queues", cluster.user("alice"))).rejects.toThrow("sennit-inspector");
});

test("a rolling update does not block itself", async () => {
  await kubectl("-n hbase set image deployment/master master=example.com/hbase:3.0");
  expect(await kubectl("-n hbase rollout status deployment/master --timeout=90s")).toContain("successfully rolled out");
});

test("a drained region server waits for its disk's node, and explain says so", async () => {
  const servers = () => cluster.api.list("Pod", { namespace: "hbase", labelSelector: "app=regionserver" });
  const { name } = (await servers()).find(({ spec }) => spec.nodeName === "elm")!.metadata;
  await kubectl("drain elm --timeout=90s");
  await eventually(
    async () => condition(await cluster.api.get("Pod", `hbase/${name}`), "PodScheduled")?.reason === "Unschedulable",
  );
  expect(await sennit(`explain -n hbase ${name}`)).toContain("Uncordon node elm");
  expect(await sennit("explain sts/regionserver")).toContain(`Pod hbase/${name} has waited`);
  await kubectl("uncordon elm");
  await expect.poll(() => placesOf("hbase", "app=regionserver")).toEqual(ONE_ON_EACH_DISK);
});

test("the controller had every right that it needed, and removal leaves the pods and no mark on a node", async () => {
  expect(controller.output()).not.toContain("forbidden");
  await expect(sennit("cleanup --namespace default")).rejects.toThrow("holds the Lease sennit-system/sennit");
  await controller.stop("SIGTERM");
  await helm("uninstall sennit");
  await sennit("cleanup --namespace sennit-system");
  const marks = (await cluster.api.list("Node")).map(({ metadata, spec }) => [
    metadata.labels,
    metadata.annotations,
    spec,
  ]);
  expect(JSON.stringify(marks)).not.toContain("sennit");
  expect(await placesOf("hbase", "app=regionserver")).toEqual(ONE_ON_EACH_DISK);
});
