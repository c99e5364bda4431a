import type { Manifest } from "../../rig/api.ts";
import { namespace, node, times } from "../../rig/objects.ts";
import { type Dice, diceOf } from "../../rig/dice.ts";
import { among, bindClaim, claim, csiDriver, csiNode, HOST, RACK, ZONE } from "../objects.ts";
import { storageCapacity, storageClass, volume } from "../objects.ts";
import { NAMESPACES, randomPod, ZONES } from "./random-pods.ts";

export interface Scene {
  objects: Manifest[];
  /** Already on nodes, whether or not their own rules allow it. */
  residents: Manifest[];
  /** Each is judged alone. */
  candidates: Manifest[];
}

export function randomScene(seed: number, candidates: number, minor: number): Scene {
  const dice = diceOf(seed);
  const nodes = dice.some(2, 7, (i) => randomNode(dice, `n${i}`));
  const hosts = nodes.map(({ metadata }) => metadata.name);
  const storage = randomStorage(dice, hosts);
  const around = { hosts, minor, claims: storage.filter(({ kind }) => kind === "PersistentVolumeClaim") };
  const hostsInUse = new Set<string>();
  const residents = dice.some(2, 2 * hosts.length, (i) => {
    const resident = randomPod(dice, `resident-${i}`, around);
    const { spec } = resident;
    spec.nodeName = dice.pick(...hosts);
    spec.volumes = spec.volumes?.filter(({ ephemeral }) => !ephemeral);
    // No kubelet admits two pods with one host port, and kube-scheduler frees the port when either of them goes.
    if (hostsInUse.has(spec.nodeName))
      for (const each of spec.containers.concat(spec.initContainers ?? [])) delete each.ports;
    hostsInUse.add(spec.nodeName);
    return resident;
  });
  const heavy = {
    apiVersion: "node.k8s.io/v1",
    kind: "RuntimeClass",
    metadata: { name: "heavy" },
    handler: "heavy",
    overhead: { podFixed: { cpu: "750m" } },
  };
  const namespaces = NAMESPACES.map((name) => namespace(name, { tier: dice.pick("gold", "iron") }));
  return {
    objects: [...namespaces, heavy, ...nodes, ...storage],
    residents,
    candidates: times(candidates, (i) => randomPod(dice, `candidate-${i}`, around)),
  };
}

function randomNode({ pick, maybe, chance }: Dice, name: string) {
  const unschedulable = chance(0.08);
  const taints = [
    maybe(0.25, () => ({
      key: "team",
      value: pick("x", "y", ""),
      effect: pick("NoSchedule", "NoExecute", "PreferNoSchedule"),
    })),
    // Kubernetes' node controller would add this one.
    unschedulable && { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" },
  ].filter(Boolean);
  const labels: Manifest = {
    [ZONE]: maybe(0.9, () => pick(...ZONES)),
    [RACK]: maybe(0.8, () => pick("r1", "r2", "")),
    cores: maybe(0.7, () => pick("4", "8", "16", "many")),
  };
  return node(name, {
    cpu: pick(4, 8, 8, 16),
    memory: pick("8Gi", "16Gi"),
    pods: pick(3, 110, 110, 110),
    resources: { "example.com/gpu": pick(0, 1, 2), "ephemeral-storage": "10Gi" },
    labels,
    spec: { unschedulable, taints },
  });
}

function randomStorage(dice: Dice, hosts: string[]): Manifest[] {
  const { pick, maybe, some, chance } = dice;
  const size = () => pick("1Gi", "5Gi", "10Gi");
  const reach = () => pick(among(HOST, pick(...hosts)), among(ZONE, pick(...ZONES), pick(...ZONES)), undefined);
  const kind = () => ({
    storageClassName: pick("local", "local", "made", "made", "measured", pick("immediate", "unknown", "")),
    volumeMode: maybe(0.08, () => "Block"),
    accessModes: [pick("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", pick("ReadWriteMany", "ReadWriteOncePod"))],
  });
  const newClaim = (name: string, more: Manifest = {}) =>
    claim(name, {
      ...kind(),
      size: size(),
      ...more,
      metadata: { namespace: pick("red", ...NAMESPACES), ...more.metadata },
    });

  const bound = some(4, 8, (i) => {
    const zones = () => some(1, 2, () => pick(...ZONES)).join("__");
    const labels = maybe(0.3, () => ({ [pick(ZONE, "failure-domain.beta.kubernetes.io/zone")]: zones() }));
    const pair = bindClaim(newClaim(`bound-${i}`), volume(`bound-${i}`, { reach: reach(), metadata: { labels } }));
    return chance(0.05) ? pair.slice(0, 1) : pair;
  });
  const unbound = some(4, 8, (i) =>
    newClaim(`unbound-${i}`, {
      selector: maybe(0.15, () => ({ matchLabels: { speed: "fast" } })),
      volumeName: maybe(0.04, () => "free-0"),
      metadata: { annotations: maybe(0.12, () => ({ "volume.kubernetes.io/selected-node": pick(...hosts) })) },
    }),
  );
  const free = some(3, 9, (i) => {
    const { metadata, spec } = pick(...unbound);
    const claimRef = maybe(0.15, () => ({ namespace: metadata.namespace, name: metadata.name }));
    return volume(`free-${i}`, {
      ...kind(),
      storageClassName: claimRef ? spec.storageClassName : pick("local", "local", "local", "made"),
      size: pick("5Gi", "10Gi"),
      reach: reach(),
      claimRef,
      metadata: { labels: maybe(0.5, () => ({ speed: "fast" })) },
    });
  });
  const allowedTopologies = maybe(0.5, () => some(1, 2, () => ({ key: ZONE, values: [pick(...ZONES)] })))
    ?.filter((each, i, all) => all.findIndex(({ values }) => values[0] === each.values[0]) === i)
    .map((each) => ({ matchLabelExpressions: [each] }));
  const capacities = some(0, 4, (i) =>
    storageCapacity(
      `room-${i}`,
      "measured",
      pick({ [HOST]: pick(...hosts) }, { [ZONE]: pick(...ZONES) }, {}, undefined),
      {
        capacity: maybe(0.9, size),
        maximumVolumeSize: maybe(0.3, size),
      },
    ),
  );
  return [
    storageClass("local"),
    storageClass("made", "disks", { allowedTopologies }),
    storageClass("measured", "pools"),
    storageClass("immediate", "disks", { volumeBindingMode: "Immediate" }),
    csiDriver("pools", chance(0.8)),
    ...hosts.filter(() => chance(0.6)).map((host) => csiNode(host, "disks", pick(0, 1, 1, 2, undefined))),
    ...capacities,
    ...bound.flat(),
    ...unbound,
    ...free,
  ];
}
