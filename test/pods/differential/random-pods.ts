import type { Manifest } from "../../rig/api.ts";
import { pod } from "../../rig/objects.ts";
import type { Dice } from "../../rig/dice.ts";
import { among, HOST, preferred, RACK, required, ZONE } from "../objects.ts";

export const NAMESPACES = ["red", "green", "blue"];
export const ZONES = ["a", "b", "c"];
const APPS = ["web", "db", "cache"];

/** What a pod may refer to, and the minor version of Kubernetes that will judge it. */
export interface Surroundings {
  hosts: string[];
  claims: Manifest[];
  minor: number;
}

/** A pod with a few of the native rules. Each is rare enough that about half of the pods fit somewhere. */
export function randomPod(dice: Dice, name: string, around: Surroundings): Manifest {
  const { pick, maybe, some } = dice;
  const namespace = pick("red", "red", ...NAMESPACES);
  const labels = { app: pick(...APPS), rev: maybe(0.7, () => pick("1", "2")) };
  const spec = {
    schedulerName: "default-scheduler",
    ...containers(dice, around),
    nodeSelector: maybe(0.1, () => pick<object>({ [ZONE]: pick(...ZONES) }, { [HOST]: pick(...around.hosts) })),
    tolerations: maybe(0.5, () => some(1, 2, () => toleration(dice))),
    affinity: {
      nodeAffinity: maybe(0.25, () => ({
        ...required({ nodeSelectorTerms: some(1, 2, () => nodeTerm(dice, around)) }),
        ...maybe(0.3, () => preferred([{ weight: 10, preference: { matchExpressions: [among(ZONE, "a")] } }])),
      })),
      podAffinity: maybe(0.25, () => podTerms(dice)),
      podAntiAffinity: maybe(0.25, () => podTerms(dice)),
    },
    topologySpreadConstraints: maybe(0.35, () =>
      dice
        .shuffled([HOST, ZONE, RACK])
        .slice(pick(1, 2, 2))
        .map((key) => spreadRule(dice, key)),
    ),
    volumes: maybe(0.4, () => volumes(dice, namespace, around)),
  };
  return pod(`${namespace}/${name}`, { labels: labels as Record<string, string>, spec });
}

function containers({ pick, maybe, some, chance }: Dice, { minor }: Surroundings) {
  const container = (name: string, hostPort: number, hasPorts = true) => ({
    name,
    image: "pause",
    resources: {
      requests: { cpu: pick("0", "0.1", "500m", "1", "1500m"), memory: maybe(0.4, () => pick("1.1Gi", "500M", "3e9")) },
      limits: maybe(0.08, () => pick<object>({ "example.com/gpu": 1 }, { "ephemeral-storage": "6Gi" })),
    },
    ports: maybe(hasPorts ? 0.2 : 0, () => [
      { containerPort: 80, hostPort, protocol: pick("TCP", "TCP", "UDP"), hostIP: pick("", "10.0.0.1", "10.0.0.2") },
    ]),
  });
  const hasPodLevel = minor >= 34 && chance(0.08);
  return {
    containers: some(1, 2, (i) => container(`c${i}`, 8000 + i)),
    initContainers: maybe(hasPodLevel ? 0 : 0.25, () =>
      some(1, 3, (i) => {
        const isSidecar = chance(0.5);
        // Sennit always counts a sidecar's ports, which older schedulers overlook.
        const init = container(`i${i}`, 8001 + i, !isSidecar || minor >= 34);
        return { ...init, restartPolicy: isSidecar ? "Always" : undefined };
      }),
    ),
    resources: hasPodLevel ? { requests: { cpu: pick("3", "4") } } : undefined,
    runtimeClassName: maybe(0.08, () => "heavy"),
  };
}

function toleration({ pick }: Dice) {
  const effect = pick(undefined, "NoSchedule", "NoExecute");
  return pick<object>(
    { operator: "Exists", effect },
    { key: pick("team", "node.kubernetes.io/unschedulable"), operator: "Exists", effect },
    { key: "team", value: pick("x", "y", ""), effect },
  );
}

function nodeTerm({ pick, some, maybe }: Dice, { hosts }: Surroundings) {
  const test = () =>
    pick<object>(
      { key: ZONE, operator: pick("In", "NotIn"), values: some(1, 2, () => pick(...ZONES)) },
      { key: pick(RACK, "cores"), operator: pick("Exists", "DoesNotExist") },
      { key: "cores", operator: pick("Gt", "Lt"), values: [pick("4", "8", "08", "many")] },
    );
  return {
    matchExpressions: maybe(0.85, () => some(1, 2, test)),
    matchFields: maybe(0.2, () => [{ key: "metadata.name", operator: pick("In", "NotIn"), values: [pick(...hosts)] }]),
  };
}

function podSelector({ pick, some }: Dice) {
  const byApp = { matchLabels: { app: pick(...APPS) } };
  const listed = { key: "app", operator: pick("In", "NotIn"), values: some(1, 2, () => pick(...APPS)) };
  const present = { key: pick("app", "none"), operator: pick("Exists", "DoesNotExist") };
  const rare = pick<object | undefined>({}, undefined, { matchExpressions: [present] });
  return pick<object | undefined>(byApp, byApp, { matchExpressions: [listed] }, rare);
}

function podTerms(dice: Dice) {
  const { pick, maybe, some } = dice;
  const term = () => {
    const labelSelector = podSelector(dice);
    return {
      labelSelector,
      topologyKey: pick(HOST, ZONE, RACK),
      namespaces: maybe(0.25, () => some(1, 2, () => pick(...NAMESPACES))),
      namespaceSelector: maybe(0.3, () => pick<object>({}, { matchLabels: { tier: pick("gold", "iron") } })),
      ...maybe(labelSelector ? 0.25 : 0, () => ({ [pick("matchLabelKeys", "mismatchLabelKeys")]: ["rev"] })),
    };
  };
  return {
    ...maybe(0.85, () => required(some(1, pick(1, 2), term))),
    ...maybe(0.3, () => preferred([{ weight: 50, podAffinityTerm: term() }])),
  };
}

function spreadRule(dice: Dice, topologyKey: string) {
  const { pick, maybe, chance } = dice;
  const labelSelector = podSelector(dice);
  const isHard = chance(0.85);
  return {
    topologyKey,
    labelSelector,
    maxSkew: pick(1, 1, 1, 2),
    whenUnsatisfiable: isHard ? "DoNotSchedule" : "ScheduleAnyway",
    minDomains: maybe(isHard ? 0.3 : 0, () => pick(2, 3, 5)),
    nodeAffinityPolicy: pick(undefined, "Honor", "Ignore"),
    nodeTaintsPolicy: pick(undefined, "Honor", "Ignore"),
    matchLabelKeys: maybe(labelSelector ? 0.2 : 0, () => ["rev"]),
  };
}

/** No claim twice: kube-scheduler would look for two volumes for it. */
function volumes(dice: Dice, namespace: string, around: Surroundings) {
  const sources: Manifest[] = dice.some(1, 2, () => volumeSource(dice, namespace, around));
  const distinct = new Map(sources.map((source, i) => [source.persistentVolumeClaim?.claimName ?? i, source]));
  return Array.from(distinct.values(), (source, i) => ({ name: `v${i}`, ...source }));
}

function volumeSource({ pick, chance }: Dice, namespace: string, { claims }: Surroundings) {
  const own = claims.filter(({ metadata }) => metadata.namespace === namespace);
  if (own.length > 0 && chance(0.75)) {
    return { persistentVolumeClaim: { claimName: chance(0.97) ? pick(...own).metadata.name : "missing" } };
  }
  const readOnly = chance(0.5);
  const { storageClassName, accessModes, resources } = pick(...claims).spec;
  return pick<object>(
    { ephemeral: { volumeClaimTemplate: { spec: { storageClassName, accessModes, resources } } } },
    { gcePersistentDisk: { pdName: "shared", readOnly } },
    { iscsi: { targetPortal: "10.0.0.9", iqn: "iqn.2001-04.com.example:shared", lun: 0, readOnly } },
    { awsElasticBlockStore: { volumeID: "vol-1", readOnly } },
  );
}
