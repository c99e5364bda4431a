// npm run soak -- [--minutes 20] [--pods 50000] [--faults 60] [--seed 1] [--rest 70]
import { parseArgs } from "node:util";
import { times } from "../rig/objects.ts";
import { startRecordedCluster } from "./checker/history.ts";
import { growth, leaderMemory, type Memory } from "./memory.ts";
import type { Replicas } from "./replicas.ts";
import { runChaos } from "./run.ts";

// The default rest outlasts the longest pause before a waiting pod's message is brought up to date.
const defaults = { minutes: 20, pods: 50_000, faults: 60, seed: 1, rest: 70 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" as const }])),
});
const [minutes, pods, faults, seed, rest] = Object.entries(defaults).map(([name, fallback]) => {
  const value = Number(values[name] ?? fallback);
  if (!(value > 0)) throw new Error(`--${name} takes a number above zero.`);
  return value;
});

/** Every other fault of the first half is a harsh one. The second half has none, so that one leader's memory shows. */
const plan = (mild: string[], harsh: string[]) =>
  times(faults, (i) => (i < faults / 2 && i % 2 ? harsh[((i - 1) / 2) % harsh.length] : mild[i % mild.length]));

const began = performance.now();
const row = (...cells: (string | number)[]) => console.log(cells.map((cell) => String(cell).padEnd(10)).join(""));

async function showMemory(moment: string, replicas: Replicas) {
  const memory = await leaderMemory(replicas);
  const minute = (performance.now() - began) / 60_000;
  row(minute.toFixed(1), memory.pid, memory.heap.toFixed(1), memory.resident.toFixed(1), moment);
  return memory;
}

const cluster = await startRecordedCluster();
try {
  row("minute", "leader", "heap MiB", "RSS MiB", "next fault");
  const emptied: Memory[] = [];
  const result = await runChaos(cluster, {
    seed,
    pods,
    plan,
    rounds: 4,
    durationMs: minutes * 60_000,
    restMs: rest * 1000,
    onFault: showMemory,
    onEmpty: async (replicas) => emptied.push(await showMemory("(every job has ended)", replicas)),
  });
  // The last leader warms up in the third round, so it is the fourth that must add nothing.
  const [before, after] = emptied.slice(-2);
  const change = (part: "heap" | "resident") => `${before[part].toFixed(1)} to ${after[part].toFixed(1)} MiB`;
  console.log(`
Seed ${seed}: ${result.created} pods, ${result.binds} binds, ${result.evictions} evictions, ${result.faults.length} faults
Memory with no job left, before and after the last round: heap ${change("heap")}, resident ${change("resident")}
Metric series: ${result.series.start} at the start, ${result.series.end} at the end
Writes at rest, the Lease's aside: ${result.writesAtRest.length} in ${rest / 2} s, with ${result.waitingAtRest} pods waiting
Violations: ${result.violations.length}`);
  const findings = [...result.violations, ...result.writesAtRest, ...growth(before, after)];
  for (const finding of findings.slice(0, 50)) console.log(`  ${finding}`);
  process.exitCode = findings.length > 0 ? 1 : 0;
} finally {
  await cluster.stop();
}
