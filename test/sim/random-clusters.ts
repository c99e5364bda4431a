import fc from "fast-check";
import type { Manifest } from "../rig/api.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { queue } from "./scenes.ts";

const GPU = "nvidia.com/gpu";
const RACK = "topology.kubernetes.io/rack";

/** One of the values, one time in `odds`. */
const sometimes = <T>(odds: number, ...values: T[]) =>
  fc.oneof(
    { arbitrary: fc.constant(undefined), weight: odds - 1 },
    { arbitrary: fc.constantFrom(...values), weight: 1 },
  );

const nodes = fc
  .array(
    fc.record({
      cpu: fc.constantFrom(2, 4, 8),
      hasGpus: fc.constantFrom(false, false, true),
      java: fc.constantFrom("8", "11", "17"),
      disk: fc.constantFrom("ssd", "hdd"),
      spec: sometimes<Manifest>(
        3,
        { unschedulable: true },
        { taints: [{ key: "team", value: "x", effect: "NoSchedule" }] },
      ),
    }),
    { minLength: 2, maxLength: 7 },
  )
  .map((all) =>
    all.map(({ cpu, hasGpus, java, disk, spec }, index) =>
      node(`n${index}`, {
        cpu,
        spec,
        resources: { [GPU]: hasGpus ? 2 : 0 },
        labels: { [RACK]: `r${index % 2}`, jdk: java, disk, ...(hasGpus && { gpu: "yes" }) },
      }),
    ),
  );

const queueSpec = fc
  .record({
    accessiblePartitions: sometimes(2, ["gpu"]),
    maximum: sometimes<Manifest>(3, { percent: 20 }, { percent: 50 }, { resources: { cpu: 3 } }),
    limits: sometimes<Manifest>(4, { maxRunningApplications: 1 }, { userMaximumPercent: 20 }, { maxDriverPercent: 10 }),
    acl: sometimes(8, { submit: { namespaces: ["elsewhere"] } }),
    state: sometimes(12, "Stopped"),
  })
  .map(({ maximum, ...spec }) => ({ ...spec, shares: maximum && [{ partition: "default", maximum }] }));

const configuration = fc
  .record({
    exclusive: fc.boolean(),
    specs: fc.tuple(queueSpec, queueSpec, queueSpec),
    constraints: sometimes<Manifest[]>(
      2,
      [{ type: "AntiAffinity", scope: "node", targetTags: ["db", "web"] }],
      [{ type: "Cardinality", scope: "rack", targetTags: ["db"], max: 1 }, { expression: "java >= 11" }],
    ),
  })
  .map(({ exclusive, specs, constraints }) => [
    sennitObject("NodePartition", "gpu", { nodeSelector: { matchLabels: { gpu: "yes" } }, exclusive }),
    sennitObject("NodeAttribute", "java", { type: "Version", from: { label: "jdk" } }),
    ...["eng", "eng.ml", "ops"].map((name, index) => queue(name, specs[index])),
    ...(constraints ? [sennitObject("PlacementPolicy", "default/db", { sourceTags: ["db"], constraints })] : []),
  ]);

const labelSelector = { matchLabels: { app: "shop" } };
const apart = [{ labelSelector, topologyKey: RACK }];
const onSsd = [{ matchExpressions: [{ key: "disk", operator: "In", values: ["ssd"] }] }];

/** Like pods: one, or a gang. */
export const podGroup = fc.record({
  gang: sometimes(4, 2, 3, 4),
  cpu: fc.constantFrom("500m", 1, 2, 3, 6, 9),
  gpus: sometimes(8, 1, 3),
  owned: fc.boolean(),
  hostPort: sometimes(5, 80),
  sennit: fc.record({
    queue: fc.constantFrom("eng.ml", "eng.ml", "eng.ml", "ops", "ops", "ops", undefined, "eng"),
    partition: sometimes(5, "gpu", "gpu", "gpus"),
    tags: sometimes(2, "db", "web"),
    role: sometimes(6, "driver"),
    placement: sometimes(
      2,
      "java >= 17",
      "antiAffinity(db, rack)",
      "affinity(web, node) && java < 17",
      "count(web, rack) <= 1",
      "count(db, rack) <= 3",
    ),
  }),
  spec: sometimes<Manifest>(
    3,
    { nodeSelector: { disk: "nvme" } },
    { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: onSsd } } } },
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } },
    { topologySpreadConstraints: [{ ...apart[0], maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }] },
  ),
});

type Group = typeof podGroup extends fc.Arbitrary<infer Value> ? Value : never;

export function podsOf(name: string, { gang, cpu, gpus, owned, hostPort, sennit, spec }: Group): Manifest[] {
  const keys = JSON.parse(JSON.stringify({ ...sennit, ...(gang && { gang: name, "gang-size": String(gang) }) }));
  return times(gang ?? 1, (index) => {
    const options = { cpu, resources: { [GPU]: gpus ?? 0 }, labels: { app: "shop" }, owner: owned ? name : undefined };
    const member = pod(`${name}-${index}`, { ...options, sennit: keys, spec });
    if (hostPort) member.spec.containers[0].ports = [{ containerPort: hostPort, hostPort }];
    return member;
  });
}

/** Small and crowded, with every kind of obstacle. The pods are in the order of their names. */
export const randomCluster = fc.record({
  setting: fc.tuple(nodes, configuration).map((parts) => JSON.parse(JSON.stringify(parts.flat())) as Manifest[]),
  pods: fc
    .array(podGroup, { minLength: 8, maxLength: 20 })
    .map((groups) => groups.flatMap((group, index) => podsOf(`p${10 + index}`, group))),
});

const TEAMS = ["eng", "ops", "web"];
/** Past a simulation's day, so that the order in which victims leave plays no part. */
const terminationGracePeriodSeconds = 200_000;

/** Full nodes, held mostly by one team, and waiting pods of every team. The pods are in the order of their names. */
export const contestedCluster = fc
  .record({
    nodes: fc.array(
      fc.record({
        cpus: fc.constantFrom([4], [2, 2], [1, 3], [1, 1, 2], [1, 1, 1, 1]),
        team: fc.constantFrom("eng", "eng", "eng", "ops"),
      }),
      { minLength: 4, maxLength: 6 },
    ),
    claims: fc.array(
      fc.record({
        cpu: fc.integer({ min: 1, max: 3 }),
        team: fc.constantFrom(...TEAMS, "web"),
        gang: sometimes(4, 2),
        placement: sometimes(3, "antiAffinity(db, node)", "count(db, rack) <= 2"),
      }),
      { minLength: 5, maxLength: 10 },
    ),
  })
  .map(({ nodes, claims }) => {
    const member = (name: string, cpu: number, sennit: Manifest, nodeName?: string) =>
      pod(name, { cpu, sennit, owner: name, spec: { nodeName, terminationGracePeriodSeconds } });
    const waiting = claims.flatMap(({ cpu, team, gang, placement }, index) => {
      const together = gang && { gang: `g${index}`, "gang-size": String(gang) };
      const keys = { queue: team, tags: "db", ...(placement && { placement }), ...together };
      return times(gang ?? 1, (each) => member(`new${index}-${each}`, cpu, keys));
    });
    const running = nodes.flatMap(({ cpus, team }, index) =>
      cpus.map((cpu, each) => member(`old${index}-${each}`, cpu, { queue: team }, `n${index}`)),
    );
    return {
      setting: [
        ...nodes.map((_, index) => node(`n${index}`, { labels: { [RACK]: `r${index % 2}` } })),
        ...TEAMS.map((name) => queue(name, { preemption: { delaySeconds: 0 } })),
      ],
      pods: [...waiting, ...running],
    };
  });
