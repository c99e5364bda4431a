// A queue's maximum, and its limits on users, drivers and applications.
import { lineage, parentOf, type Pod } from "../reading.ts";
import { maximum, shareIn, staysWithin } from "../shares.ts";
import { NOWHERE } from "../truth.ts";
import type { Placement, View } from "../view.ts";

const inPartition = (view: View, node: string, test: (partition: string) => boolean) =>
  view.allows(view.truth.partitionsOf(node), (partition) => partition !== NOWHERE && test(partition));

/** The nearest statement of a limit on the queue's path, or else `unset`. */
function inherited(view: View, queue: string, setting: string, unset: number): number {
  const above = queue === "root" ? unset : inherited(view, parentOf(queue), setting, unset);
  return view.limit(view.truth.specsOf(queue).map(({ limits }) => limits?.[setting] ?? above));
}

/** A loan counts against the maximum stated for the lender and that for `default`. */
export function isWithinMaximum(view: View, { pod, node, others }: Placement) {
  const hasRoomIn = (partition: string) => (queue: string) =>
    view.ofQueue(queue, (spec) => !shareIn(spec, partition).maximum) ||
    staysWithin(pod, view.charged(others, queue, partition), (name) => maximum(view, queue, partition, name));
  const path = lineage(view.truth.queueOf(pod));
  return inPartition(view, node, (own) =>
    [...new Set([own, pod.partitions ? own : "default"])].every((partition) => path.every(hasRoomIn(partition))),
  );
}

/** Whether the pod and its like in a queue keep to a percentage of its maximum. The first of them always fits. */
function keepsToPercent(view: View, { pod, node, others }: Placement, queue: string, percent: number) {
  return inPartition(view, node, (partition) => {
    const like = view.charged(others, queue, partition);
    const limit = (name: string) => (maximum(view, queue, partition, name) * percent) / 100;
    return like.length === 0 || staysWithin(pod, like, limit);
  });
}

export function isWithinUserLimit(view: View, { pod, node, others }: Placement) {
  const leaf = view.truth.queueOf(pod);
  const isRival = (other: Pod) => other.user !== pod.user && view.truth.queueOf(other) === leaf;
  // The history does not show which users a scheduler took to be waiting. So 1/N excuses a wait, and condemns no bind.
  const mayBeHeld =
    !view.isLenient && inherited(view, leaf, "userMinimumPercent", 100) < 100 && view.waiting().some(isRival);
  const percent = mayBeHeld ? 0 : inherited(view, leaf, "userMaximumPercent", Infinity);
  if (percent === Infinity) return true;
  return keepsToPercent(view, { pod, node, others: others.filter(({ user }) => user === pod.user) }, leaf, percent);
}

export function isWithinDriverLimit(view: View, { pod, node, others }: Placement) {
  if (!pod.isDriver) return true;
  const leaf = view.truth.queueOf(pod);
  const drivers = others.filter(({ isDriver }) => isDriver);
  // An ancestor that states no limit allows what the leaf does, and may let the leaf's first driver past that.
  const mayPass = view.isLenient && !drivers.some((driver) => view.truth.queueOf(driver) === leaf);
  const unset = mayPass ? Infinity : Math.max(50, inherited(view, leaf, "maxDriverPercent", 50));
  return ["root", ...lineage(leaf)].every((queue) =>
    keepsToPercent(view, { pod, node, others: drivers }, queue, inherited(view, queue, "maxDriverPercent", unset)),
  );
}

/** The slot that an evicted application keeps is beyond the checker. */
export function hasApplicationSlot(view: View, { pod, others }: Placement) {
  const isSibling = (other: Pod) => other !== pod && other.application === pod.application && view.countsFor(other);
  const running = (queue: string) => {
    const pods = others.filter((other) => other.isOurs && lineage(view.truth.queueOf(other)).includes(queue));
    return new Set(pods.filter((other) => view.countsAgainst(other)).map(({ application }) => application)).size;
  };
  const admits = (queue: string) =>
    view.ofQueue(queue, ({ state, limits }) => {
      const most = state === "Stopped" ? 0 : limits?.maxRunningApplications;
      return most === undefined || running(queue) < most;
    });
  return lineage(view.truth.queueOf(pod)).every(admits) || view.partners.some(isSibling);
}
