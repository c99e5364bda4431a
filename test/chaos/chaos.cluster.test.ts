import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { namespace, node, pod, sennitObject, times } from "../rig/objects.ts";
import { startBrokenScheduler } from "./broken-scheduler.ts";
import { startRecordedCluster } from "./checker/history.ts";
import { awayFrom, boundVolume, budget, claiming, hostPort, nearTo, spreadOver } from "./objects.ts";
import { runChaos } from "./run.ts";
import { RACK } from "./scene.ts";

const cluster = await startRecordedCluster();
afterEach(() => cluster.reset());
afterAll(() => cluster.stop());

describe("the checker", () => {
  const queue = (name, spec = {}) => sennitObject("Queue", name, spec);
  const share = (guaranteed, maximum = undefined as unknown) => ({
    shares: [{ partition: "default", guaranteed, maximum }],
  });
  const small = { cpu: "10m" };
  const spec = (fields, app = "other") => ({ ...small, labels: { app }, spec: fields });

  const mixedCluster = [
    namespace("ops"),
    node("ash", { labels: { [RACK]: "east" } }),
    node("birch", { labels: { [RACK]: "east" } }),
    node("cedar", { labels: { [RACK]: "west", pool: "gpu" } }),
    node("elm", { labels: { [RACK]: "west", pool: "lend" } }),
    node("fir", { labels: { [RACK]: "west" }, spec: { unschedulable: true } }),
    ...["gpu", "lend"].map((pool) =>
      sennitObject("NodePartition", pool, { nodeSelector: { matchLabels: { pool } }, exclusive: pool === "gpu" }),
    ),
    queue("open", { accessiblePartitions: ["gpu", "lend"] }),
    queue("small", share(undefined, { resources: { cpu: 1 } })),
    queue("small.leaf"),
    queue("closed", { acl: { submit: { namespaces: ["ops"] } } }),
    sennitObject("PlacementPolicy", "default/hbase", {
      sourceTags: ["hbase"],
      constraints: [{ expression: "count(hbase, rack) <= 1" }],
    }),
  ];
  /** Its capacity is 20 CPUs: a cordoned node adds none, and another scheduler holds 4. */
  const twentyCpus = [
    node("oak", { cpu: 24 }),
    node("fir", { spec: { unschedulable: true } }),
    pod("agent", { cpu: 4, spec: { nodeName: "oak", schedulerName: "other" } }),
  ];

  test("imports nothing of the product", () => {
    const folder = join(import.meta.dirname, "checker");
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
    for (const file of files) expect(readFileSync(join(folder, file), "utf8")).not.toMatch(/"\S*\/src\//);
  });

  test("catches each kind of wrong bind, and passes the right ones beside them", async () => {
    const { place, violations } = await startBrokenScheduler(cluster, mixedCluster);
    await place("fills", "ash", {}, { cpu: 4 });
    await place("overflows", "ash", {}, small);
    await place("cordoned", "fir");
    await place("asks", "cedar", { partition: "gpu" });
    await place("trespasses", "cedar");
    await place("strays", "birch", { partition: "gpu" }, small);
    await place("no-access", "cedar", { partition: "gpu", queue: "small.leaf" });
    await place("borrows", "elm", { queue: "small.leaf" });
    await place("ownerless", "elm", {}, { owner: undefined });
    await place("driver", "elm", { role: "driver" }, small);
    await place("greedy", "birch", { queue: "small.leaf" }, small);
    await place("uninvited", "birch", { queue: "closed" }, small);
    await place("loner", "birch", { tags: "db", placement: "antiAffinity(db, node)" }, small);
    await place("intrudes", "birch", { tags: "db" }, small);
    await place("follows", "birch", { placement: "affinity(db, rack)" }, small);
    await place("lost", "elm", { placement: "affinity(db, rack)" }, small);
    await place("hbase-0", "elm", { tags: "hbase" }, small);
    await place("hbase-1", "cedar", { tags: "hbase", partition: "gpu" }, small);
    await place("early", "birch", { gang: "red", "gang-size": "2" }, small);
    expect(await violations()).toEqual([
      "capacity overflows",
      "node cordoned",
      "partition trespasses",
      "partition strays",
      "partition no-access",
      "partition ownerless",
      "partition driver",
      "maximum greedy",
      "access uninvited",
      "rule intrudes",
      "rule lost",
      "rule hbase-1",
      "gang early",
    ]);
  });

  test("catches a bind against each of Kubernetes' own rules", async () => {
    const { place, violations } = await startBrokenScheduler(cluster, [
      node("ash", { labels: { [RACK]: "east" } }),
      node("birch", { labels: { [RACK]: "east" } }),
      node("oak", { labels: { [RACK]: "west" } }),
      node("pine", { labels: { [RACK]: "west" }, spec: { taints: [{ key: "repair", effect: "NoSchedule" }] } }),
      node("yew", { labels: { [RACK]: "west" }, status: { conditions: [{ type: "Ready", status: "False" }] } }),
      queue("open"),
      ...boundVolume("default/disk", RACK, "west"),
    ]);
    await place("unready", "yew");
    await place("tolerates", "pine", {}, spec({ tolerations: [{ key: "repair", operator: "Exists" }] }));
    await place("intolerant", "pine", {}, spec({ tolerations: [{ key: "rain", operator: "Exists" }] }));
    await place("listens", "ash", {}, spec(hostPort(80)));
    await place("listens-next-door", "birch", {}, spec(hostPort(80)));
    await place("clashes", "ash", {}, spec(hostPort(80)));
    await place("mounts", "oak", {}, spec(claiming("disk")));
    await place("out-of-reach", "ash", {}, spec(claiming("disk")));
    await place("no-claim", "oak", {}, spec(claiming("missing")));
    await place("no-partner", "ash", {}, spec(nearTo("flock", RACK)));
    await place("first", "ash", {}, spec(nearTo("flock", RACK), "flock"));
    await place("second", "birch", {}, spec(nearTo("flock", RACK), "flock"));
    await place("straggles", "oak", {}, spec(nearTo("flock", RACK), "flock"));
    await place("loner", "ash", {}, spec(awayFrom("db", RACK)));
    await place("repelled", "birch", {}, spec({}, "db"));
    await place("afar", "oak", {}, spec({}, "db"));
    await place("crowds", "oak", {}, spec(awayFrom("db", RACK)));
    for (const [index, target] of ["ash", "oak", "birch", "ash"].entries())
      await place(`web-${index}`, target, {}, spec(spreadOver("web", RACK), "web"));
    expect(await violations()).toEqual([
      "node unready",
      "taint intolerant",
      "port clashes",
      "volume out-of-reach",
      "volume no-claim",
      "affinity no-partner",
      "affinity straggles",
      "anti-affinity repelled",
      "anti-affinity crowds",
      "spread web-3",
    ]);
  });

  test("catches a bind past a percent maximum, a limit or a leaf's template", async () => {
    const { place, violations } = await startBrokenScheduler(cluster, [
      ...twentyCpus,
      queue("root", { mappings: [{ rule: "ns:%namespace:teams.%namespace" }] }),
      queue("half", { ...share(undefined, { percent: 50 }), limits: { userMaximumPercent: 40, maxDriverPercent: 20 } }),
      queue("half.tenth", share(undefined, { percent: 20 })),
      queue("half.spark"),
      queue("few", { limits: { maxRunningApplications: 1 } }),
      queue("stopped", { state: "Stopped" }),
      queue("teams", { autoCreate: { template: share(undefined, { percent: 5 }) } }),
      queue("teams.ops"),
    ]);
    const as = (serviceAccountName, cpu) => ({ cpu, spec: { serviceAccountName } });
    await place("fills", "oak", { queue: "half.tenth" }, as("ines", 2));
    await place("spills", "oak", { queue: "half.tenth" }, as("omar", "10m"));
    for (const name of ["ines-0", "ines-1"]) await place(name, "oak", { queue: "half.spark" }, as("ines", 2));
    await place("hogs", "oak", { queue: "half.spark" }, as("ines", "10m"));
    for (const name of ["driver-0", "driver-1"]) await place(name, "oak", { queue: "half.spark", role: "driver" });
    await place("driver-2", "oak", { queue: "half.spark", role: "driver" }, small);
    for (const name of ["app-0", "app-1"]) await place(name, "oak", { queue: "few" }, small);
    await place("another", "oak", { queue: "few", app: "another" }, small);
    await place("late", "oak", { queue: "stopped", app: "late" }, small);
    await place("mapped", "oak", {}, { sennit: {} });
    await place("outgrows", "oak", {}, { ...small, sennit: {} });
    await place("gatecrashes", "oak", { queue: "teams.ops" });
    expect(await violations()).toEqual([
      "maximum spills",
      "user hogs",
      "driver driver-2",
      "applications another",
      "applications late",
      "maximum outgrows",
      "access gatecrashes",
    ]);
  });

  test("catches an eviction for a queue beyond its guarantee, or from one within its own", async () => {
    const { place, submit, evict, violations } = await startBrokenScheduler(cluster, [
      ...twentyCpus,
      queue("fifth", share({ percent: 20 })),
      queue("tenth", share({ percent: 10 })),
      queue("light", share({ weight: 2 })),
      queue("heavy", share({ weight: 5 })),
      queue("heavy.busy"),
      queue("heavy.idle"),
    ]);
    // The guarantees are 4, 2, 4 and 10 CPUs, and 5 for each of heavy's leaves.
    await place("under-parent", "oak", { queue: "heavy.busy" }, { cpu: 10 });
    await place("at-guarantee", "oak", { queue: "tenth" }, { cpu: 2 });
    for (const name of ["over-0", "over-1"]) await place(name, "oak", { queue: "light" }, { cpu: 2.5 });
    await submit("greedy", { queue: "fifth" }, { cpu: 5 });
    await evict("over-0");
    await submit("starved", { queue: "fifth" }, { cpu: 4 });
    for (const name of ["over-1", "at-guarantee", "under-parent"]) await evict(name);
    expect(await violations()).toEqual(["eviction over-0", "eviction at-guarantee", "eviction under-parent"]);
  });

  test("catches an eviction against a budget, and one that the budget leaves useless", async () => {
    const scheduler = await startBrokenScheduler(cluster, mixedCluster, [budget("default/spent")]);
    const { place, submit, evict, setCondition, violations } = scheduler;
    await place("guarded", "elm", {}, { cpu: 2, labels: { budget: "spent" } });
    await setCondition("guarded", "Ready");
    for (const name of ["borrower-0", "borrower-1"]) await place(name, "elm");
    await submit("too-large", { partition: "lend" }, { cpu: 3 });
    await evict("borrower-0");
    await submit("owner", { partition: "lend" }, { cpu: 2 });
    await evict("borrower-1");
    // The Eviction API would refuse. This is how kube-scheduler goes round it.
    await setCondition("guarded", "DisruptionTarget");
    expect(await violations()).toEqual(["eviction borrower-0", "budget guarded"]);
  });

  test("catches an eviction for nobody, for a pod with no right, and past what the claimant needs", async () => {
    const { place, submit, evict, violations } = await startBrokenScheduler(cluster, mixedCluster);
    for (const name of times(4, (i) => `borrower-${i}`)) await place(name, "elm");
    await place("equal", "ash");
    await evict("borrower-0");
    await submit("owner", { partition: "lend" }, { cpu: 2 });
    await evict("borrower-1");
    await evict("borrower-2");
    await submit("peer", {}, { cpu: 64 });
    await evict("equal");
    expect(await violations()).toEqual(["eviction borrower-0", "eviction borrower-2", "eviction equal"]);
  });

  test("catches a pod left waiting though it fits, and a gang left short", async () => {
    const { checker, place, submit } = await startBrokenScheduler(cluster, mixedCluster);
    await submit("fits");
    await submit("huge", {}, { cpu: 5 });
    await submit("red-1", { gang: "red", "gang-size": "2" }, { cpu: 5 });
    await place("red-0", "ash", { gang: "red", "gang-size": "2" });
    expect(await checker.waiting()).toEqual({ fitting: ["default/fits"], blocked: ["default/huge", "default/red-1"] });
    expect(await checker.unfinished()).toContain("gang: default/red runs short");
  });
});

test("through churn and faults no promise is broken, writes come to rest, and series go with their objects", async () => {
  const result = await runChaos(cluster, {
    seed: 1,
    durationMs: 33_000,
    pods: 600,
    restMs: 2000,
    plan: (mild) => [...mild.slice(0, 6), "leader stopped", "API server restarted", "leader killed", ...mild.slice(6)],
  });
  expect(result.violations).toEqual([]);
  expect(result.binds).toBeGreaterThan(50);
}, 600_000);
