import type { V1Pod } from "@kubernetes/client-node";
import { someOf } from "../core/explain/conditions.ts";
import { quote } from "../core/model/names.ts";
import { nearest } from "../core/model/nearest.ts";
import type { ObjectOf } from "../sim/objects.ts";
import { awaitsNode } from "../sim/simulate.ts";
import { workloadsOf } from "../sim/workloads.ts";
import { namespacedName } from "../translate/object.ts";

type Pod = ObjectOf<V1Pod>;

/** As kubectl lets people spell them. */
const WORKLOAD_WORDS = Object.entries({
  Deployment: /^(deploy|deployments?)(\.apps)?$/i,
  ReplicaSet: /^(rs|replicasets?)(\.apps)?$/i,
  StatefulSet: /^(sts|statefulsets?)(\.apps)?$/i,
  Job: /^jobs?(\.batch)?$/i,
});
const POD_WORD = /^(po|pods?)$/i;

export interface PodReference {
  readonly name: string;
  /** What stands before the name: a namespace, or a kind of workload. A namespace may be called `jobs`. */
  readonly prefix?: string;
}

/** `NAME`, `NAMESPACE/NAME`, `KIND/NAME` or `KIND NAME`. */
export function readPodReference(words: readonly string[]): PodReference {
  const parts = words.flatMap((word) => word.split("/"));
  const [name, prefix, ...more] = parts.slice(parts.length > 1 && POD_WORD.test(parts[0]!) ? 1 : 0).reverse();
  const areSeveral = words.length > 1 && !POD_WORD.test(words[0]!) && !kindOf(words[0]);
  if (more.length > 0 || areSeveral) throw new Error("Name one pod or workload. Each file needs a -f of its own.");
  return { name: name!, prefix };
}

/** Of a workload's pods, one that waits. Where no namespace is `given`, a name that only one has will do. */
export function findPod(pods: readonly Pod[], reference: PodReference, given: string | undefined, usual: string): Pod {
  const { name, prefix } = reference;
  const exact = pods.find(({ metadata }) => metadata.name === name && metadata.namespace === prefix);
  if (exact) return exact;
  const kind = kindOf(prefix);
  const stated = kind ? given : (prefix ?? given);
  const namespace = stated ?? usual;
  const isHere = ({ metadata }: Pod): boolean => metadata.namespace === namespace;
  const workloadNames = (pod: Pod): string[] =>
    workloadsOf(pod).flatMap((workload) => (!kind || workload.kind === kind ? workload.name : []));

  const namesakes = pods.filter(({ metadata }) => !kind && metadata.name === name);
  const members = pods.filter((pod) => workloadNames(pod).includes(name));
  for (const found of [namesakes, members]) {
    const isUnambiguous = stated === undefined && new Set(found.map(({ metadata }) => metadata.namespace)).size === 1;
    const meant = isUnambiguous ? found : found.filter(isHere);
    if (meant.length > 0) return meant.find(awaitsNode) ?? meant[0]!;
  }

  const elsewhere = [...namesakes, ...members].map(({ metadata }) => namespacedName(metadata));
  const neighbours = pods
    .filter(isHere)
    .flatMap((pod) => [...(kind ? [] : [pod.metadata.name]), ...workloadNames(pod)]);
  const guess = elsewhere.length > 0 ? someOf(elsewhere, " or ") : nearest(name, [...new Set(neighbours)]);
  const what = `${kind ? `pod of ${kind}` : "pod"} ${quote(name)}`;
  throw new Error(`There is no ${what} in namespace ${namespace}.${guess ? ` Did you mean ${guess}?` : ""}`);
}

export function kindOf(word = ""): string | undefined {
  return WORKLOAD_WORDS.find(([, spelling]) => spelling.test(word))?.[0];
}
