import { afterEach, expect, test } from "vitest";
import { LIMITS } from "../../src/core/model/limits.ts";
import { job, jobs, pool, queue } from "../queues/scenes.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { World } from "./world.ts";

const HOST = "kubernetes.io/hostname";

// The real limits take millions of pods to reach, so some tests lower them.
const stated = { ...LIMITS };
afterEach(() => void Object.assign(LIMITS, stated));

const nodes = (count: number) => times(count, (index) => node(`n${index}`));
const running = (count: number) =>
  times(count, (index) => pod(`others/p${index}`, { cpu: "1m", sennit: { tags: "web" }, spec: { nodeName: "n0" } }));

/** Each bound is a question of its own about every pod tagged `web`. */
const counting = (name: string, bounds: number) =>
  pod(name, { sennit: { placement: times(bounds, (i) => `count(all/web, "${name}${i}") <= 1`).join(" || ") } });

const avoiding = (name: string, terms: number, spec = {}) => {
  const required = times(terms, (i) => ({ topologyKey: HOST, labelSelector: { matchLabels: { app: `a${i}` } } }));
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } };
  return pod(name, { spec: { affinity, ...spec } });
};

const censusOf = (world: World) => world.engine.scheduler.context.state.census;

test("a pod may have 100 terms about other pods, and a placed one is obeyed with more", () => {
  const world = new World().add(nodes(1), avoiding("many", 100), avoiding("too-many", 101));
  expect(world.bound()).toEqual(["many"]);
  expect(world.waitOf("too-many")).toEqual({
    reason: "Unsupported",
    message: "the pod has 101 terms of pod affinity, anti-affinity and topology spread, and the limit is 100",
  });
  world.add(avoiding("placed", 120, { nodeName: "n0" })).add(pod("repelled", { labels: { app: "a119" } }));
  expect(world.waitOf("repelled")!.message).toContain("of a placed pod");
});

test("5,000 terms may apply to a pod; past that it is refused, and only its own namespace's policies give way", () => {
  const policy = (name: string, count: number, level = "Application") => {
    const expression = (index: number) => times(count, (term) => `count(t${index}-${term}, node) < 2`).join(" && ");
    const constraints = times(50, (index) => ({ expression: expression(index) }));
    return sennitObject("PlacementPolicy", name, { level, sourceTags: ["big"], constraints });
  };
  const big = (name: string) => pod(name, { sennit: { tags: "big" } });
  Object.assign(LIMITS, { countedByPod: Infinity });
  const world = new World().add(nodes(1), policy("a/most", 99), policy("sennit-system/top", 1, "Cluster"), big("a/at"));
  world.add(policy("a/more", 1), big("a/over"));
  expect([world.bound(), world.waitOf("a/over")!.message]).toEqual([["at"], expect.stringContaining("5050 terms")]);
  expect(world.engine.reports.policy("a/more")!.conditions[0].reason).toBe("TooManyTerms");
  world.add(times(2, (index) => pod(`a/small${index}`, { sennit: { tags: "t0-0" } })));
  expect(world.waitOf("a/small1")!.message).toContain("sennit-system/top");
});

test("a pod whose rules would count too many pods is refused before any is counted", () => {
  Object.assign(LIMITS, { countedByPod: 3 * 2100 });
  const world = new World().add(nodes(1), running(100), counting("a/at", 3), counting("b/over", 4));
  expect([world.waitOf("a/at")!.reason, world.waitOf("b/over")!.reason]).toEqual(["Unschedulable", "Unsupported"]);
  expect([censusOf(world).counters.size, [...censusOf(world).costs]]).toEqual([3, [["a", 6300]]]);
});

test("a namespace whose rules count too many pods starts no new rule until some have gone", () => {
  Object.assign(LIMITS, { countedByNamespace: 4 * 2100 });
  const world = new World().add(nodes(1), running(100), counting("a/first", 2), counting("a/second", 2));
  world.add(counting("a/third", 4), counting("a/fourth", 1), counting("b/other", 1), pod("a/plain"));
  const reasons = (...names: string[]) => names.map((name) => world.waitOf(name)?.reason);
  expect(reasons("a/third", "b/other", "a/plain")).toEqual(["Unsupported", "Unschedulable", undefined]);
  world.remove("Pod", "a/first");
  expect(reasons("a/third", "a/fourth")).toEqual(["Unschedulable", "Unsupported"]);
  world.remove("Pod", "a/second", "a/third", "a/fourth", "b/other");
  expect([censusOf(world).costs.size, world.engine.scheduler.context.state.pods.size]).toEqual([0, 101]);
});

test("a refused pod's rules count nothing", () => {
  const placement = "antiAffinity(all/web, node)";
  const world = new World().add(nodes(1), running(3), pod("lost", { sennit: { queue: "nowhere", placement } }));
  expect(censusOf(world).counters.size).toBe(0);
});

test("no pod is placed while a placed pod's bounds are only partly counted", () => {
  const world = new World().add(nodes(1), running(200));
  world.workPerStep = 1;
  const placement = "count(web, rack) <= 999 && count(web, node) <= 200";
  world.add(node("n0", { pods: 999, labels: { "topology.kubernetes.io/rack": "r" } }));
  world.add(
    pod("others/late", { sennit: { tags: "web" } }),
    pod("others/guard", { sennit: { placement }, spec: { nodeName: "n0" } }),
  );
  expect(world.waitOf("others/late")!.message).toContain("count(web, node) <= 200");
});

test("a pod whose first choice uses up its namespace's allowance still tries its second", () => {
  const placement = `${times(150, (i) => `affinity(t${i}, node)`).join(" || ")} || label("${HOST}") == spare`;
  const world = new World().add(nodes(7000), pool("spare", 4), queue("default", { accessiblePartitions: ["*"] }));
  expect(world.add(job("choosy", { placement, partition: "default,spare" })).nodeOf("choosy")).toBe("spare");
});

test("a backlog at the start is served in order, however costly", () => {
  const placement = (index: number) => times(100, (term) => `count(t${index}-${term}, node) < 9`).join(" && ");
  const urgent = times(80, (index) => job(`a/urgent-${index}`, { priority: 9, placement: placement(index) }));
  const world = new World().add(node("ash", { cpu: 80 }), urgent, jobs(5, "b/idle"));
  expect(world.bound("idle")).toEqual([]);
});

test("a gang that takes too much work to plan is told so, and others go on", () => {
  Object.assign(LIMITS, { gangWork: 1000 });
  const member = (name: string, index: number, spec = {}) =>
    job(`${name}-${index}`, { cpu: "10m", gang: name, "gang-size": "40", spec });
  const unlike = (index: number) => ({ tolerations: [{ key: `k${index}`, operator: "Exists" }] });
  const world = new World().add(nodes(200), job("first"));
  world.add(times(40, (index) => [member("unlike", index, unlike(index)), member("alike", index)]).flat());
  expect(world.waitOf("unlike-0")).toMatchObject({
    reason: "Unsupported",
    message: expect.stringContaining("to plan"),
  });
  expect([world.bound("unlike").length, world.bound("alike").length]).toEqual([0, 40]);
});

test("a pod that names its host costs no look at the other nodes", () => {
  const world = new World().add(nodes(2000), pod("first"));
  const { state } = world.engine.scheduler.context;
  const before = state.work;
  world.add(times(20, (index) => pod(`p${index}`, { spec: { nodeSelector: { [HOST]: `n${index}` } } })));
  expect(world.bound("p").map((name) => world.nodeOf(name))).toEqual(times(20, (index) => `n${index}`));
  expect(state.work - before).toBeLessThan(2000);
});

test("a gang that is costly to plan is told why it waits, rests between tries, and starts after its rest", () => {
  const world = new World().add(times(1000, (index) => node(`n${index}`, { cpu: 3 })));
  const { state } = world.engine.scheduler.context;
  world.workPerStep = 5000;
  world.add(jobs(3001, "big", { gang: "big", "gang-size": "3001" }));
  const before = state.work;
  for (let index = 0; index < 10; index++) world.add(node(`tiny${index}`, { cpu: "1m" }));
  expect([world.waitOf("big-0")!.reason, state.work - before < 20_000]).toEqual(["Unschedulable", true]);
  expect(world.add(node("roomy")).bound()).toEqual([]);
  expect(world.advance(5).bound()).toHaveLength(3001);
});
