import { type Bound, type Pod, policyBounds } from "../reading.ts";
import type { Placement, View } from "../view.ts";

/** The newcomer's own bounds on tags, and the upper bounds of the placed pods that count it. */
export function keepsBounds(view: View, { pod, node, others }: Placement) {
  const { truth } = view;
  const newcomer = { ...pod, node };
  const placed = [
    newcomer,
    ...others.filter((other) => other.namespace === pod.namespace && view.countsAgainst(other)),
  ];
  const isCounted = (other: Pod, owner: Pod, { tag, key, countsItself }: Bound) =>
    other.tags.includes(tag) &&
    other.namespace === owner.namespace &&
    (countsItself || other.object !== owner.object) &&
    truth.domainOf(other.node!, key) === truth.domainOf(owner.node!, key);
  const holds = (owner: Pod) => (bound: Bound) => {
    const count = (pods: Pod[]) => pods.filter((other) => isCounted(other, owner, bound)).length;
    if (owner === newcomer) return count(placed) <= bound.max && count(view.partners) >= bound.min;
    return !isCounted(newcomer, owner, bound) || count(placed) <= bound.max;
  };
  const policies = truth.names("PlacementPolicy").map((name) => truth.versions("PlacementPolicy", name));
  return placed.every(
    (owner) =>
      owner.bounds.every(holds(owner)) &&
      policies.every((versions) => view.allows(versions, (policy) => policyBounds(policy, owner).every(holds(owner)))),
  );
}
