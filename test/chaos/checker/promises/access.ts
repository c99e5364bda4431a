// Who may use a partition, and who may enter a queue.
import { lineage, type Pod } from "../reading.ts";
import { reaches } from "../shares.ts";
import { NOWHERE } from "../truth.ts";
import type { Placement, View } from "../view.ts";

export function mayUse(view: View, pod: Pod, partition: string): boolean {
  if (partition === NOWHERE || pod.partitions?.includes(partition) === false) return false;
  const queue = view.truth.queueOf(pod);
  if (partition === "default" || pod.partitions) return reaches(view, queue, partition);
  const lends = view.allows(view.truth.versions("NodePartition", partition), (each) => each?.spec.exclusive === false);
  const isUnprotected = lineage(queue).every((name) => view.ofQueue(name, ({ preemption }) => !preemption?.protected));
  const wouldBeHurt = pod.gang || pod.isDriver || pod.claims.length > 0 || !pod.object.metadata.ownerReferences;
  return lends && isUnprotected && !wouldBeHurt;
}

export const mayUsePartition = (view: View, { pod, node }: Placement) =>
  view.allows(view.truth.partitionsOf(node), (partition) => mayUse(view, pod, partition));

export function maySubmit(view: View, { pod }: Placement) {
  const { truth } = view;
  const queue = truth.queueOf(pod);
  const path = lineage(queue);
  const isSent = queue === truth.mappedQueue(pod);
  const exists = isSent || view.allows(truth.versions("Queue", queue), Boolean);
  const isOpen = path.every((name) => view.ofQueue(name, ({ acl }) => !acl?.submit));
  const isListed = path.some((name) =>
    view.ofQueue(name, ({ acl }) => acl?.submit?.namespaces.includes(pod.namespace)),
  );
  return exists && (isListed || (isOpen && (isSent || !truth.isAutoCreated(queue))));
}
