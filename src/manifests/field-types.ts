/** The type of a scalar, the words that it may be, a list of one type, or a map's fields, where `*` stands for any. */
export type FieldType = "string" | "number" | "boolean" | "quantity" | Set<string> | [FieldType] | Fields;
export interface Fields {
  readonly [field: string]: FieldType;
}

const oneOf = (...words: string[]): Set<string> => new Set(words);

const LABELS: Fields = { "*": "string" };
const QUANTITIES: Fields = { "*": "quantity" };

const metadata: Fields = {
  name: "string",
  generateName: "string",
  namespace: "string",
  labels: LABELS,
  annotations: LABELS,
  creationTimestamp: "string",
  deletionTimestamp: "string",
  ownerReferences: [{ kind: "string", name: "string", uid: "string", controller: "boolean" }],
};

const requirements: FieldType = [{ key: "string", values: ["string"] }];
const selector: Fields = { matchLabels: LABELS, matchExpressions: requirements };
const nodeTerm: Fields = { matchExpressions: requirements, matchFields: requirements };
const nodeTerms: Fields = { nodeSelectorTerms: [nodeTerm] };
const podTerm: Fields = {
  topologyKey: "string",
  labelSelector: selector,
  matchLabelKeys: ["string"],
  mismatchLabelKeys: ["string"],
  namespaces: ["string"],
  namespaceSelector: selector,
};
const podAffinity: Fields = {
  requiredDuringSchedulingIgnoredDuringExecution: [podTerm],
  preferredDuringSchedulingIgnoredDuringExecution: [{ weight: "number", podAffinityTerm: podTerm }],
};

const taint: Fields = { key: "string", value: "string", effect: oneOf("NoSchedule", "PreferNoSchedule", "NoExecute") };
const tolerations: FieldType = [{ ...taint, operator: oneOf("Equal", "Exists", "Gt", "Lt") }];
const preemptionPolicy = oneOf("PreemptLowerPriority", "Never");
const conditions: FieldType = [{ type: "string", status: "string" }];
const resources: Fields = { requests: QUANTITIES, limits: QUANTITIES };

const container: Fields = {
  name: "string",
  image: "string",
  resources,
  restartPolicy: oneOf("Always", "OnFailure", "Never"),
  ports: [{ containerPort: "number", hostPort: "number", hostIP: "string", protocol: oneOf("TCP", "UDP", "SCTP") }],
};

const storage: Fields = {
  storageClassName: "string",
  volumeMode: oneOf("Filesystem", "Block"),
  accessModes: [oneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")],
};
const claim: Fields = { metadata, spec: { ...storage, volumeName: "string", resources, selector } };
const volumeClaim: Fields = { claimName: "string" };

const pod: Fields = {
  metadata,
  spec: {
    schedulerName: "string",
    schedulingGates: [{ name: "string" }],
    nodeName: "string",
    priority: "number",
    priorityClassName: "string",
    preemptionPolicy,
    terminationGracePeriodSeconds: "number",
    hostNetwork: "boolean",
    serviceAccountName: "string",
    os: { name: oneOf("linux", "windows") },
    containers: [container],
    initContainers: [container],
    resources,
    overhead: QUANTITIES,
    resourceClaims: [{}],
    volumes: [{ name: "string", persistentVolumeClaim: volumeClaim, ephemeral: { volumeClaimTemplate: claim } }],
    nodeSelector: LABELS,
    tolerations,
    topologySpreadConstraints: [{ ...podTerm, maxSkew: "number", minDomains: "number" }],
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: nodeTerms,
        preferredDuringSchedulingIgnoredDuringExecution: [{ weight: "number", preference: nodeTerm }],
      },
      podAffinity,
      podAntiAffinity: podAffinity,
    },
  },
  status: { phase: oneOf("Pending", "Running", "Succeeded", "Failed", "Unknown"), conditions },
};

const workload: Fields = {
  metadata,
  spec: {
    replicas: "number",
    parallelism: "number",
    completions: "number",
    completionMode: oneOf("NonIndexed", "Indexed"),
    suspend: "boolean",
    podManagementPolicy: oneOf("OrderedReady", "Parallel"),
    ordinals: { start: "number" },
    selector,
    template: pod,
    volumeClaimTemplates: [claim],
  },
};

/** The fields that scheduling reads, of the kinds that are not Sennit's. */
export const FIELD_TYPES: ReadonlyMap<string, Fields> = new Map(
  Object.entries<Fields>({
    Pod: pod,
    Deployment: workload,
    ReplicaSet: workload,
    StatefulSet: workload,
    DaemonSet: workload,
    Job: workload,
    CronJob: { metadata, spec: { jobTemplate: workload } },
    Node: {
      metadata,
      spec: { taints: [taint], unschedulable: "boolean" },
      status: {
        allocatable: QUANTITIES,
        capacity: QUANTITIES,
        conditions,
        nodeInfo: { kernelVersion: "string", kubeletVersion: "string" },
      },
    },
    Namespace: { metadata },
    PriorityClass: { metadata, value: "number", globalDefault: "boolean", preemptionPolicy },
    RuntimeClass: { metadata, overhead: { podFixed: QUANTITIES }, scheduling: { nodeSelector: LABELS, tolerations } },
    PodDisruptionBudget: { metadata, spec: { selector } },
    PodGroup: { metadata, spec: { minMember: "number", minResources: QUANTITIES } },
    PersistentVolume: {
      metadata,
      spec: {
        ...storage,
        capacity: QUANTITIES,
        claimRef: { namespace: "string", name: "string" },
        csi: { driver: "string", volumeHandle: "string" },
        nodeAffinity: { required: nodeTerms },
      },
    },
    PersistentVolumeClaim: claim,
    StorageClass: {
      metadata,
      provisioner: "string",
      volumeBindingMode: oneOf("Immediate", "WaitForFirstConsumer"),
      allowedTopologies: [{ matchLabelExpressions: requirements }],
    },
    CSINode: { metadata, spec: { drivers: [{ name: "string", allocatable: { count: "number" } }] } },
    CSIDriver: { metadata, spec: { storageCapacity: "boolean" } },
  }),
);

export const ANY_KIND: Fields = { metadata };

/** Those without which the value would be passed over unnoticed. */
export const REQUIRED_FIELDS: ReadonlyMap<Fields, readonly string[]> = new Map([
  [taint, ["key", "effect"]],
  [volumeClaim, ["claimName"]],
]);
