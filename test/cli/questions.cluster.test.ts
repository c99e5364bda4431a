import fc from "fast-check";
import { expect, test } from "vitest";
import type { Manifest } from "../rig/api.ts";
import { runSennit, startController } from "../rig/controller.ts";
import { condition, namespace, node, pod, times } from "../rig/objects.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { eventually } from "../rig/waiting.ts";
import { contestedCluster, randomCluster } from "../sim/random-clusters.ts";
import { queue, running, share, yamlOf } from "../sim/scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const live = ["--kubeconfig", cluster.kubeconfig];
const data = async (args: string[], input?: string) =>
  JSON.parse((await runSennit([...args, "-o", "json"], { input })).stdout);

function verdictOf(object: Manifest) {
  const { metadata, spec } = object;
  const { reason, message } = condition(object, "PodScheduled") ?? {};
  return spec.nodeName
    ? {
        node: spec.nodeName,
        queue: metadata.annotations["sennit.dev/assigned-queue"],
        partition: metadata.annotations["sennit.dev/assigned-partition"],
      }
    : { node: null, reason, message };
}

test.each(times(Number(process.env.PROPERTY_RUNS ?? 3), (index) => index + 1))(
  "simulate foretells the controller on random cluster %i",
  async (seed) => {
    const [{ setting, pods }] = fc.sample(randomCluster, { seed, numRuns: 1 });
    // Evictions would come only after the test, so neither side plans any.
    const flags = ["--no-preemption"];
    await api.create(setting);
    // One by one, so that their ages are in the order of the file.
    for (const each of pods) await api.create(each);
    const [offline, onCluster] = await Promise.all([
      data(["simulate", "-f", "-", ...flags], yamlOf([setting, pods])),
      data(["simulate", "--cluster", ...live, ...flags]),
    ]);
    expect(onCluster).toEqual(offline);

    await startController(cluster, { args: flags });
    await eventually(async () => expect(offline.pods).toMatchObject((await api.list("Pod")).map(verdictOf)));
  },
);

test.each(times(Number(process.env.PROPERTY_RUNS ?? 3), (index) => index + 1))(
  "simulate foretells the controller's evictions on contested cluster %i",
  async (seed) => {
    const [{ setting, pods }] = fc.sample(contestedCluster, { seed, numRuns: 1 });
    await api.create(setting);
    for (const each of pods) await api.create(each);
    const preview = await data(["simulate", "--cluster", ...live]);
    expect(preview.evictions).not.toEqual([]);

    await startController(cluster);
    await eventually(async () => {
      const after = await api.list("Pod");
      const evicted = after.filter(({ metadata }) => metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
      expect(evicted).toEqual(preview.evictions.map(({ name }: Manifest) => name).sort());
      expect(preview.pods).toMatchObject(
        after.filter(({ metadata }) => metadata.name.startsWith("new")).map(verdictOf),
      );
    });
  },
);

test("a preview names the evictions that the change then causes, from the cluster and from a snapshot alike", async () => {
  const guarantees = (eng: number) =>
    Object.entries({ eng, ops: 100 - eng }).map(([name, percent]) =>
      queue(name, { ...share({ guaranteed: { percent } }), preemption: { delaySeconds: 0 } }),
    );
  const container = {
    name: "main",
    image: "pause",
    env: [{ name: "TOKEN", value: "hunter2" }],
    resources: { requests: { cpu: 1 } },
  };
  await api.create([node("ash"), ...guarantees(100)]);
  for (const index of [0, 1, 2, 3])
    await api.create(running(`eng-${index}`, "ash", { cpu: 1, sennit: { queue: "eng" } }));
  for (const index of [0, 1, 2])
    await api.create(pod(`ops-${index}`, { sennit: { queue: "ops" }, spec: { containers: [container] } }));

  const change = yamlOf(guarantees(50));
  const [preview, snapshot] = await Promise.all([
    data(["simulate", "--cluster", "-f", "-", ...live], change),
    runSennit(["snapshot", ...live]),
  ]);
  expect(preview.pods.map((each: Manifest) => each.node)).toEqual(["ash", "ash", null]);
  expect(preview.evictions).toHaveLength(2);
  expect(snapshot.stdout).not.toContain("hunter2");
  expect(await data(["simulate", "-f", "-"], `${snapshot.stdout}---\n${change}`)).toEqual(preview);
  expect(await api.get("Queue", "eng")).toMatchObject({ spec: share({ guaranteed: { percent: 100 } }) });

  await api.apply(guarantees(50));
  await startController(cluster);
  await eventually(async () => {
    const left = (await api.list("Pod"))
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ metadata }) => metadata.name);
    const gone = times(4, (index) => `eng-${index}`).filter((name) => !left.includes(name));
    expect(gone).toEqual(preview.evictions.map(({ name }: Manifest) => name).sort());
  });
});

test("explain answers an admin in full, for a live pod or a manifest, and a tenant from the pod's status", async () => {
  const rbac = (kind: string, fields: Manifest) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind,
    metadata: { name: "own-pods", namespace: "shop" },
    ...fields,
  });
  const tenant = await cluster.serviceAccount("shop", "tenant");
  await api.apply([
    namespace("shop"),
    rbac("Role", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] }),
    rbac("RoleBinding", {
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "own-pods" },
      subjects: [{ kind: "ServiceAccount", name: "tenant", namespace: "shop" }],
    }),
  ]);
  await api.create([node("ash"), pod("shop/big", { cpu: 6, owner: "set" })]);
  await startController(cluster);
  const { reason, message } = await eventually(
    async () => condition(await tenant.api.get("Pod", "shop/big"), "PodScheduled") ?? false,
  );

  const [full, unsent, own] = await Promise.all([
    data(["explain", "big", "-n", "shop", ...live]),
    data(["explain", "-f", "-", ...live], yamlOf([pod("small")])),
    runSennit(["explain", "big", "--kubeconfig", tenant.writeKubeconfig({ namespace: "shop" })]),
  ]);
  expect(full).toMatchObject({
    outcome: { reason, message },
    fixes: [{ node: "ash", steps: [{ resource: "cpu", value: "4" }] }],
  });
  expect(unsent.explanations).toMatchObject([{ pod: { name: "small" }, outcome: { kind: "placed", node: "ash" } }]);
  expect(own.stdout).toBe(`Pod shop/big waits: ${reason}\n  ${message}\n`);
  expect(own.stderr).toContain("You may not read the whole cluster");
  expect(await api.list("Pod")).toHaveLength(1);

  await api.apply([rbac("Role", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["list"] }] })]);
  const ofSet = await eventually(() =>
    runSennit(["explain", "rs/set", "-n", "shop", "--kubeconfig", tenant.kubeconfig]),
  );
  expect(ofSet.stdout).toBe(own.stdout);
});
