import { expect, test } from "vitest";
import { World } from "../engine/world.ts";
import { node, times } from "../rig/objects.ts";
import { budget, conditionOf, cpus, job, jobs, outcomeOf, queue, settle, shared } from "./scenes.ts";

/** Each second the oldest small pod finishes and another comes. Returns the seconds until the whale starts. */
function secondsUntilStart(world: World, options = {}) {
  for (let second = 1; second < 100; second++) {
    world
      .advance(1)
      .remove("Pod", world.bound("small")[0]!)
      .add(job(`small-new${second}`, options));
    if (world.bound("whale").length > 0) return second;
  }
  return Infinity;
}

test.each([
  ["on a full node", [node("ash", { cpu: 8 })], [job("whale", { cpu: 6 })], {}],
  ["with --no-preemption", [node("ash", { cpu: 8 })], [job("whale", { cpu: 6 })], { preemption: false }],
  [
    "at its queue's maximum",
    [node("ash", { cpu: 64 }), shared("default", 100, cpus(8))],
    [job("whale", { cpu: 6 })],
    {},
  ],
  ["as a gang", [node("ash"), node("birch")], jobs(6, "whale", { gang: "pod", "gang-size": "6" }), {}],
])("a large pod starts within the delay and six completions %s", (_, cluster, whale, settings) => {
  const world = new World(settings).add(cluster, jobs(8, "small")).add(job("leviathan", { cpu: 65 }), whale);
  expect(secondsUntilStart(world)).toBeLessThanOrEqual(15 + 6);
  expect(world.evictions).toEqual([]);
});

test.each([
  ["on a node", [node("ash", { cpu: 8 })], [job("whale-0", { cpu: 6 })]],
  ["under a maximum", [node("ash", { cpu: 64 }), shared("default", 100, cpus(8))], [job("whale-0", { cpu: 6 })]],
  ["for a gang", [node("ash"), node("birch")], jobs(6, "whale", { gang: "pod", "gang-size": "6" })],
])("room that is reserved %s is named in the status, and kept across a restart", (_, cluster, whale) => {
  const world = new World().add(cluster, jobs(8, "small")).add(whale).advance(20);
  world.remove("Pod", "small-0", "small-1", "small-2").add(jobs(3, "late"));
  const told = world.waitOf("whale-0")!;
  expect(told.message).toMatch(/^room is reserved for it on node \w+; \w/);
  expect([world.restart().bound("late"), world.waitOf("whale-0")]).toEqual([[], told]);
  expect(world.remove("Pod", "small-3", "small-4", "small-5").bound("whale")).toHaveLength(whale.length);
});

test("a pod that could never fit reserves nothing", () => {
  const world = new World().add(node("ash", { cpu: 8 }), jobs(8, "small")).add(job("whale", { cpu: 64 }));
  expect([secondsUntilStart(world), world.bound().length]).toEqual([Infinity, 8]);
});

test("small pods pass on other nodes, and many large pods reserve only one node in ten", () => {
  const world = new World().add(
    times(10, (index) => node(`node-${index}`)),
    jobs(40, "small"),
  );
  world.add(times(5, (index) => job(`whale-${index}`, { cpu: `${4000 - index}m` }))).advance(20);
  const oneOfEachNode = new Map(world.bound().map((name) => [world.nodeOf(name), name]));
  world.remove("Pod", ...oneOfEachNode.values()).add(jobs(10, "late"));
  expect(world.bound("late")).toHaveLength(9);
});

test("a reservation behind pods that never end lapses after five minutes", () => {
  const world = new World()
    .add(node("ash"), jobs(4, "small"))
    .add(job("whale", { cpu: 4 }))
    .advance(20);
  world.remove("Pod", "small-0").add(job("late"));
  expect(world.advance(299).waitOf("late")!.message).toContain("room is held for another pod");
  expect(outcomeOf(world.advance(2), "late")).toBe("default");
  expect(world.waitOf("whale")!.message).not.toContain("reserved");
});

test("a reservation beyond its queue's guarantee gives way to a pod within its own", () => {
  const world = new World().add(node("ash"), queue("ml"), queue("bi"), jobs(4, "small", { queue: "bi" }));
  world
    .add(job("whale", { queue: "bi", cpu: 4 }))
    .advance(20)
    .remove("Pod", "small-0")
    .add(job("owed", { queue: "ml" }));
  expect([outcomeOf(world, "owed"), world.evictions]).toEqual(["ml", []]);
});

test("a pod with a reservation still shows what blocks its guarantee, and evicts once it may", () => {
  const world = new World().add(node("ash", { cpu: 8 }), queue("ml"), queue("bi"), budget("web", 0));
  world.add(jobs(8, "small", { queue: "bi", labels: { guard: "web" } }));
  world
    .add(job("whale", { queue: "ml", cpu: 4 }))
    .advance(20)
    .remove("Pod", "small-0")
    .advance(5);
  expect(conditionOf(world, "ml", "GuaranteeBlocked")!.status).toBe(true);
  expect(world.add(budget("web", 8)).advance(5).evictions).toHaveLength(3);
  expect([outcomeOf(settle(world), "whale"), conditionOf(world, "ml", "GuaranteeBlocked")]).toEqual(["ml", undefined]);
});

test.each([
  ["drivers", {}, { role: "driver" }],
  ["its user", { userMaximumPercent: 50 }, {}],
])("a large pod is not starved at the limit for %s", (_, limits, options) => {
  const world = new World().add(node("ash", { cpu: 16 }), queue("default", { limits }), jobs(8, "small", options));
  world.add(job("leviathan", { cpu: 9, ...options }), job("whale", { cpu: 6, ...options }));
  expect(secondsUntilStart(world, options)).toBeLessThanOrEqual(15 + 6);
});
