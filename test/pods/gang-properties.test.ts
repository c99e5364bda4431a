import { expect, test } from "vitest";
import { World } from "../engine/world.ts";
import type { Manifest } from "../rig/api.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { type Dice, diceOf } from "../rig/dice.ts";
import { gang, nodesIn, RACK } from "./objects.ts";
import { bindOnly } from "./world.ts";

const SEEDS = Number(process.env.PROPERTY_RUNS ?? 150);
const NODE_CPUS = 3;

/** For each rule, whether it holds for members on these nodes. A node's name starts with its rack's. */
const RULES: Record<string, (hosts: string[]) => boolean> = {
  "": () => true,
  "antiAffinity(self/w, node)": (hosts) => new Set(hosts).size === hosts.length,
  "affinity(self/w, rack)": (hosts) => hosts.every((host) => host[0] === hosts[0][0]),
  "count(self/w, rack) >= 2": (hosts) => hosts.every((host) => hosts.filter(([rack]) => rack === host[0]).length >= 2),
  "count(self/w, node) >= 3": (hosts) => hosts.every((host) => hosts.filter((each) => each === host).length >= 3),
};

/** Two racks of three nodes, so each gang fits an empty cluster. */
function randomGangs({ some, pick, between }: Dice, priorities: number[]) {
  const world = new World().add(nodesIn(RACK, { a: 3, b: 3 }, { cpu: NODE_CPUS }));
  const gangs = some(2, 6, (i) => {
    const placement = pick(...Object.keys(RULES));
    const size = placement.endsWith(">= 3") ? pick(3, 6) : between(2, 6);
    const cpu = placement.includes(">=") ? 1 : size <= 3 ? pick(1, 2, 3) : 1;
    const options = { cpu, owner: `g${i}`, sennit: { tags: "w", placement }, spec: { priority: pick(...priorities) } };
    return { name: `g${i}`, size, placement, members: gang(`g${i}`, size, options) };
  });
  return { world, gangs };
}

const running = (world: World, prefix: string) =>
  world
    .list("Pod")
    .filter(({ metadata, spec }) => metadata.name.startsWith(prefix) && spec.nodeName && !metadata.deletionTimestamp);

function expectWholeOrAbsent(world: World, gangs: Manifest[], seed: number) {
  for (const { name, size, placement } of gangs) {
    const hosts = running(world, name).map(({ spec }) => spec.nodeName);
    expect([0, size], `seed ${seed}, ${name}`).toContain(hosts.length);
    expect(RULES[placement](hosts), `seed ${seed}, ${name}: ${placement} on ${hosts.join()}`).toBe(true);
  }
  for (const { metadata } of world.list("Node")) {
    const here = world.list("Pod").filter(({ spec }) => spec.nodeName === metadata.name);
    const cpus = here.reduce((sum, { spec }) => sum + Number(spec.containers[0].resources.requests.cpu), 0);
    expect(cpus, `seed ${seed}`).toBeLessThanOrEqual(NODE_CPUS);
  }
}

test("interleaved gangs start whole and all get their turn, with restarts between binds", () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const dice = diceOf(seed);
    const { world, gangs } = randomGangs(dice, [0]);
    world.workPerStep = dice.pick(30, 1e9);
    const perhapsCrashing = (change: () => void) => {
      const crashes = dice.chance(0.4);
      bindOnly(world, crashes ? dice.between(0, 5) : Infinity);
      change();
      if (crashes) bindOnly(world, Infinity).restart();
      expectWholeOrAbsent(world, gangs, seed);
    };
    for (const member of dice.shuffled(gangs.flatMap(({ members }) => members))) {
      perhapsCrashing(() => world.advance(dice.between(0, 5)).add(member));
    }
    for (let left = gangs.length; left > 0; left--) {
      const started = gangs.filter(({ name }) => world.bound(name).length > 0);
      expect(started.length, `seed ${seed} is deadlocked`).toBeGreaterThan(0);
      perhapsCrashing(() => world.remove("Pod", ...world.bound(dice.pick(...started).name)));
    }
    expect(world.evictions, `seed ${seed}`).toEqual([]);
  }
});

test("gangs evict and are evicted whole, and no eviction is in vain", () => {
  let evictions = 0;
  for (let seed = 0; seed < SEEDS; seed++) {
    const dice = diceOf(seed);
    const { world, gangs } = randomGangs(dice, [0, 1, 2, 3]);
    world.add(dice.some(0, 12, (i) => pod(`batch-${i}`, { cpu: dice.pick(1, 2), owner: "batch" })));
    for (const { members } of gangs) {
      const before = world.evictions.length;
      world.add(members).advance(20);
      expectWholeOrAbsent(world, gangs, seed);
      if (dice.chance(0.3)) world.restart();
      const claimants = world.evictions.slice(before).map(({ claimant }) => claimant.name);
      world.finishEvictions();
      expectWholeOrAbsent(world, gangs, seed);
      for (const name of claimants) expect(world.nodeOf(name), `seed ${seed}, ${name}`).toBeDefined();
    }
    evictions += world.evictions.length;
  }
  expect(evictions).toBeGreaterThan(SEEDS);
});

test("a gang of like members waits only if no layout exists", () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const { some, pick, between } = diceOf(seed);
    const room = some(2, 6, (i) => ({ name: `${pick("a", "b", "c")}${i}`, cpu: between(1, 4) }));
    const placement = pick(...Object.keys(RULES));
    const size = between(2, 9);
    const fits = (chosen: string[], [next, ...rest]: typeof room): boolean =>
      next
        ? times(next.cpu + 1, (count) => times(count, () => next.name)).some((here) => fits([...chosen, ...here], rest))
        : chosen.length === size && RULES[placement](chosen);
    const world = new World().add(room.map(({ name, cpu }) => node(name, { cpu, labels: { [RACK]: name[0] } })));
    world.add(sennitObject("NodePartition", "default", { strategy: pick("Spread", "Pack") }));
    world.add(gang("job", size, { sennit: { tags: "w", placement } }));
    const scene = `${size} with ${placement} on ${JSON.stringify(room)}`;
    expect(world.bound().length, scene).toBe(fits([], room) ? size : 0);
  }
});
