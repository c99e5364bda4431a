import { expect, test } from "vitest";
import { skip, skippable } from "../controller/instruments.ts";
import { observe } from "../controller/scenes.ts";
import { startController } from "../rig/controller.ts";
import { startKubelet } from "../rig/kubelet.ts";
import { condition, node, sennitObject } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { consistently, eventually } from "../rig/waiting.ts";
import { job, jobs, mappings, queue } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits, events, nodeOf, hasStatus } = observe(cluster);

const AT_ONCE = { preemption: { delaySeconds: 0 } };
const owner = (name: string, options = {}) => job(name, { owner: "", queue: "ml", partition: "ssd", ...options });
const lender = (...nodes: string[]) => [
  ...nodes.map((name) => node(name)),
  sennitObject("NodePartition", "ssd", { nodeNames: nodes, exclusive: false }),
  queue("ml", { accessiblePartitions: ["ssd"], ...AT_ONCE }),
];

function replicaSet(name: string, replicas: number, options = {}) {
  const { metadata, spec } = job(name, options);
  const labels = { set: name };
  const template = { metadata: { labels, annotations: metadata.annotations }, spec };
  return {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: { name },
    spec: { replicas, selector: { matchLabels: labels }, template },
  };
}

/** How many of each ReplicaSet's pods run, and how many wait. */
function hasPods(expected: Record<string, [running: number, waiting: number]>) {
  return eventually(async () => {
    const pods = (await api.list("Pod")).filter(({ metadata }) => !metadata.deletionTimestamp);
    for (const [set, counts] of Object.entries(expected)) {
      const own = pods.filter(({ metadata }) => metadata.labels?.set === set);
      const running = own.filter(({ status }) => status.phase === "Running");
      expect([set, running.length, own.filter(({ spec }) => !spec.nodeName).length]).toEqual([set, ...counts]);
    }
  });
}

async function start(args: string[] = []) {
  const [kubelet, proxy] = await Promise.all([
    startKubelet(cluster),
    startProxy(cluster),
    cluster.startControllerManager(),
  ]);
  const controller = await startController(cluster, { proxy, args });
  const evicted = () => proxy.requests({ resource: "pods/eviction", status: 201 }).map(({ name }) => name!);
  const staysAt = (count: number) => consistently(() => expect(evicted()).toHaveLength(count));
  return { kubelet, proxy, controller, evicted, staysAt };
}

test("five users converge on a fifth each, however late they came, and then evictions stop", async () => {
  const users = ["ines", "omar", "zoe", "abe", "kim"];
  await api.create([
    node("ash", { cpu: 10 }),
    mappings("u:%user:people.%user"),
    queue("people", { autoCreate: {}, ...AT_ONCE }),
  ]);
  const { evicted, staysAt } = await start(["--trust-user-annotations"]);
  await api.create(replicaSet("ines", 10, { user: "ines" }));
  await hasPods({ ines: [10, 0] });
  await api.create(replicaSet("omar", 10, { user: "omar" }));
  await hasPods({ ines: [5, 5], omar: [5, 5] });
  expect(evicted()).toHaveLength(5);
  await api.create(users.slice(2).map((user) => replicaSet(user, 10, { user })));
  await hasPods(Object.fromEntries(users.map((user) => [user, [2, 8]])));
  await staysAt(evicted().length);
});

test("an owner gets lent room back with the fewest evictions, and with none that would not help", async () => {
  await api.create([...lender("ash"), owner("cache", { cpu: 0, tags: "cache" })]);
  const { evicted, staysAt } = await start();
  await api.create([replicaSet("large", 1, { cpu: 2 }), replicaSet("small", 2)]);
  await hasPods({ large: [1, 0], small: [2, 0] });

  await api.create([owner("picky", { placement: "antiAffinity(cache, node)" }), owner("huge", { cpu: 5 })]);
  expect(await waits("picky", "Unschedulable")).toContain("antiAffinity(cache, node)");
  await waits("huge", "Unschedulable");
  await api.create(owner("claimant", { cpu: 2 }));
  await bound("claimant");
  await hasPods({ large: [0, 1], small: [2, 0] });
  await staysAt(1);
  await expect
    .poll(() => events(evicted()[0]!, "Preempted"))
    .toEqual([expect.stringMatching(/default\/claimant.*borrowed/)]);
});

test("nothing is evicted for a gang that would fit only in part, or for a pod whose only partner would have to go", async () => {
  await api.create([...lender("ash"), owner("cache", { cpu: 2 }), job("db", { cpu: 2, tags: "db" })]);
  const proxy = await startProxy(cluster);
  const controller = await startController(cluster, { proxy, nodeArgs: skippable("Date") });
  await Promise.all([bound("cache"), bound("db")]);
  await api.create([
    owner("friend", { placement: "affinity(db, node)" }),
    ...jobs(3, "ring", { queue: "ml", partition: "ssd", gang: "ring", "gang-size": "3" }),
  ]);
  expect(await waits("friend", "Unschedulable")).toContain("insufficient cpu");
  expect(await waits("ring-0", "Unschedulable")).toContain("needs 3");
  await skip(controller, 60);
  await api.create(owner("nudge", { cpu: 0 }));
  await bound("nudge");
  await consistently(() => expect(proxy.requests({ resource: "pods/eviction" })).toEqual([]), { duration: 300 });
});

test("a disruption budget is never broken, and a refused eviction leads to a new plan and never to a delete", async () => {
  const spec = { minAvailable: 3, selector: { matchLabels: { set: "guarded" } } };
  await api.create([
    ...lender("ash"),
    { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "web" }, spec },
  ]);
  const { proxy, evicted, staysAt } = await start();
  await api.create([replicaSet("guarded", 3), replicaSet("free", 1)]);
  await hasPods({ guarded: [3, 0], free: [1, 0] });
  await hasStatus("PodDisruptionBudget", "web", { currentHealthy: 3 });

  await api.create([owner("first"), owner("second")]);
  const blocked = async () => condition(await api.get("Queue", "ml"), "GuaranteeBlocked")?.message;
  await expect.poll(blocked).toContain("default/web");
  await hasPods({ guarded: [3, 0], free: [0, 1] });
  await staysAt(1);

  const refusal = proxy.inject({ resource: "pods/eviction" }, { status: 429, times: 1 });
  await api.patch("PodDisruptionBudget", "web", { spec: { minAvailable: 2 } });
  await Promise.all([bound("first"), bound("second")]);
  await hasPods({ guarded: [2, 1] });
  await expect.poll(blocked).toBeUndefined();
  expect([refusal.hits(), evicted().length, proxy.requests({ verb: "delete" })]).toEqual([1, 2, []]);
});

test("while victims terminate nothing more is evicted or bound, across a crash, and a deleted claimant holds nothing", async () => {
  await api.create(lender("ash", "birch"));
  const { kubelet, proxy, controller, evicted, staysAt } = await start();
  await api.create(replicaSet("loan", 8));
  await hasPods({ loan: [8, 0] });
  kubelet.hold();
  await api.create(owner("claimant", { cpu: 2 }));
  await hasPods({ loan: [6, 2] });
  await controller.stop("SIGKILL");
  await api.delete("Lease", "sennit-system/sennit");
  const successor = await startController(cluster, { proxy });
  await eventually(() => successor.output().includes('"Scheduling"'));
  await staysAt(2);
  expect(await nodeOf("claimant")).toBeUndefined();
  kubelet.release();
  await bound("claimant");

  kubelet.hold();
  await api.create(owner("ghost", { cpu: 2 }));
  await hasPods({ loan: [4, 4] });
  await api.delete("Pod", "ghost");
  kubelet.release();
  await hasPods({ loan: [6, 2] });
  expect(evicted()).toHaveLength(4);
});

test("a victim that never leaves is waited for through its grace period and a minute more, and then given up", async () => {
  const loans = (host: string, terminationGracePeriodSeconds: number) => {
    const spec = { nodeSelector: { tree: host }, tolerations: [{ operator: "Exists" }] };
    return jobs(2, host, { spec: { ...spec, terminationGracePeriodSeconds } });
  };
  await api.create([
    ...lender("ash", "birch").filter(({ kind }) => kind !== "Node"),
    node("ash", { cpu: 2, labels: { tree: "ash" } }),
    node("birch", { cpu: 2, labels: { tree: "birch" }, spec: { taints: [{ key: "later", effect: "NoSchedule" }] } }),
    ...loans("ash", 120),
    // Only the controller's clock skips, so the second victims need a grace period that outlasts the skips.
    ...loans("birch", 3600),
  ]);
  const [kubelet, proxy] = await Promise.all([startKubelet(cluster), startProxy(cluster)]);
  const controller = await startController(cluster, { proxy, nodeArgs: skippable("Date") });
  const evicted = () => proxy.requests({ resource: "pods/eviction", status: 201 }).map(({ name }) => name);
  const after = async (seconds: number) => {
    await skip(controller, seconds);
    await api.create(owner(`nudge-${seconds}`, { cpu: 0 }));
    await bound(`nudge-${seconds}`);
  };
  await eventually(async () => (await api.list("Pod")).every(({ status }) => status.phase === "Running"));
  kubelet.hold(({ spec }) => spec.nodeName === "ash");
  await api.create(owner("claimant", { cpu: 2 }));
  await hasStatus("Pod", "claimant", { nominatedNodeName: "ash" });
  await eventually(
    async () => (await api.list("Pod")).filter(({ metadata }) => metadata.deletionTimestamp).length === 2,
  );
  await api.patch("Node", "birch", { spec: { taints: null } });

  await after(120);
  await consistently(() => expect(evicted()).toHaveLength(2), { duration: 300 });
  expect(await nodeOf("claimant")).toBeUndefined();
  await after(90);
  expect(await bound("claimant")).toBe("birch");
  expect(evicted().map((name) => name.split("-")[0])).toEqual(["ash", "ash", "birch", "birch"]);
});
