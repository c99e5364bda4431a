import type { World } from "../engine/world.ts";
import type { Manifest } from "../rig/api.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";

export const GPU = "nvidia.com/gpu";

export const queue = (path: string, spec: Manifest = {}) => sennitObject("Queue", path, spec);

/** A number is a percentage. */
export function share(guaranteed?: number | Manifest, maximum?: number | Manifest, partition = "default") {
  const bound = (value) => (typeof value === "number" ? { percent: value } : value);
  return { partition, guaranteed: bound(guaranteed), maximum: bound(maximum) };
}

export const cpus = (cpu: number | string) => ({ resources: { cpu } });

/** A queue with one share, of `default`. */
export const shared = (path: string, guaranteed?: number | Manifest, maximum?: number | Manifest, spec = {}) =>
  queue(path, { shares: [share(guaranteed, maximum)], ...spec });

/** A partition and its one node, both with this name. */
export const pool = (name: string, cpu: number, spec: Manifest = {}) => [
  sennitObject("NodePartition", name, { nodeNames: [name], ...spec }),
  node(name, { cpu }),
];

export const mappings = (...rules: (string | Manifest)[]) =>
  queue("root", { mappings: rules.map((rule) => (typeof rule === "string" ? { rule } : rule)) });

/** A pod of 1 CPU with an owner. Options that `pod` does not know are `sennit.dev/` keys. */
export function job(name: string, options: Manifest = {}) {
  const { cpu = 1, memory, resources, labels, spec, priority, owner = name.split(/[/-]/)[0], ...sennit } = options;
  return pod(name, { cpu, memory, resources, labels, owner, sennit, spec: { priority, ...spec } });
}

export const jobs = (count: number, name: string, options: Manifest = {}) =>
  times(count, (index) => job(`${name}-${index}`, options));

export function ownedBy(driver: Manifest, executor: Manifest) {
  const { name, uid } = driver.metadata;
  executor.metadata.ownerReferences = [{ apiVersion: "v1", kind: "Pod", name, uid, controller: true }];
  return executor;
}

export function budget(name: string, disruptionsAllowed: number, matchLabels: Manifest = { guard: name }) {
  return {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name, namespace: "default" },
    spec: { selector: { matchLabels } },
    status: { disruptionsAllowed },
  };
}

export const shareOf = (world: World, path: string, partition = "default") =>
  world.engine.reports.queue(path)!.shares.find((each) => each.partition === partition);

/** In whole CPUs. */
export const guaranteeOf = (world: World, path: string, partition?: string) =>
  Number(((shareOf(world, path, partition)?.guaranteed.cpu ?? 0) / 1000).toFixed(3));

export const conditionOf = (world: World, path: string, type: string) =>
  world.engine.reports.queue(path)!.conditions.find((each) => each.type === type);

/** The queue that a pod was bound in, or else the reason why it waits. */
export const outcomeOf = (world: World, name: string) =>
  world.waitOf(name)?.reason ?? world.get("Pod", name).metadata.annotations["sennit.dev/assigned-queue"];

export const victims = (world: World) => world.evictions.map((eviction) => eviction.pod.name);

/** Lets the victims go, and makes each again as its controller would. Returns how many there were. */
export function recreateVictims(world: World) {
  const gone = world.finishEvictions();
  for (const { metadata, spec, ...rest } of gone) {
    const annotations = Object.entries(metadata.annotations).filter(([key]) => !/assigned-|borrowed/.test(key));
    const { name, namespace, labels, ownerReferences } = metadata;
    world.put({
      ...rest,
      metadata: { name: `${name}x`, namespace, labels, ownerReferences, annotations: Object.fromEntries(annotations) },
      spec: { ...spec, nodeName: undefined },
      status: undefined,
    });
  }
  world.run();
  return gone.length;
}

/** Runs, with victims made again, until a minute passes without an eviction. */
export function settle(world: World) {
  for (let round = 0, quiet = 0; round < 300; round++) {
    quiet = recreateVictims(world.advance(20)) === 0 ? quiet + 1 : 0;
    if (quiet === 3) return world;
  }
  throw new Error(`evictions do not end: ${victims(world).slice(-12).join(" ")}`);
}
