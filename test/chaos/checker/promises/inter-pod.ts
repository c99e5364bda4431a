// Kubernetes' own required rules between pods, within one namespace and with selectors of `matchLabels`.
import type { Manifest } from "../../../rig/api.ts";
import { hasLabels, type Pod } from "../reading.ts";
import type { Placement, View } from "../view.ts";

const selects = (owner: Pod, { labelSelector }: Manifest, pod: Pod) =>
  pod.namespace === owner.namespace && hasLabels(pod.object, labelSelector.matchLabels);

function isBeside({ truth }: View, node: string, other: Pod, { topologyKey }: Manifest) {
  const domain = truth.domainOf(node, topologyKey);
  return domain !== undefined && domain === truth.domainOf(other.node!, topologyKey);
}

/** It holds both ways: a placed pod's terms repel a newcomer that has none. */
export function keepsAntiAffinity(view: View, { pod, node, others }: Placement) {
  const clashes = (other: Pod) =>
    [
      ...pod.antiAffinity.filter((term) => selects(pod, term, other)),
      ...other.antiAffinity.filter((term) => selects(other, term, pod)),
    ].some((term) => isBeside(view, node, other, term));
  return !others.some((other) => clashes(other) && view.countsAgainst(other));
}

/** The first pod of a group that is drawn to itself may start anywhere. */
export function keepsAffinity(view: View, { pod, node, others }: Placement) {
  if (pod.affinity.length === 0) return true;
  const isPartner = (other: Pod) => pod.affinity.every((term) => selects(pod, term, other));
  const partners = view.partners.filter((other) => other !== pod && isPartner(other) && view.countsFor(other));
  const isFirst = !others.some((other) => isPartner(other) && view.countsAgainst(other));
  return (
    (isFirst && isPartner(pod)) ||
    pod.affinity.every((term) => partners.some((other) => isBeside(view, node, other, term)))
  );
}

/** Only the nodes of the pod's partitions that pass its selector make domains. Terminating pods do not count. */
export function keepsSpread(view: View, { pod, node, others }: Placement) {
  const { truth } = view;
  const isEligible = (name: string, over: View["allows"]) =>
    over(truth.partitionsOf(name), (each) => (pod.partitions ?? ["default"]).includes(each)) &&
    over(truth.versions("Node", name), (each) => hasLabels(each, pod.object.spec.nodeSelector));

  return pod.spread.every((term) => {
    const domainOf = (name: string) => truth.domainOf(name, term.topologyKey);
    const isPeer = (other: Pod) => other !== pod && selects(pod, term, other);
    const count = (pods: Pod[], domain: string | undefined, over: View["allows"]) =>
      pods.filter((other) => isPeer(other) && domainOf(other.node!) === domain && isEligible(other.node!, over)).length;
    const staying = others.filter(({ isLeaving }) => !(isLeaving && view.isLenient));
    const least = count(staying, domainOf(node), view.counts) + Number(selects(pod, term, pod)) - term.maxSkew;
    const domains = new Set(
      truth
        .names("Node")
        .filter((name) => isEligible(name, view.counts))
        .map(domainOf),
    );
    const missing = [...domains]
      .filter((domain) => domain !== undefined && domain !== domainOf(node))
      .reduce((sum, domain) => sum + Math.max(0, least - count(view.partners, domain, view.allows)), 0);
    // Binds are not stored in the order that they were decided, so a peer that has no node may have been given one.
    const onTheWay = view.isLenient ? view.waiting().filter((other) => isPeer(other) && !other.node).length : 0;
    return domainOf(node) !== undefined && missing <= onTheWay;
  });
}
