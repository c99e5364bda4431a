import type {
  V1Container,
  V1LimitRange,
  V1Node,
  V1Pod,
  V1PodDisruptionBudget,
  V1PodSpec,
  V1PriorityClass,
  V1RuntimeClass,
} from "@kubernetes/client-node";
import type { SetMap } from "../core/model/collections.ts";
import { HOSTNAME_LABEL, selects } from "../core/model/labels.ts";
import { quote } from "../core/model/names.ts";
import type { FieldProblem } from "../manifests/manifest.ts";
import type { Wire } from "../translate/object.ts";
import { readSelector } from "../translate/selectors.ts";
import type { ApiObject, ObjectOf } from "./objects.ts";
import type { VirtualCluster } from "./virtual-cluster.ts";

// What the API server, the kubelet and Kubernetes' controllers add to a manifest before a scheduler sees it.

/** The kinds that bear on a new pod, though the engine does not read them. */
export const ADMISSION_KINDS = [
  { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", plural: "priorityclasses", namespaced: false },
  { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", plural: "runtimeclasses", namespaced: false },
  { apiVersion: "v1", kind: "LimitRange", plural: "limitranges", namespaced: true },
] as const;

type Container = Wire<V1Container>;

const SYSTEM_PRIORITIES = new Map([
  ["system-cluster-critical", { value: 2_000_000_000, preemptionPolicy: undefined }],
  ["system-node-critical", { value: 2_000_001_000, preemptionPolicy: undefined }],
]);
const KUBELET_MAX_PODS = "110";

export class PodAdmission {
  private readonly cluster: VirtualCluster;
  private readonly defaultClass?: ObjectOf<V1PriorityClass>;
  private readonly ranges: SetMap<string | undefined, ObjectOf<V1LimitRange>>;

  constructor(cluster: VirtualCluster) {
    this.cluster = cluster;
    this.defaultClass = cluster.list<V1PriorityClass>("PriorityClass").find(({ globalDefault }) => globalDefault);
    this.ranges = cluster.byNamespace<V1LimitRange>("LimitRange");
  }

  /** A class that the pod names and that does not exist. The API server refuses such a pod. */
  missingClass({ priorityClassName, priority, runtimeClassName }: V1PodSpec): FieldProblem | undefined {
    const missing = (field: string, kind: string, name: string): FieldProblem => ({
      path: ["spec", field],
      message: `there is no ${kind} ${quote(name)}`,
    });
    if (priorityClassName && priority === undefined && !this.priorityClass(priorityClassName))
      return missing("priorityClassName", "PriorityClass", priorityClassName);
    if (runtimeClassName && !this.cluster.get("RuntimeClass", runtimeClassName))
      return missing("runtimeClassName", "RuntimeClass", runtimeClassName);
    return undefined;
  }

  admit(pod: ObjectOf<V1Pod>): ObjectOf<V1Pod> {
    const spec = pod.spec!;
    const { priorityClassName, runtimeClassName, nodeSelector, tolerations = [] } = spec;
    const priority = priorityClassName ? this.priorityClass(priorityClassName) : this.defaultClass;
    const runtime = runtimeClassName ? this.cluster.get<V1RuntimeClass>("RuntimeClass", runtimeClassName) : undefined;
    const withLimits = (container: Container): Container => this.withLimitRanges(container, pod.metadata.namespace);
    return {
      ...pod,
      spec: {
        ...spec,
        priority: spec.priority ?? priority?.value,
        preemptionPolicy: spec.preemptionPolicy ?? priority?.preemptionPolicy,
        containers: spec.containers.map(withLimits),
        initContainers: spec.initContainers?.map(withLimits),
        ...(runtime && {
          overhead: runtime.overhead?.podFixed,
          nodeSelector: { ...runtime.scheduling?.nodeSelector, ...nodeSelector },
          tolerations: [...(tolerations ?? []), ...(runtime.scheduling?.tolerations ?? [])],
        }),
      },
      status: spec.nodeName ? { phase: "Running", ...pod.status } : pod.status,
    } as ObjectOf<V1Pod>;
  }

  private priorityClass(name: string): Pick<V1PriorityClass, "value" | "preemptionPolicy"> | undefined {
    return this.cluster.get<V1PriorityClass>("PriorityClass", name) ?? SYSTEM_PRIORITIES.get(name);
  }

  /** A container's own limit is its request before any default is. */
  private withLimitRanges(container: Container, namespace: string | undefined): Container {
    const items = [...this.ranges.of(namespace)].flatMap(
      ({ spec }) => spec?.limits?.filter(({ type }) => type === "Container") ?? [],
    );
    if (items.length === 0) return container;
    // The client library renames the field `default`, which the wire has.
    const defaults = items.map((item) => ({
      ...item.min,
      ...item.max,
      ...(item as { default?: object }).default,
      ...item.defaultRequest,
    }));
    const { limits, requests } = container.resources ?? {};
    return { ...container, resources: { requests: Object.assign({}, ...defaults.reverse(), limits, requests) } };
  }
}

/** With what every kubelet reports, and a node that is written by hand tends to lack. */
export function asRegistered(node: ObjectOf<V1Node>): ApiObject {
  const { metadata, status } = node;
  return {
    ...node,
    metadata: { ...metadata, labels: { [HOSTNAME_LABEL]: metadata.name, ...metadata.labels } },
    status: { ...status, allocatable: { pods: KUBELET_MAX_PODS, ...(status?.allocatable ?? status?.capacity) } },
  };
}

/** `kubectl create pdb --dry-run=client` writes a status of zeros, which would forbid every eviction. */
export function lacksStatus({ status }: ObjectOf<V1PodDisruptionBudget>): boolean {
  return status?.disruptionsAllowed === undefined || status.expectedPods === 0;
}

/** With the status that the disruption controller would give it among the pods of its namespace. */
export function withBudgetStatus(budget: ObjectOf<V1PodDisruptionBudget>, pods: Iterable<ObjectOf<V1Pod>>): ApiObject {
  const { minAvailable, maxUnavailable, selector } = budget.spec ?? {};
  const labels = readSelector(selector);
  const covered = [...pods].filter(({ metadata }) => labels && selects(labels, metadata.labels ?? {}));
  const healthy = covered.filter(({ metadata, status }) => status?.phase === "Running" && !metadata.deletionTimestamp);
  const count = (amount: number | string): number =>
    typeof amount === "number" ? amount : Math.ceil((covered.length * Number.parseFloat(amount)) / 100);
  const needed = maxUnavailable === undefined ? count(minAvailable ?? 0) : covered.length - count(maxUnavailable);
  const disruptionsAllowed = Math.max(0, healthy.length - Math.max(0, needed));
  return { ...budget, status: { observedGeneration: budget.metadata.generation, disruptionsAllowed } };
}
