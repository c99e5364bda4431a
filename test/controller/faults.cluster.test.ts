import { expect, test } from "vitest";
import { startController } from "../rig/controller.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { consistently, eventually } from "../rig/waiting.ts";
import { observe, PARTITION } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits, placed, placements, events, nodeOf, hasMarks, hasStatus } = observe(cluster);
const db = { sennit: { tags: "db", placement: "antiAffinity(db, node)" } };
const bindsOf = (name) => ({ resource: "pods/binding", name });

async function startProxied() {
  const proxy = await startProxy(cluster);
  const controller = await startController(cluster, { proxy });
  await eventually(
    () => controller.output().includes('"Scheduling"') && proxy.openWatches({ resource: "pods" }).length > 0,
  );
  return { proxy, controller };
}

const laterPageOf = (resource) => (request) => request.resource === resource && request.query.has("continue");

test("nothing is bound and the controller is not ready until the last page of pods has loaded", async () => {
  await api.create([
    node("ash"),
    pod("ours", { cpu: 2, spec: { nodeName: "ash" } }),
    pod("theirs", { cpu: 2, spec: { nodeName: "ash", schedulerName: "other" } }),
    pod("late", { cpu: 1 }),
  ]);
  const proxy = await startProxy(cluster);
  let send;
  const lastPage = proxy.inject(laterPageOf("pods"), { delay: new Promise((resolve) => (send = resolve)) });
  proxy.inject({ verb: "list", resource: "pods" }, { pageSize: 2 });
  const controller = await startController(cluster, { proxy, wait: false });

  await expect.poll(() => controller.get("/readyz")).toEqual({ status: 503, text: "loading pods\n" });
  await eventually(() => lastPage.hits() > 0 && controller.output().includes("Won the Lease"));
  await consistently(() => proxy.writes().length === 0, { duration: 300 });
  expect((await controller.get("/healthz")).status).toBe(200);
  send();
  await waits("late", "Unschedulable");
  await api.delete("Pod", "theirs");
  expect(await bound("late")).toBe("ash");
});

test("no node loses its marks while the list of partitions fails, or expires on its second page", async () => {
  const marks = {
    labels: { [PARTITION]: "gpu", card: "a100" },
    spec: { taints: [{ key: PARTITION, value: "gpu", effect: "NoSchedule" }] },
  };
  await api.create([
    ...times(50, (i) => node(`node-${i}`, marks)),
    sennitObject("NodePartition", "empty"),
    sennitObject("NodePartition", "gpu", { nodeSelector: { matchLabels: { card: "a100" } } }),
  ]);
  const proxy = await startProxy(cluster);
  const partitions = { verb: "list", resource: "nodepartitions" };
  const expired = proxy.inject(laterPageOf("nodepartitions"), { status: 410 });
  proxy.inject(partitions, { status: 500, times: 2 });
  proxy.inject(partitions, { pageSize: 1 });
  const controller = await startController(cluster, { proxy, wait: false });

  await eventually(() => expired.hits() >= 2);
  await expect.poll(() => controller.get("/readyz")).toEqual({ status: 503, text: "loading nodepartitions\n" });
  expired.remove();
  await hasStatus("NodePartition", "gpu", { nodes: 50 });
  expect(proxy.requests({ verb: "patch", resource: "nodes" })).toEqual([]);
});

test("a bind whose answer is lost keeps its place, and one that never arrived is sent again", async () => {
  await api.create(node("ash"));
  const { proxy, controller } = await startProxied();
  let answer;
  const lost = proxy.inject(bindsOf("db-0"), {
    forward: true,
    status: 504,
    delay: new Promise((resolve) => (answer = resolve)),
  });
  proxy.inject(bindsOf("web"), { reset: true, times: 1 });
  for (const each of [pod("db-0", db), pod("db-1", db), pod("web")]) await api.create(each);
  await waits("db-1", "Unschedulable");
  await bound("web");
  const release = proxy.holdWatches({ resource: "pods" });
  answer();
  await expect.poll(() => events("db-0", "Scheduled")).toHaveLength(1);
  await consistently(() => proxy.requests(bindsOf("db-1")).length === 0, { duration: 500 });
  release();
  await placed("ash", "ash");
  expect([lost.hits(), await nodeOf("db-1")]).toEqual([1, undefined]);
  expect(await controller.metric("sennit_binds_total", { result: "unknown" })).toBe(2);
});

test("a bind that timed out in storage keeps its place, though the server calls that a conflict", async () => {
  await api.create(node("ash"));
  const { proxy } = await startProxied();
  const timeout = proxy.inject(bindsOf("db-0"), { status: 409, message: "etcdserver: request timed out" });
  for (const each of [pod("db-0", db), pod("db-1", db)]) await api.create(each);
  await eventually(() => timeout.hits() === 3);
  await consistently(() => proxy.requests(bindsOf("db-1")).length === 0, { duration: 2500 });
});

test("a pod that someone else has just bound is not refused, and gets no success event", async () => {
  await api.create([node("ash"), node("birch", { spec: { unschedulable: true } })]);
  const { proxy, controller } = await startProxied();
  let send;
  const held = proxy.inject(bindsOf("taken"), { delay: new Promise((resolve) => (send = resolve)) });
  await api.create(pod("taken", { cpu: 4 }));
  await eventually(() => held.hits() === 1);
  await api.request("POST", "/api/v1/namespaces/default/pods/taken/binding", {
    metadata: { name: "taken" },
    target: { name: "birch" },
  });
  send();
  await api.create(pod("next", { cpu: 4 }));
  expect(await bound("next")).toBe("ash");
  await expect.poll(() => events("next", "Scheduled")).toHaveLength(1);
  expect(await events("taken", "Scheduled")).toEqual([]);
  expect(await controller.metric("sennit_binds_total")).toBe(1);
});

test("a late status write does not undo a bind", async () => {
  const { proxy } = await startProxied();
  let send;
  const held = proxy.inject({ resource: "pods/status" }, { delay: new Promise((resolve) => (send = resolve)) });
  await api.create(pod("web"));
  await eventually(() => held.hits() === 1);
  await api.create(node("ash"));
  await bound("web");
  send();
  await eventually(() => proxy.requests({ resource: "pods/status" })[0].status === 409);
  expect((await api.get("Pod", "web")).status.conditions).toMatchObject([{ type: "PodScheduled", status: "True" }]);
});

test("a pod recreated under its name while the watch was away is a new pod", async () => {
  await api.create([node("ash"), pod("db-0", { cpu: 4 })]);
  const { proxy } = await startProxied();
  await bound("db-0");
  const expired = proxy.inject({ verb: "watch", resource: "pods" }, { watchError: 410, times: 1 });
  proxy.silenceWatches({ resource: "pods" });
  await api.delete("Pod", "db-0");
  await api.create(pod("db-0", { cpu: 4 }));
  proxy.cutWatches({ resource: "pods" });
  expect(await bound("db-0")).toBe("ash");
  expect(expired.hits()).toBe(1);
});

test("a node that is deleted and added again is still full, until the pod that is in the way goes", async () => {
  await api.create([node("ash"), pod("first", { cpu: 3 }), pod("db-0", db)]);
  await startController(cluster);
  await placed("ash", "ash");
  await api.delete("Node", "ash");
  await api.create(node("ash"));
  await hasMarks("ash", { [PARTITION]: "default" });
  await api.create([pod("second", { cpu: 3 }), pod("db-1", db)]);
  await waits("second", "Unschedulable");
  await waits("db-1", "Unschedulable");
  await api.delete("Pod", "db-0");
  await bound("db-1");
  await api.patch("Pod", "first", { status: { phase: "Succeeded" } }, { subresource: "status" });
  await bound("second");
  await api.create(pod("third", { cpu: 3 }));
  await waits("third", "Unschedulable");
  await api.patch("Pod", "second", { status: { phase: "Failed" } }, { subresource: "status" });
  await bound("third");
});

test("a full node that loses devices takes no more pods until it is back within what it has", async () => {
  const gpus = (count) => ({ resources: { "nvidia.com/gpu": count } });
  await api.create([node("ash", gpus(8)), pod("small", gpus(2)), pod("large", gpus(6))]);
  await startController(cluster);
  await placed("ash", "ash");
  await api.patch("Node", "ash", { status: { allocatable: { "nvidia.com/gpu": "4" } } }, { subresource: "status" });
  await api.patch("Node", "ash", { metadata: { labels: { shrunk: "yes" } } });
  await api.create(pod("next", { ...gpus(2), spec: { nodeSelector: { shrunk: "yes" } } }));
  await api.delete("Pod", "small");
  await api.create(pod("plain", { spec: { nodeSelector: { shrunk: "yes" } } }));
  await bound("plain");
  await waits("next", "Unschedulable");
  await api.delete("Pod", "large");
  await bound("next");
});

test("a watch that falls silent shows as stale and is replaced", async () => {
  await api.create(node("ash"));
  const { proxy, controller } = await startProxied();
  proxy.silenceWatches({ resource: "pods" });
  await api.create(pod("unheard"));
  await eventually(async () => (await controller.metric("sennit_watch_staleness_seconds", { resource: "pods" })) > 15, {
    interval: 500,
  });
  await bound("unheard");
  await eventually(() => proxy.openWatches({ resource: "pods" }).length === 1);
});

test("malformed objects delay nobody, and a malformed bound pod still uses its room", async () => {
  const mistyped = { placement: "antiAffinity(db node" };
  await api.create([
    node("ash"),
    pod("bad-bound", { cpu: 3, sennit: { ...mistyped, tags: "no good" }, spec: { nodeName: "ash" } }),
    pod("bad-pending", { sennit: mistyped }),
    sennitObject("PlacementPolicy", "default/bad", { sourceTags: ["x"], constraints: [{ expression: "&&" }] }),
    sennitObject("Queue", "bad", { shares: [{ maximum: { resources: { cpus: 1 } } }] }),
    sennitObject("Queue", "no.parent"),
    ...times(10, (i) => pod(`good-${i}`)),
  ]);
  await startController(cluster);
  await expect.poll(placements).toHaveLength(11);
  expect(await waits("bad-pending", "InvalidRequest")).toMatch(/sennit.dev\/placement.*17/);
  await api.create(pod("one-too-many"));
  await waits("one-too-many", "Unschedulable");
  const notReady = { conditions: [{ type: "Ready", status: "False" }] };
  await hasStatus("PlacementPolicy", "default/bad", notReady);
  await hasStatus("Queue", "bad", notReady);
});

test.each([403, 500])("a pod whose binds get a %d backs off, shows why and gives way", async (status) => {
  await api.create(node("ash", { cpu: 2 }));
  const { proxy } = await startProxied();
  const denied = proxy.inject(bindsOf("doomed"), { status });
  await api.create(pod("doomed", { cpu: 2 }));
  await eventually(() => denied.hits() > 0);
  await api.create(pod("fine", { cpu: 2 }));
  expect(await bound("fine")).toBe("ash");
  await expect.poll(() => events("doomed", "FailedScheduling")).toContainEqual(expect.stringContaining(`(${status})`));
  expect(await events("doomed", "Scheduled")).toEqual([]);
  expect(denied.hits()).toBeLessThanOrEqual(3);
  expect(proxy.requests({ resource: "pods/eviction" })).toEqual([]);
});
