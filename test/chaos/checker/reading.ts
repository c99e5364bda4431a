// The checker's own reading of pods and policies. It knows a part of the language, and throws on a rule beyond that.
import type { Manifest } from "../../rig/api.ts";
import { condition } from "../../rig/objects.ts";

export const PARTITION_KEY = "sennit.dev/partition";
const SCOPE_KEYS = { node: "kubernetes.io/hostname", rack: "topology.kubernetes.io/rack" };

/** A bound on the pods of the namespace that carry `tag` and whose nodes have the same label `key` as this one's. */
export interface Bound {
  tag: string;
  key: string;
  min: number;
  max: number;
  countsItself: boolean;
}

export type Pod = ReturnType<typeof readPod>;

export function amount(quantity: string | number = 0) {
  const [, digits, milli] = /^([\d.]+)(m?)$/.exec(String(quantity)) ?? [];
  if (!digits) throw new Error(`The checker cannot read the quantity ${quantity}.`);
  return Number(digits) * (milli ? 1 : 1000);
}

export const total = (pods: Pod[], resource: string) =>
  pods.reduce((sum, pod) => sum + (pod.requests[resource] ?? 0), 0);

export const hasLabels = (object: Manifest | undefined, labels: Record<string, string> = {}) =>
  Object.entries(labels).every(([key, value]) => object?.metadata.labels?.[key] === value);

export const isReady = (object: Manifest) => condition(object, "Ready")?.status === "True";
export const isUsable = (node: Manifest) => isReady(node) && !node.spec.unschedulable;

function readBound(text: string): Bound {
  const [, word, tag, scope, most] =
    /^(affinity|antiAffinity|count)\(([\w-]+), (node|rack)\)(?: <= (\d+))?$/.exec(text) ?? [];
  if (!word) throw new Error(`The checker cannot read the rule ${text}.`);
  const max = { affinity: Infinity, antiAffinity: 0, count: Number(most) }[word] as number;
  return { tag, key: SCOPE_KEYS[scope], min: word === "affinity" ? 1 : 0, max, countsItself: word === "count" };
}

export function policyBounds(policy: Manifest | undefined, { namespace, tags }: Pod): Bound[] {
  if (policy?.metadata.namespace !== namespace) return [];
  if (!policy.spec.sourceTags.some((tag) => tags.includes(tag))) return [];
  return policy.spec.constraints.map(({ expression }) => readBound(expression));
}

export function readPod(object: Manifest, now: number) {
  const { metadata, spec } = object;
  const key = (name: string): string | undefined => metadata.annotations?.[`sennit.dev/${name}`];
  const terms = key("placement")?.split(" && ") ?? [];
  const isAttribute = (term: string) => /^\w+$/.test(term);
  const requests: Record<string, number> = { pods: amount(1) };
  for (const { resources } of spec.containers) {
    for (const [name, quantity] of Object.entries<string>(resources.requests ?? {}))
      requests[name] = (requests[name] ?? 0) + amount(quantity);
  }
  const required = (kind: string): Manifest[] =>
    spec.affinity?.[kind]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  const ports: Manifest[] = spec.containers.flatMap((container) => container.ports ?? []);
  const volumes: Manifest[] = spec.volumes ?? [];
  const spread: Manifest[] = spec.topologySpreadConstraints ?? [];
  const application = key("app") ?? key("gang") ?? metadata.ownerReferences?.[0].name ?? metadata.name;
  return {
    object,
    name: `${metadata.namespace}/${metadata.name}`,
    namespace: metadata.namespace as string,
    isOurs: spec.schedulerName === "sennit",
    requests,
    priority: (spec.priority ?? 0) as number,
    user: `${metadata.namespace}/${spec.serviceAccountName ?? "default"}`,
    application: `${metadata.namespace}/${application}`,
    isDriver: key("role") === "driver",
    namedQueue: key("queue"),
    partitions: key("partition")?.split(","),
    tags: key("tags")?.split(",") ?? [],
    attributes: terms.filter(isAttribute),
    bounds: terms.filter((term) => !isAttribute(term)).map(readBound),
    affinity: required("podAffinity"),
    antiAffinity: required("podAntiAffinity"),
    spread: spread.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule"),
    hostPorts: ports.flatMap(({ hostPort, protocol }) => (hostPort ? `${hostPort}/${protocol}` : [])),
    claims: volumes.map((volume) => `${metadata.namespace}/${volume.persistentVolumeClaim.claimName}`),
    gang: key("gang") && `${metadata.namespace}/${key("gang")}`,
    gangSize: Number(key("gang-size")),
    node: spec.nodeName as string | undefined,
    borrowed: false,
    wasNominated: false,
    isLeaving: false,
    evicted: false,
    succeeded: false,
    createdAt: now,
    waitedUntil: Infinity,
    readyAt: Infinity,
    leftAt: Infinity,
  };
}

/** A queue and its ancestors. */
export const lineage = (path: string) => path.split(".").map((_, end, parts) => parts.slice(0, end + 1).join("."));
export const parentOf = (path: string) => lineage(path).at(-2) ?? "root";
