import { expect, test } from "vitest";
import { diceOf } from "../rig/dice.ts";
import { randomScene } from "./differential/random-cluster.ts";
import { StorageWorld, succeed, terminate } from "./world.ts";

const SEEDS = Number(process.env.PROPERTY_RUNS ?? 25);

const referenceTo = ({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join("/");
const launched = ({ decisions }) =>
  decisions.filter(({ kind }) => kind === "bind" || kind === "prepareVolumes").map(({ pod }) => pod.name);

test("whatever comes, changes or goes, no pod with native rules or volumes waits that a new engine would place", () => {
  let placed = 0;
  let checks = 0;
  for (let seed = 0; seed < SEEDS; seed++) {
    const { pick, chance, shuffled } = diceOf(seed);
    const { objects, residents, candidates } = randomScene(seed, 15, 34);
    const others = randomScene(seed + 1e6, 0, 34).objects.filter(({ kind }) => !/^(Persistent|Runtime)/.test(kind));
    for (const { spec } of candidates) spec.schedulerName = "sennit";
    const world = new StorageWorld();
    const arrivals = [...objects.filter(({ kind }) => kind !== "RuntimeClass"), ...residents, ...candidates];

    for (const object of [...shuffled(arrivals), ...shuffled(others)]) {
      world.add(object);
      const target = pick(...world.objects.values());
      const name = referenceTo(target);
      if (chance(0.1)) world.remove(target.kind, name);
      else if (target.spec?.nodeName && chance(0.5)) pick(succeed, terminate)(world, name);
      else if (target.kind === "Pod")
        world.edit("Pod", name, ({ metadata }) => (metadata.labels.app = pick("web", "db")));
      if (chance(0.3)) world.bindClaims();
      if (!chance(0.3)) continue;

      // A pod that has its place, or backs off after losing it, is not waiting for an event.
      const { waiters } = world.engine.scheduler.room;
      const busy = [...waiters.values()].filter(({ pod, retry }) => pod.seat ?? retry);
      if (busy.length > 0) continue;
      const fresh = new StorageWorld().add([...world.objects.values()]);
      expect(launched(fresh), `seed ${seed}`).toEqual([]);
      checks++;
    }
    placed += launched(world).length;
  }
  expect(placed).toBeGreaterThan(5 * SEEDS);
  expect(checks).toBeGreaterThan(10 * SEEDS);
});
