import { setTimeout as sleep } from "node:timers/promises";
import type { Replicas } from "./replicas.ts";

/** Compiled code and the slack of tables come and go by about this much. */
const HEAP_NOISE_MIB = 3;

/** In MiB, after a garbage collection. A leader that ends meanwhile gives NaN. */
export async function leaderMemory(replicas: Replicas) {
  const { process: leader } = await replicas.leader();
  leader.signal("SIGUSR2");
  await sleep(100);
  const samples = await leader.metrics().catch(() => []);
  const [heap, resident] = ["nodejs_heap_size_used_bytes", "process_resident_memory_bytes"].map(
    (wanted) => (samples.find(({ name }) => name === wanted)?.value ?? NaN) / 2 ** 20,
  );
  return { pid: leader.pid, heap, resident };
}

export type Memory = Awaited<ReturnType<typeof leaderMemory>>;

/** What is wrong with two readings of an empty cluster. The resident size is not judged: it follows the peak load. */
export function growth(before: Memory, after: Memory) {
  if (before.pid !== after.pid) return ["memory: the leader changed in the last round, so none was measured twice"];
  const added = after.heap - before.heap;
  return added <= HEAP_NOISE_MIB ? [] : [`memory: the heap kept ${added.toFixed(1)} MiB more after the last round`];
}
