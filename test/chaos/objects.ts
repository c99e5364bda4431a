// Kubernetes' own objects and parts of a pod's spec, as far as the checker reads them. Pods are selected by `app`.
import type { Api, Manifest } from "../rig/api.ts";

const term = (app: string, topologyKey: string) => ({ labelSelector: { matchLabels: { app } }, topologyKey });
const required = (kind: string) => (app: string, topologyKey: string) => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: [term(app, topologyKey)] } },
});

export const nearTo = required("podAffinity");
export const awayFrom = required("podAntiAffinity");
export const spreadOver = (app: string, topologyKey: string) => ({
  topologySpreadConstraints: [{ ...term(app, topologyKey), maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }],
});
export const claiming = (claimName: string) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });

/** It replaces the pod's containers, with one that asks for half a CPU. */
export const hostPort = (port: number) => ({
  containers: [
    {
      name: "main",
      image: "pause",
      resources: { requests: { cpu: "500m" } },
      ports: [{ containerPort: 80, hostPort: port }],
    },
  ],
});

/** A claim, and its volume that only the nodes with this label reach. */
export function boundVolume(reference: string, key: string, value: string): Manifest[] {
  const [namespace, name] = reference.split("/");
  const size = { storage: "1Gi" };
  const accessModes = ["ReadWriteMany"];
  const nodeSelectorTerms = [{ matchExpressions: [{ key, operator: "In", values: [value] }] }];
  return [
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name },
      spec: {
        accessModes,
        capacity: size,
        local: { path: "/data" },
        nodeAffinity: { required: { nodeSelectorTerms } },
      },
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { namespace, name, annotations: { "pv.kubernetes.io/bind-completed": "yes" } },
      spec: { accessModes, resources: { requests: size }, volumeName: name },
    },
  ];
}

/** A disruption budget for the pods whose label `budget` is its name. */
export function budget(reference: string): Manifest {
  const [namespace, name] = reference.split("/");
  const spec = { minAvailable: 1, selector: { matchLabels: { budget: name } } };
  return { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { namespace, name }, spec };
}

/** What the disruption controller would write, which does not run here. */
export const budgetStatus = (disruptionsAllowed: number) => ({
  status: { observedGeneration: 1, disruptionsAllowed, disruptedPods: null, desiredHealthy: 1 },
});

export async function createSpentBudget(api: Api, object: Manifest) {
  const { metadata } = await api.create(object);
  await api.patch(object.kind, `${metadata.namespace}/${metadata.name}`, budgetStatus(0), { subresource: "status" });
}
