// A queue's maximum and guarantee: the most that they may have been in a lenient view, and the least in a strict one.
import type { Manifest } from "../../rig/api.ts";
import { amount, isUsable, lineage, parentOf, type Pod, total } from "./reading.ts";
import type { View } from "./view.ts";

export const shareIn = (spec: Manifest, partition: string): Manifest =>
  spec.shares?.find((share) => (share.partition ?? "default") === partition) ?? {};

/** Whether the pod keeps these pods within a limit, in each resource that it asks for. A percentage is not exact. */
export const staysWithin = (pod: Pod, pods: Pod[], limit: (resource: string) => number) =>
  Object.entries(pod.requests).every(([name, asked]) => total(pods, name) + asked <= limit(name) + 1e-6);

function capacity(view: View, partition: string, resource: string) {
  const { truth } = view;
  const foreign = view.seated.filter(({ isOurs }) => !isOurs);
  const on = (name: string, pods: Pod[]) =>
    total(
      pods.filter(({ node }) => node === name),
      resource,
    );
  const adds = (name: string) => (node?: Manifest) => {
    if (!node) return 0;
    if (isUsable(node)) return Math.max(0, amount(node.status.allocatable[resource]) - on(name, foreign));
    return on(
      name,
      view.partners.filter(({ isOurs }) => isOurs),
    );
  };
  return truth
    .names("Node")
    .filter((name) => view.allows(truth.partitionsOf(name), (each) => each === partition))
    .reduce((sum, name) => sum + view.limit(truth.versions("Node", name).map(adds(name))), 0);
}

export function maximum(view: View, queue: string, partition: string, resource: string): number {
  if (queue === "root") return capacity(view, partition, resource);
  const whole = maximum(view, parentOf(queue), partition, resource);
  return view.limit(
    view.truth.specsOf(queue).map((spec) => {
      const { percent = 100, resources } = shareIn(spec, partition).maximum ?? {};
      return Math.min((whole * percent) / 100, resources?.[resource] ? amount(resources[resource]) : Infinity);
    }),
  );
}

export const reaches = (view: View, queue: string, partition: string) =>
  partition === "default" ||
  lineage(queue).every((name, depth) =>
    view.ofQueue(name, ({ accessiblePartitions }) => accessiblePartitions?.includes(partition) ?? depth > 0),
  );

/** In CPU. Amounts and percentages are served first, scaled down if need be, and weights split the rest. */
export function guarantee(view: View, queue: string, partition: string): number {
  if (queue === "root") return capacity(view, partition, "cpu");
  const { truth } = view;
  const parent = parentOf(queue);
  const whole = guarantee(view, parent, partition);
  const claims = (name: string) => {
    const isShut = ({ accessiblePartitions: open }: Manifest) =>
      partition !== "default" && !(open?.includes(partition) ?? parent !== "root");
    const ofSpec = (spec: Manifest) => {
      const { percent = 0, resources, weight = 0 } = shareIn(spec, partition).guaranteed ?? { weight: 1 };
      return { stated: (whole * percent) / 100 + amount(resources?.cpu), weight: weight as number };
    };
    const mayBeAbsent = truth.versions("Queue", name).includes(undefined);
    const specs = truth.specsOf(name);
    const none = mayBeAbsent || specs.some(isShut) ? [{ stated: 0, weight: 0 }] : [];
    return [...specs.filter((spec) => !isShut(spec)).map(ofSpec), ...none];
  };
  const siblings = truth.names("Queue").filter((name) => ![queue, "root"].includes(name) && parentOf(name) === parent);
  const theirs = (part: "stated" | "weight") =>
    siblings.reduce((sum, name) => sum + view.load(claims(name).map((claim) => claim[part])), 0);
  const served = claims(queue).map(({ stated, weight }) => {
    if (weight) return (Math.max(0, whole - theirs("stated")) * weight) / (weight + theirs("weight"));
    return stated && stated * Math.min(1, whole / (stated + theirs("stated")));
  });
  return Math.min(view.limit(served), maximum(view, queue, partition, "cpu"));
}
