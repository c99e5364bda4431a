import { expect, test } from "vitest";
import { job, mappings, queue } from "../queues/scenes.ts";
import { startController } from "../rig/controller.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { consistently, eventually } from "../rig/waiting.ts";
import { ask, COUNTING_ENTRIES, skip, skippable } from "./instruments.ts";
import { observe, PARTITION, quiet } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, hasMarks } = observe(cluster);

const SLOWLY = { timeout: 300_000, interval: 1000 };

test("2,000 waiting pods cause no writes at rest, as nodes join or after a restart, and hold up no bind", async () => {
  await api.create([
    node("ash"),
    sennitObject("NodePartition", "default"),
    sennitObject("NodeAttribute", "os", { from: { label: "kubernetes.io/os" } }),
    sennitObject("Queue", "default"),
    sennitObject("PlacementPolicy", "default/linux", { constraints: [{ expression: "os == linux" }] }),
    ...times(2000, (i) => pod(`huge-${i}`, { cpu: 64 })),
  ]);
  const proxy = await startProxy(cluster);
  let send;
  const held = proxy.inject({ resource: "pods/status" }, { delay: new Promise((resolve) => (send = resolve)) });
  const first = await startController(cluster, { proxy, nodeArgs: skippable("Date") });
  await eventually(() => held.hits() > 0);
  await api.create(pod("small"));
  await bound("small");
  send();
  await eventually(() => proxy.requests({ resource: "events", status: 201 }).length === 2001, SLOWLY);

  await skip(first, 60);
  await api.create(times(10, (i) => node(`tiny-${i}`, { cpu: 1 })));
  await hasMarks("tiny-9", { [PARTITION]: "default", "attribute.sennit.dev/os": "linux" });
  await quiet(proxy);
  expect(proxy.requests({ resource: "pods/status" })).toHaveLength(2000);

  await first.stop("SIGTERM");
  proxy.clearLog();
  const second = await startController(cluster, { proxy });
  await expect.poll(() => second.metric("sennit_waiting_pods", { reason: "Unschedulable" })).toBe(2000);
  await consistently(() => expect(proxy.writes()).toEqual([]), { duration: 1200 });
}, 600_000);

test("5,000 pods in 500 gangs, tags and auto-created leaves leave no series and no entry behind", async () => {
  await api.create([
    ...times(10, (i) => node(`node-${i}`, { cpu: 1000, pods: 1000 })),
    mappings("u:%user:people.%user"),
    queue("people", { autoCreate: { idleSeconds: 1 } }),
  ]);
  const controller = await startController(cluster, { args: ["--trust-user-annotations"], nodeArgs: COUNTING_ENTRIES });
  const series = async () =>
    (await controller.metrics()).filter(({ name }) => /^sennit_(?!api_errors)/.test(name)).length;
  const member = (gang: string, i: number) =>
    job(`${gang}-${i}`, { user: gang, gang, "gang-size": "10", tags: gang, placement: `count(${gang}, node) <= 2` });

  let binds = 0;
  async function run(prefix: string, gangs: number, measure: () => Promise<number>) {
    const pods = times(gangs * 10, (i) => member(`${prefix}${Math.floor(i / 10)}`, i % 10));
    await api.create(pods);
    binds += gangs * 10;
    await expect.poll(() => controller.metric("sennit_binds_total", { result: "bound" }), SLOWLY).toBe(binds);
    const atPeak = await measure();
    await api.delete(
      "Pod",
      pods.map(({ metadata }) => metadata.name),
    );
    await expect.poll(() => api.list("Queue"), SLOWLY).toHaveLength(2);
    return atPeak;
  }

  // What is made once, on first use, is no leak.
  const entriesOfOneGang = await run("first", 1, () => ask(controller));
  await expect.poll(async () => (await controller.get("/metrics")).text).not.toContain("people.first");
  const before = { series: await series(), entries: await ask(controller) };
  expect(entriesOfOneGang).toBeGreaterThan(before.entries);
  expect(await run("gang", 500, series)).toBeGreaterThan(before.series + 500);
  await expect.poll(series, SLOWLY).toBe(before.series);
  // Node's own tables vary with its connections and timers. A leak would be of 500 entries or more.
  await expect.poll(() => ask(controller), { ...SLOWLY, timeout: 60_000 }).toBeLessThan(before.entries + 100);
}, 900_000);
