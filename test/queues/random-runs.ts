import { World } from "../engine/world.ts";
import type { Manifest } from "../rig/api.ts";
import { type Dice, diceOf } from "../rig/dice.ts";
import { node, sennitObject, times } from "../rig/objects.ts";
import { checkAtRest, watchDecisions } from "./invariants.ts";
import { budget, cpus, GPU, job, queue, recreateVictims, share } from "./scenes.ts";

const PARTITIONS = ["default", "lender", "closed"];

/**
 * One random cluster and history, checked at every decision and whenever it has come to rest. A plain run has only
 * 1-CPU pods and nothing that shields a victim, so every guarantee can be met.
 */
export function randomRun(seed: number, isPlain: boolean) {
  const dice = diceOf(seed);
  const { between, chance, pick } = dice;
  const world = new World({ trustUserAnnotations: true });
  world.workPerStep = pick(1e9, 1e9, 200, 7);
  watchDecisions(world);
  const { queues, leaves } = randomTree(dice, isPlain);
  const lending = chance(0.3) ? { maximumPercent: 50 } : undefined;
  world.add(
    sennitObject("NodePartition", "lender", { ...inPool("lender"), exclusive: false, lending }),
    sennitObject("NodePartition", "closed", inPool("closed")),
    times(between(2, 5), (index) => randomNode(dice, `node-${index}`, isPlain)),
    queues,
    isPlain ? [] : budget("guarded", between(0, 1)),
  );
  const somePods = () => world.list("Pod").filter(() => chance(0.2));
  const someNode = () => pick(...world.list("Node")).metadata.name;
  const submit = (step: number) => {
    const options = randomOptions(dice, pick(...leaves), isPlain);
    const count = between(1, 10);
    const gang = !isPlain && count < 5 && chance(0.3) && { gang: `gang${step}`, "gang-size": String(count) };
    world.add(times(count, (index) => job(`job${step}-${index}`, { ...options, ...gang })));
  };
  const events = [
    ...times(6, () => submit),
    () => world.remove("Pod", ...somePods().map(({ metadata }) => metadata.name)),
    () => world.advance(pick(1, 16, 16, 400)),
    () => world.advance(16),
    () => recreateVictims(world),
    () => world.restart(),
    (step: number) => world.add(randomNode(dice, `late-${step}`, isPlain)),
    () => world.list("Node").length > 1 && world.remove("Node", someNode()),
    () => world.edit("Node", someNode(), ({ spec }) => (spec.unschedulable = !spec.unschedulable)),
    () => world.edit("Node", someNode(), ({ metadata }) => (metadata.labels.pool = pick(...PARTITIONS))),
    () => world.edit("Queue", pick(...queues).metadata.name, ({ spec }) => (spec.shares = randomShares(dice))),
    () => checkAtRest(world, isPlain),
  ];
  for (let step = 0; step < 20; step++) pick(...events)(step);
  checkAtRest(world, isPlain);
  return world;
}

const inPool = (pool: string) => ({ nodeSelector: { matchLabels: { pool } } });

function randomNode({ between, chance, pick }: Dice, name: string, isPlain: boolean) {
  const labels = { pool: pick("default", "default", ...PARTITIONS) };
  return node(name, { cpu: between(2, 8), labels, resources: !isPlain && chance(0.3) ? { [GPU]: 2 } : {} });
}

function randomShares({ between, chance, pick }: Dice) {
  return PARTITIONS.filter(() => chance(0.6)).map((partition) =>
    share(
      pick(undefined, 10 * between(0, 8), { weight: between(0, 3) }, cpus(between(1, 6))),
      pick(undefined, undefined, 30 + 10 * between(0, 7), cpus(between(2, 9))),
      partition,
    ),
  );
}

function randomTree(dice: Dice, isPlain: boolean) {
  const { between, chance, pick } = dice;
  const queues: Manifest[] = [];
  const leaves: string[] = [];
  const rarely = (value) => (!isPlain && chance(0.15) ? value : undefined);
  const randomSpec = () => ({
    shares: randomShares(dice),
    ordering: pick("Fifo", "Fair"),
    preemption: { protected: rarely(true), delaySeconds: pick(undefined, 0) },
    limits: {
      maxRunningApplications: rarely(2),
      userMinimumPercent: rarely(25),
      userMaximumPercent: rarely(60),
    },
  });
  const grow = (path: string, depth: number) => {
    const spec: Manifest = { ...randomSpec(), accessiblePartitions: depth === 0 ? ["*"] : undefined };
    queues.push(queue(path, spec));
    if (depth === 2 || chance(0.6)) leaves.push(path);
    else if (chance(0.7)) for (const name of ["x", "y"]) grow(`${path}.${name}`, depth + 1);
    else {
      spec.autoCreate = { template: randomSpec(), whenFull: pick("Wait", "BestEffort"), idleSeconds: 30 };
      spec.acl = { submit: { users: ["*"] }, createQueues: { users: ["*"] } };
      leaves.push(`${path}.x`, `${path}.y`, `${path}.z`);
    }
  };
  for (const name of ["a", "b", "c"].slice(between(0, 1))) grow(name, 0);
  return { queues, leaves };
}

function randomOptions({ between, chance, pick }: Dice, leaf: string, isPlain: boolean) {
  const partition = pick("", "", "", "", "default", "lender", "lender", "closed", "closed,lender");
  const options = { queue: leaf, partition, priority: pick(0, 0, 0, 1, 2), user: pick("ines", "omar") };
  if (isPlain) return options;
  return {
    ...options,
    cpu: pick(1, 1, 2, 3, 5),
    memory: `${pick(1, 1, 4, 9)}Gi`,
    resources: chance(0.15) ? { [GPU]: between(1, 2) } : {},
    role: chance(0.1) ? "driver" : "",
    labels: chance(0.1) ? { guard: "guarded" } : {},
    ...(chance(0.1) && { tags: "db", placement: "antiAffinity(db, node)" }),
  };
}
