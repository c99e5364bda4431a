import { isAllowed } from "./judge.ts";
import { mayUse } from "./promises/access.ts";
import { hasLabels, lineage, type Pod, total } from "./reading.ts";
import { guarantee } from "./shares.ts";
import type { Truth } from "./truth.ts";
import { View } from "./view.ts";

/** A gang's binds are sent together, so a member that is bound this much later than the first had been kept waiting. */
const STRAGGLER_MS = 1000;
/** A pod that stops waiting this soon after an eviction may have had its place, and been charged, before it. */
const FLIGHT_MS = 3000;

/** Whether the pod was ready by then and is not leaving, under a disruption budget that has allowed nothing. */
export function isGuarded(truth: Truth, pod: Pod, by: number) {
  const forbids = (name: string) =>
    name.startsWith(`${pod.namespace}/`) &&
    truth
      .versions("PodDisruptionBudget", name)
      .every(
        (budget) => budget?.status.disruptionsAllowed === 0 && hasLabels(pod.object, budget.spec.selector.matchLabels),
      );
  return pod.readyAt <= by && !pod.isLeaving && truth.names("PodDisruptionBudget").some(forbids);
}

/**
 * Asks whether a waiting pod had the right to the victim's room, could use it and may have needed it, or the victim's
 * gang may have been short. The answer is a function, as binds that are still on their way can turn it to yes.
 */
export function weighEviction(truth: Truth, victim: Pod): () => boolean {
  if (!victim.isOurs) return () => false;
  const party = victim.gang ? [...truth.pods.values()].filter(({ gang }) => gang === victim.gang) : [victim];
  const started = Math.min(...party.map(({ waitedUntil }) => waitedUntil));
  if (party.some(({ node, waitedUntil }) => !node || waitedUntil > started + STRAGGLER_MS)) return () => true;

  const now = performance.now();
  // A scheduler that has seen the victim bound has seen all that happened to pods before that.
  const known = Math.max(now - truth.lagMs, victim.waitedUntil);
  const lenient = new View(truth, "lenient", known);
  const strict = new View(truth, "strict", known);
  const waiting = lenient.waiting().filter((pod) => !party.includes(pod));
  const theirs = lineage(truth.queueOf(victim));
  const partitions = party.flatMap(({ node, borrowed }) => [
    ...truth.partitionsOf(node!),
    ...(borrowed ? ["default"] : []),
  ]);
  const immovable = lenient.seated.filter((pod) => !pod.isLeaving && (!pod.isOurs || isGuarded(truth, pod, known)));

  /** CPU is taken to be the resource that a queue is furthest over in. */
  function isOver(queue: string, partition: string) {
    const room = guarantee(strict, queue, partition) - strict.usage(strict.seated, queue, partition, "cpu");
    const unbound = waiting.filter((pod) => !pod.node && lineage(truth.queueOf(pod)).includes(queue));
    return () =>
      total(
        unbound.filter((pod) => pod.wasNominated || pod.waitedUntil < now + FLIGHT_MS),
        "cpu",
      ) > room;
  }

  /** The queues that must be over their guarantee for the claimant to have the right. Without one, undefined. */
  function conditions(claimant: Pod, partition: string): string[] | undefined {
    if (!(claimant.partitions ?? ["default"]).includes(partition) || !mayUse(lenient, claimant, partition)) return;
    if (victim.borrowed) return [];
    if (theirs.some((name) => strict.ofQueue(name, ({ preemption }) => preemption?.protected))) return;
    const mine = truth.queueOf(claimant);
    if (mine === theirs.at(-1)) return claimant.priority > victim.priority ? [] : undefined;
    const settled = lenient.seated.filter(
      (pod) => pod.waitedUntil < claimant.createdAt && !pod.borrowed && !pod.isLeaving,
    );
    const wanted = lenient.usage(settled, mine, partition, "cpu") + claimant.requests.cpu;
    if (wanted > guarantee(lenient, mine, partition) + 1) return;
    return theirs.filter((name) => !lineage(mine).includes(name));
  }

  /** Whether it could start with all that may be evicted gone, on a node where the victim may have been in its way. */
  function couldStart(pod: Pod) {
    const sharesLimit = lineage(truth.queueOf(pod))[0] === theirs[0] || (pod.isDriver && victim.isDriver);
    const mayRepel = ({ tags, bounds, antiAffinity, object }: Pod) =>
      tags.length + bounds.length + antiAffinity.length > 0 || object.metadata.labels;
    const nodes = sharesLimit || party.some(mayRepel) ? truth.names("Node") : party.map(({ node }) => node!);
    return nodes.some((node) => isAllowed(lenient, { pod, node, others: immovable }));
  }

  /** Whether it fitted in every picture, even with all the other waiting pods seated first on the same node. */
  function hadRoom(claimant: Pod) {
    if (claimant.gang) return false;
    const since = Math.max(known, claimant.createdAt);
    const view = new View(truth, "strict", since);
    const staying = view.seated.filter((pod) => pod !== claimant && !(pod.evicted && pod.node === victim.node));
    const rivals = waiting.filter((pod) => pod !== claimant && pod.waitedUntil >= since);
    return truth.names("Node").some((node) => {
      const isOwn = truth.partitionsOf(node).every((each) => (claimant.partitions ?? ["default"]).includes(each));
      const others = [...staying, ...rivals.map((pod) => ({ ...pod, node }))];
      return isOwn && isAllowed(view, { pod: claimant, node, others });
    });
  }

  const grounds: (() => boolean)[][] = [];
  const holds = (tests: (() => boolean)[]) => tests.every((test) => test());
  for (const claimant of waiting) {
    for (const partition of new Set(partitions)) {
      const queues = conditions(claimant, partition);
      if (!queues || !couldStart(claimant) || hadRoom(claimant)) continue;
      const tests = queues.map((queue) => isOver(queue, partition));
      if (holds(tests)) return () => true;
      grounds.push(tests);
    }
  }
  return () => grounds.some(holds);
}
