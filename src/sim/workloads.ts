import type { V1Job, V1PersistentVolumeClaim, V1Pod, V1PodTemplateSpec, V1StatefulSet } from "@kubernetes/client-node";
import { Counts } from "../core/model/collections.ts";
import type { FieldPath } from "../core/model/field-path.ts";
import type { Labels } from "../core/model/labels.ts";
import { controllerOf, type Metadata, type Wire } from "../translate/object.ts";
import { type ApiObject, idOf, type ObjectOf } from "./objects.ts";

// The pods that Kubernetes' own controllers would make.

const TEMPLATE = ["spec", "template"];

export const WORKLOAD_KINDS = [
  ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"].map((kind) => ({
    apiVersion: "apps/v1",
    kind,
    namespaced: true,
  })),
  ...["Job", "CronJob"].map((kind) => ({ apiVersion: "batch/v1", kind, namespaced: true })),
];

/** Stands for the hash of a template. */
const REVISION = "simulated";

/** Where an object of a known kind describes a pod, if it does. */
export function templatePathOf({ kind }: ApiObject): FieldPath | undefined {
  if (kind === "Pod") return [];
  if (kind === "CronJob") return ["spec", "jobTemplate", ...TEMPLATE];
  return WORKLOAD_KINDS.some((each) => each.kind === kind) ? TEMPLATE : undefined;
}

export function fieldAt<Value>(object: unknown, path: FieldPath): Value | undefined {
  return path.reduce((part, key) => (part as Record<string, unknown> | undefined)?.[key], object) as Value | undefined;
}

/** How many pods the workload keeps at once. A CronJob's are those of one run. */
export function replicasOf(workload: ApiObject): number {
  if (workload.kind === "Pod") return 1;
  if (!workload.kind.endsWith("Job")) return fieldAt<number>(workload, ["spec", "replicas"]) ?? 1;
  const { spec, status } = fieldAt<V1Job>(workload, templatePathOf(workload)!.slice(0, -2)) ?? {};
  const hasEnded = status?.conditions?.some((each) => /^(Complete|Failed)$/.test(each.type) && each.status === "True");
  if (spec?.suspend || hasEnded) return 0;
  return Math.min(spec?.parallelism ?? 1, (spec?.completions ?? Infinity) - (status?.succeeded ?? 0));
}

/** Whether each pod is created only once the one before it runs. */
export function startsInOrder(workload: ApiObject): boolean {
  return workload.kind === "StatefulSet" && fieldAt(workload, ["spec", "podManagementPolicy"]) !== "Parallel";
}

export function firstOrdinalOf(workload: ApiObject): number {
  return fieldAt<number>(workload, ["spec", "ordinals", "start"]) ?? 0;
}

export function replica(workload: ApiObject, name: string, index: number): ObjectOf<V1Pod> {
  const { metadata, spec } = fieldAt<Wire<V1PodTemplateSpec>>(workload, templatePathOf(workload)!) ?? {};
  const { kind, apiVersion, metadata: of } = workload;
  const owner =
    kind === "Deployment" ? { kind: "ReplicaSet", name: `${of.name}-${REVISION}` } : { kind, name: of.name };
  const templates = claimTemplatesOf(workload);
  const volumes = [
    ...templates.map((claim) => ({
      name: claim.metadata.name,
      persistentVolumeClaim: { claimName: claimName(claim, name) },
    })),
    ...(spec?.volumes ?? []).filter((volume) => !templates.some((claim) => claim.metadata.name === volume.name)),
  ];
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name,
      namespace: of.namespace,
      labels: { ...metadata?.labels, ...controllerLabels(workload, name, index) },
      annotations: metadata?.annotations,
      ownerReferences: [{ apiVersion, ...owner, uid: of.uid ?? idOf(workload), controller: true }],
    },
    spec: { ...spec, volumes },
  } as ObjectOf<V1Pod>;
}

function controllerLabels(workload: ApiObject, pod: string, index: number): Labels {
  const { name } = workload.metadata;
  switch (workload.kind) {
    case "Deployment":
      return { "pod-template-hash": REVISION };
    case "StatefulSet":
      return {
        "controller-revision-hash": `${name}-${REVISION}`,
        "statefulset.kubernetes.io/pod-name": pod,
        "apps.kubernetes.io/pod-index": String(index),
      };
    case "Job": {
      const isIndexed = fieldAt(workload, ["spec", "completionMode"]) === "Indexed";
      return {
        "job-name": name,
        "batch.kubernetes.io/job-name": name,
        "batch.kubernetes.io/controller-uid": workload.metadata.uid ?? name,
        ...(isIndexed && { "batch.kubernetes.io/job-completion-index": String(index) }),
      };
    }
    default:
      return {};
  }
}

/** The claims that are made for the pod: from a StatefulSet's templates, and for its own ephemeral volumes. */
export function claimsFor(workload: ApiObject, { metadata: pod, spec }: ObjectOf<V1Pod>): ApiObject[] {
  const claim = (metadata: Metadata, claimSpec: unknown): ApiObject => ({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { ...metadata, namespace: pod.namespace },
    spec: claimSpec,
  });
  const uid = pod.uid ?? `${pod.namespace}/${pod.name}`;
  const ownerReferences = [{ apiVersion: "v1", kind: "Pod", name: pod.name, uid, controller: true }];
  return [
    ...claimTemplatesOf(workload).map((each) =>
      claim({ ...each.metadata, name: claimName(each, pod.name) }, each.spec),
    ),
    ...(spec?.volumes ?? []).flatMap(({ name, ephemeral }) =>
      ephemeral ? claim({ name: `${pod.name}-${name}`, ownerReferences }, ephemeral.volumeClaimTemplate?.spec) : [],
    ),
  ];
}

function claimTemplatesOf(workload: ApiObject): ObjectOf<V1PersistentVolumeClaim>[] {
  const templates = workload.kind === "StatefulSet" && (workload as ObjectOf<V1StatefulSet>).spec?.volumeClaimTemplates;
  return (templates || []) as ObjectOf<V1PersistentVolumeClaim>[];
}

function claimName({ metadata }: ApiObject, pod: string): string {
  return `${metadata.name}-${pod}`;
}

/** The pod's controlling owner and, if that is a Deployment's ReplicaSet, the Deployment. */
export function workloadsOf({ metadata }: ApiObject): { readonly kind: string; readonly name: string }[] {
  const owner = controllerOf(metadata);
  if (!owner) return [];
  const suffix = `-${metadata.labels?.["pod-template-hash"]}`;
  const isOfDeployment = owner.kind === "ReplicaSet" && owner.name.endsWith(suffix);
  return isOfDeployment ? [owner, { kind: "Deployment", name: owner.name.slice(0, -suffix.length) }] : [owner];
}

/** How many pods each workload has now, by its `idOf`. */
export function countReplicas(pods: readonly ObjectOf<V1Pod>[]): Counts<string> {
  const counts = new Counts<string>();
  for (const pod of pods) {
    const { metadata, status } = pod;
    if (metadata.deletionTimestamp || status?.phase === "Succeeded" || status?.phase === "Failed") continue;
    for (const { kind, name } of workloadsOf(pod))
      counts.add(idOf({ kind, metadata: { namespace: metadata.namespace, name } }), 1);
  }
  return counts;
}
