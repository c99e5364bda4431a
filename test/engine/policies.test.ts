import { expect, test } from "vitest";
import { namespace, node, pod, sennitObject, times } from "../rig/objects.ts";
import { World } from "./world.ts";

const nodes = times(4, (index) => node(`n${index}`, { labels: { "topology.kubernetes.io/rack": `r${index % 2}` } }));
const policy = (reference: string, expression: string, spec = {}) =>
  sennitObject("PlacementPolicy", reference, { constraints: [{ expression }], ...spec });
const clusterPolicy = (expression: string, spec = {}) =>
  policy("sennit-system/top", expression, { level: "Cluster", ...spec });
const tagged = (name: string, tags: string, placement = "") => pod(name, { sennit: { tags, placement } });

test.each([
  ["count(db, rack) <= 5", "count(db, rack) <= 3", undefined],
  ["count(db, rack) <= 5", "antiAffinity(db, rack)", undefined],
  ["count(db, rack) <= 5", "count(db, rack) >= 1", undefined],
  ["count(db, rack) <= 5", "count(db, node) <= 7", undefined],
  ["count(db, rack) <= 5", "count(db, rack) <= 7 || count(db, node) <= 1", undefined],
  ["antiAffinity(db, rack)", "count(db, rack) <= 1", undefined],
  ["count(db, rack) <= 5", "count(db, rack) <= 7", "is looser than"],
  ["antiAffinity(db, rack)", "count(db, rack) <= 2", "is looser than"],
  ["antiAffinity(zk, rack)", "affinity(zk, rack)", "contradicts"],
  ["count(zk, rack) >= 2", "affinity(zk, rack)", "is looser than"],
])("under %s, a pod that asks for %s", (higher, own, clash) => {
  const world = new World().add(nodes, clusterPolicy(higher), tagged("db", "db", own));
  const message = `${own} (from the pod's sennit.dev/placement) ${clash} ${higher} (from Cluster policy sennit-system/top)`;
  expect(world.waitOf("db")).toEqual(clash && { reason: "ConstraintConflict", message });
});

test("policies of one level all hold, and an Application policy cannot loosen a Cluster one", () => {
  const world = new World().add(
    nodes,
    policy("wide", "count(db, rack) <= 3"),
    policy("narrow", "count(db, rack) <= 2"),
  );
  expect(world.add(times(5, (index) => tagged(`db-${index}`, "db"))).bound()).toHaveLength(4);
  world.add(clusterPolicy("count(db, rack) <= 2"));
  expect(world.waitOf("db-4")).toEqual({
    reason: "ConstraintConflict",
    message: expect.stringContaining("default/wide"),
  });
});

test("a policy's partition is given to its pods, which cannot name another", () => {
  const world = new World().add(
    nodes,
    sennitObject("NodePartition", "ssd", { nodeNames: ["n3"] }),
    sennitObject("Queue", "default", { accessiblePartitions: ["ssd"] }),
    sennitObject("PlacementPolicy", "db", { sourceTags: ["db"], partition: "SSD" }),
    tagged("quiet", "db"),
    pod("wilful", { sennit: { tags: "db", partition: "default" } }),
  );
  expect(world.nodeOf("quiet")).toBe("n3");
  expect(world.waitOf("wilful")?.reason).toBe("ConstraintConflict");
});

test("a Cluster policy outside the controller's namespace has no effect and says so", () => {
  const world = new World().add(nodes, policy("tenant/top", "count(db, rack) <= 0", { level: "Cluster" }));
  expect(world.add(tagged("tenant/db", "db")).bound()).toEqual(["db"]);
  expect(world.engine.reports.policy("tenant/top")!.conditions[0]).toMatchObject({ reason: "WrongNamespace" });
});

test("in a Cluster policy all/ counts the namespaces that it selects, as their labels change", () => {
  const gold = { tier: "gold" };
  const spec = { namespaceSelector: { matchLabels: gold } };
  const world = new World().add(nodes[0], namespace("a", gold), namespace("b", gold), namespace("c"));
  world.add(
    clusterPolicy("antiAffinity(all/db, node)", spec),
    tagged("c/c", "db"),
    tagged("a/a", "db"),
    tagged("b/b", "db"),
  );
  expect(world.bound()).toEqual(["c", "a"]);
  expect(world.add(namespace("a")).bound()).toEqual(["c", "a", "b"]);
});

test("a tenant cannot fence another off a node", () => {
  const world = new World().add(nodes[0], tagged("a/fence", "x", "antiAffinity(all/web, node)"));
  expect(world.add(tagged("a/own", "web"), tagged("b/other", "web")).bound()).toEqual(["fence", "other"]);
});

test("a terminating pod still counts", () => {
  const world = new World().add(nodes[0], tagged("old", "db"));
  world.edit("Pod", "old", ({ metadata }) => (metadata.deletionTimestamp = new Date(world.now).toISOString()));
  expect(world.add(tagged("new", "db", "antiAffinity(db, node)")).nodeOf("new")).toBeUndefined();
  expect(world.remove("Pod", "old").nodeOf("new")).toBe("n0");
});

test("a new policy evicts nothing, and lists the pods that break it", () => {
  const world = new World().add(nodes[0], tagged("db-0", "db"), tagged("db-1", "db"), tagged("web", "web"));
  world.add(policy("apart", "antiAffinity(db, node)", { sourceTags: ["db"] })).advance(600);
  expect(world.evictions).toEqual([]);
  expect(world.engine.reports.policy("default/apart")!.violatingPods).toEqual(["default/db-0", "default/db-1"]);
  expect(world.remove("Pod", "db-1").engine.reports.policy("default/apart")!.violatingPods).toEqual([]);
});

test("a policy that cannot be read holds its own pods and no others, until it is mended", () => {
  const world = new World().add(nodes, policy("typo", "antiAffinity(db)", { sourceTags: ["db"] }));
  expect(world.add(tagged("db", "db"), tagged("web", "web")).bound()).toEqual(["web"]);
  expect(world.waitOf("db")).toEqual({
    reason: "InvalidRequest",
    message: expect.stringMatching(/default\/typo.*position 16/),
  });
  expect(world.add(policy("typo", "antiAffinity(db, node)", { sourceTags: ["db"] })).bound()).toHaveLength(2);
});

test("the heavier preference wins, and no preference keeps a pod waiting", () => {
  const on = (name: string, weight: number) => ({ expression: `label("kubernetes.io/hostname") == ${name}`, weight });
  const world = new World().add(
    nodes,
    sennitObject("PlacementPolicy", "taste", { constraints: [on("n1", 30), on("n2", 80)] }),
  );
  world.add(times(3, (index) => pod(`p${index}`, { cpu: 4 })));
  expect(["p0", "p1", "p2"].map((name) => world.nodeOf(name))).toEqual(["n2", "n1", expect.stringMatching(/n[03]/)]);
});

test("a minimum above one on a pod's own tag is refused outside a gang", () => {
  const world = new World().add(nodes, tagged("db", "db", "count(db, rack) >= 2"));
  expect(world.waitOf("db")).toEqual({
    reason: "InvalidRequest",
    message: expect.stringContaining("make the pods a gang"),
  });
});

test("a pod may have 32 tags, and no more", () => {
  const tags = (count: number) => times(count, (index) => `t${index}`).join();
  const world = new World().add(nodes, tagged("many", tags(32)), tagged("too-many", tags(33)));
  expect(world.bound()).toEqual(["many"]);
  expect(world.waitOf("too-many")?.message).toBe("sennit.dev/tags has 33 tags, and the limit is 32");
});
