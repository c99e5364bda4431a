import { expect, test } from "vitest";
import { startController } from "../rig/controller.ts";
import { node, pod, times } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { consistently, eventually } from "../rig/waiting.ts";
import { observe, quiet } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits, placed, placements } = observe(cluster);
const db = { sennit: { tags: "db", placement: "antiAffinity(db, node)" } };

async function startPair() {
  const proxies = [await startProxy(cluster), await startProxy(cluster)];
  const leader = await startController(cluster, { proxy: proxies[0] });
  await expect.poll(() => leader.metric("sennit_leader")).toBe(1);
  const standby = await startController(cluster, { proxy: proxies[1] });
  return { leader, standby, leaderProxy: proxies[0], standbyProxy: proxies[1] };
}

// Past a thousand pods, a new leader watches up to where the old one stopped instead of listing them again.
test.each([0, 1001])(
  "a standby that lags behind %d pods takes over on SIGTERM, and sees the last bind",
  async (count) => {
    const others = times(count, (i) => pod(`other-${i}`, { spec: { schedulerName: "other" } }));
    await api.create([node("ash"), ...others]);
    const { leader, standby, leaderProxy, standbyProxy } = await startPair();
    expect((await standby.metrics()).filter(({ name }) => /^sennit_(leader|partition_nodes)/.test(name))).toMatchObject(
      [{ value: 0 }],
    );
    let send;
    const held = leaderProxy.inject(
      { resource: "pods/binding" },
      { delay: new Promise((resolve) => (send = resolve)) },
    );
    await api.create(pod("db-1", { ...db, cpu: 2, spec: { nodeSelector: { ready: "yes" } } }));
    await waits("db-1", "Unschedulable");
    await eventually(() => standbyProxy.openWatches({ resource: "pods" }).length > 0);
    standbyProxy.silenceWatches({ resource: "pods" });
    await api.create(pod("db-0", db));
    await eventually(() => held.hits() === 1);
    await api.patch("Node", "ash", { metadata: { labels: { ready: "yes" } } });

    leader.signal("SIGTERM");
    await consistently(async () => (await standby.metric("sennit_leader")) === 0, { duration: 700, interval: 200 });
    expect(standbyProxy.writes()).toEqual([]);
    standbyProxy.clearLog();
    send();
    expect(await leader.exited).toMatchObject({ code: 0 });
    expect(leaderProxy.requests({ resource: "leases" }).at(-1).body).toContain('"holderIdentity":""');
    await api.create(pod("web"));
    await bound("web");
    expect(standbyProxy.requests({ resource: "pods/binding" }).map(({ name }) => name)).toEqual(["web"]);
    const lists = standbyProxy.requests({ verb: "list", resource: "pods" });
    expect(lists.map(({ query }) => query.get("limit"))).toEqual(count > 0 ? [] : ["500"]);
  },
);

test("a leader killed in mid-burst is replaced by one that finishes its work, and counts the same", async () => {
  await api.create(["ash", "birch"].map((name) => node(name, { cpu: 10 })));
  const { leader, standby, leaderProxy, standbyProxy } = await startPair();
  await eventually(() => standbyProxy.openWatches({ resource: "pods" }).length > 0);
  standbyProxy.silenceWatches({ resource: "pods" });
  const unsent = ({ resource, name }) => resource === "pods/binding" && name.startsWith("late");
  leaderProxy.inject(unsent, { delay: new Promise(() => {}) });
  await api.create(times(10, (i) => pod(`early-${i}`, { cpu: 1 })));
  await expect.poll(placements).toHaveLength(10);
  await api.create(times(15, (i) => pod(`late-${i}`, { cpu: 1 })));
  await eventually(() => leaderProxy.requests(unsent).length === 10);
  await leader.stop("SIGKILL");
  await api.patch("Lease", "sennit-system/sennit", { spec: { leaseDurationSeconds: 1 } });

  await expect.poll(() => standby.metric("sennit_waiting_pods", { reason: "Unschedulable" })).toBe(5);
  await placed(...times(20, (i) => (i < 10 ? "ash" : "birch")));
  expect(await standby.metric("sennit_partition_used", { resource: "cpu" })).toBe(20);
});

test("a leader that is stopped while a bind may still land leaves its Lease to lapse", async () => {
  await api.create([node("ash"), pod("web")]);
  const proxy = await startProxy(cluster);
  const timeout = proxy.inject({ resource: "pods/binding" }, { status: 504 });
  const leader = await startController(cluster, { proxy });
  await eventually(() => timeout.hits() > 0);
  expect(await leader.stop("SIGTERM")).toMatchObject({ code: 0 });
  expect((await api.get("Lease", "sennit-system/sennit")).spec.holderIdentity).toBe(leader.logs()[1].identity);
});

test("a leader paused in mid-burst, past its lease, is replaced, and starts no write when it resumes", async () => {
  await api.create(["ash", "birch", "cedar"].map((name) => node(name)));
  const { leader, standby, leaderProxy } = await startPair();
  await quiet(leaderProxy, 200);
  // These take every connection, so that the binds of the others are decided and not yet sent.
  let cut;
  const delay = new Promise((resolve) => (cut = resolve));
  const inFlight = leaderProxy.inject({ resource: "pods/binding" }, { delay, reset: true });
  const fillers = times(32, (i) => `filler-${i}`);
  await api.create(fillers.map((name) => pod(name)));
  await eventually(() => inFlight.hits() === fillers.length);
  await api.create(times(6, (i) => pod(`db-${i}`, db)));
  await expect.poll(() => leader.metric("sennit_waiting_pods", { reason: "Unschedulable" })).toBe(3);
  leader.signal("SIGSTOP");
  leaderProxy.clearLog();
  leaderProxy.holdWatches();
  await api.delete("Pod", fillers);
  await placed("ash", "birch", "cedar");
  cut();
  expect(await standby.metric("sennit_leader")).toBe(1);

  leader.signal("SIGCONT");
  expect(await leader.exited).toMatchObject({ code: 1 });
  expect(leader.output()).toContain("Lost the Lease");
  expect(leaderProxy.writes()).toEqual([]);
  await placed("ash", "birch", "cedar");
});
