import { expect, test } from "vitest";
import { WORK_PER_SLICE } from "../../src/controller/loop.ts";
import { World } from "../engine/world.ts";
import type { Manifest } from "../rig/api.ts";
import { pod, times } from "../rig/objects.ts";
import { fleet, gang, longest, RACK } from "./inputs.ts";

const NODES = 400;
/** What as many ordinary pods may cost, and a namespace's allowance twice: for admission, and for turns. */
const mostWork = (pods: number) => 100 * pods + 2 * 50_000;

const pods = (count: number, options: (index: number) => Manifest) =>
  times(count, (i) => pod(`noisy/p${i}`, options(i)));
const expressions = (key: string, term: (name: string) => string, separator: string) =>
  pods(200, (i) => ({ sennit: { [key]: longest((t) => term(`t${i}-${t}`), separator) } }));
const affinity = (i: number) => ({
  podAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [
      { topologyKey: RACK, labelSelector: { matchExpressions: [{ key: `k${i}`, operator: "Exists" }] } },
    ],
  },
});
const spread = (i: number) => [
  { topologyKey: `k${i}`, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: {} },
];

const CARELESS: Record<string, () => Manifest[]> = {
  "4 KiB expressions that are never met": () => expressions("placement", (tag) => `affinity(${tag},node)`, "||"),
  "4 KiB expressions that are met": () => expressions("placement", (tag) => `count(${tag},rack)<9`, "&&"),
  "4 KiB preferences": () => expressions("prefer", (tag) => `affinity(${tag},node)`, "&&"),
  "node selectors": () => pods(2000, (i) => ({ spec: { nodeSelector: { [`k${i}`]: "v" } } })),
  "pod selectors": () => pods(2000, (i) => ({ spec: { affinity: affinity(i) } })),
  "topology keys": () => pods(2000, (i) => ({ spec: { topologySpreadConstraints: spread(i) } })),
  "gangs that never fit": () => times(4, (g) => gang(`noisy/g${g}`, 500, () => ({ cpu: 17 }))).flat(),
  "members of a gang that never fits": () => gang("noisy/g", 2000, (i) => ({ cpu: `${17_000 + i}m` })),
};

/** The engine's work from the arrival of another tenant's pod to the end of the step that binds it. */
function workToBind(world: World, name: string) {
  const { state } = world.engine.scheduler.context;
  const start = state.work;
  let work = Infinity;
  world.onDecision = (decision) => {
    if (decision.kind === "bind" && decision.pod.name === name) work = state.work - start;
  };
  world.add(pod(`quiet/${name}`));
  return work;
}

test.each(Object.entries(CARELESS))("one tenant's many different %s do not delay another's pod", (_, make) => {
  const world = new World().add(
    fleet(NODES),
    times(NODES, (i) => pod(`old/p${i}`, { spec: { nodeName: `n${i}` } })),
  );
  world.workPerStep = WORK_PER_SLICE;
  const noisy = make();
  world.put(noisy).now += 1000;
  expect.soft(workToBind(world, "behind-the-burst")).toBeLessThan(mostWork(noisy.length));

  // A new node and a pod's end wake all that still wait, and by now they are old enough to reserve and to preempt.
  world.put(fleet(NODES + 1).slice(-1), { ...world.get("Pod", "old/p0"), status: { phase: "Succeeded" } });
  world.now += 20_000;
  expect.soft(workToBind(world, "behind-the-retries")).toBeLessThan(mostWork(noisy.length));
});
