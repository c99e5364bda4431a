// What one node decides alone: its room, its ports, and whether the pod and its volumes may be there.
import type { Manifest } from "../../../rig/api.ts";
import { amount, hasLabels, isUsable, PARTITION_KEY, total } from "../reading.ts";
import type { Placement, View } from "../view.ts";

const ofNode = (view: View, name: string, test: (node: Manifest) => unknown) =>
  view.allows(view.truth.versions("Node", name), (node) => node && test(node));

export function hasRoom(view: View, { pod, node, others }: Placement) {
  const together = [pod, ...others.filter((other) => other.node === node)];
  return ofNode(view, node, ({ status }) =>
    Object.keys(pod.requests).every((name) => total(together, name) <= amount(status.allocatable[name])),
  );
}

export const hasFreePorts = (_: View, { pod, node, others }: Placement) =>
  !others.some((other) => other.node === node && other.hostPorts.some((port) => pod.hostPorts.includes(port)));

export function suitsNode(view: View, { pod, node }: Placement) {
  return ofNode(view, node, (version) => {
    const isSet = (attribute?: Manifest) =>
      attribute && hasLabels(version, attribute.spec.values[0].nodeSelector.matchLabels);
    return (
      isUsable(version) &&
      hasLabels(version, pod.object.spec.nodeSelector) &&
      pod.attributes.every((name) => view.allows(view.truth.versions("NodeAttribute", name), isSet))
    );
  });
}

/** Sennit's pods need no toleration of its own taint. */
export function toleratesTaints(view: View, { pod, node }: Placement) {
  const isTolerated = (taint: Manifest) =>
    pod.object.spec.tolerations?.some(
      ({ key = taint.key, effect = taint.effect, operator, value }) =>
        key === taint.key && effect === taint.effect && (operator === "Exists" || value === taint.value),
    );
  return ofNode(view, node, ({ spec: { taints = [] } }) =>
    taints.every((taint) => taint.effect === "PreferNoSchedule" || taint.key === PARTITION_KEY || isTolerated(taint)),
  );
}

/** Each claim is bound, to a volume whose node affinity holds. That is taken to use `In` alone. */
export function reachesVolumes(view: View, { pod, node }: Placement) {
  const { truth } = view;
  const isReached = (volume?: Manifest) =>
    ofNode(view, node, ({ metadata }) =>
      volume?.spec.nodeAffinity.required.nodeSelectorTerms.some(({ matchExpressions }) =>
        matchExpressions.every(({ key, values }) => values.includes(metadata.labels[key])),
      ),
    );
  return pod.claims.every((name) =>
    view.allows(truth.versions("PersistentVolumeClaim", name), (claim) =>
      view.allows(truth.versions("PersistentVolume", claim?.spec.volumeName), isReached),
    ),
  );
}
