// The cluster of a chaos run: what it starts with, and the edits that an admin makes meanwhile.
import type { Manifest } from "../rig/api.ts";
import { namespace, node, pod, sennitObject, times } from "../rig/objects.ts";
import { boundVolume, budget } from "./objects.ts";

export const NODE_CPUS = 8;
const POOLS = ["none", "none", "none", "lend", "lend", "gpu"];
export const TEAMS = times(20, (i) => `team-${i}`);
export const GPU = "nvidia.com/gpu";
export const RACK = "topology.kubernetes.io/rack";
export const ZONE = "topology.kubernetes.io/zone";

const cpus = (cpu: number) => ({ resources: { cpu: Math.floor(cpu) } });
const share = (guaranteed: Manifest, percent: number) => ({
  shares: [{ partition: "default", guaranteed, maximum: { percent } }],
});
const partition = (name: string, exclusive: boolean) =>
  sennitObject("NodePartition", name, { nodeSelector: { matchLabels: { pool: name } }, exclusive });
const hbasePolicy = (most: number) =>
  sennitObject("PlacementPolicy", "apps/hbase", {
    sourceTags: ["hbase"],
    constraints: [{ expression: "antiAffinity(hbase, node)" }, { expression: `count(hbase, rack) <= ${most}` }],
  });

export function createScene(nodeCount: number) {
  const nodes = times(nodeCount, (i) =>
    node(`node-${i}`, {
      cpu: NODE_CPUS,
      resources: { [GPU]: POOLS[i % 6] === "gpu" ? 2 : 0 },
      labels: { pool: POOLS[i % 6], disk: i % 4 ? "hdd" : "ssd", [RACK]: `rack-${i % 5}`, [ZONE]: `zone-${i % 3}` },
      spec: i === 7 || i === 9 ? { taints: [{ key: "dedicated", value: "sql", effect: "NoSchedule" }] } : undefined,
    }),
  );

  /** Its guarantee and maximum are parts of the CPUs that `default` starts with, half of all. */
  function queue(name: string, guaranteed: number, maximum: number, spec: Manifest = {}) {
    const whole = (nodeCount * NODE_CPUS) / 2;
    const shares = [{ partition: "default", guaranteed: cpus(guaranteed * whole), maximum: cpus(maximum * whole) }];
    return sennitObject("Queue", name, { shares, preemption: { delaySeconds: 1 }, ...spec });
  }
  const eng = (maximum: number) => queue("eng", 0.3, maximum, { accessiblePartitions: ["gpu", "lend"] });
  const web = (maximum: number) => queue("eng.web", 0.2, maximum, { accessiblePartitions: ["lend"] });
  const ops = (...namespaces: string[]) =>
    queue("ops", 0.1, 0.2, { accessiblePartitions: ["lend"], acl: { submit: { namespaces } } });
  const batch = queue("batch", 0.1, 0.5);
  const core = (state: string) =>
    queue("core", 0.05, 0.1, { state, preemption: { protected: true }, limits: { maxRunningApplications: 5 } });
  const teams = (percent: number) =>
    queue("teams", 0.05, 0.4, { autoCreate: { idleSeconds: 2, template: share({ weight: 1 }, percent) } });
  const data = (percent: number) =>
    sennitObject("Queue", "data", {
      ...share({ percent: 25 }, percent),
      preemption: { delaySeconds: 1 },
      limits: { maxDriverPercent: 30 },
    });

  /** Each list holds the versions of one object, the first of which starts and ends the run. */
  const editable = [
    [eng(0.7), eng(0.5)],
    [web(0.6), web(0.3)],
    [ops("ops"), ops("ops", "apps")],
    [hbasePolicy(3), hbasePolicy(1), hbasePolicy(2)],
    [partition("lend", false), partition("lend", true)],
    [batch],
    [core("Running"), core("Stopped")],
    [teams(20), teams(10)],
    [data(45), data(30)],
  ];

  const fixed = [
    ...["apps", "ops", "guests", ...TEAMS].map((name) => namespace(name)),
    { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 10 },
    partition("gpu", true),
    sennitObject("NodeAttribute", "ssd", {
      type: "Boolean",
      values: [{ nodeSelector: { matchLabels: { disk: "ssd" } } }],
    }),
    sennitObject("Queue", "root", { mappings: [{ rule: "ns:%namespace:teams.%namespace" }] }),
    queue("eng.ml", 0.05, 0.4),
    sennitObject("Queue", "data.spark", {
      ...share({ weight: 1 }, 50),
      limits: { userMaximumPercent: 40, userMinimumPercent: 30 },
    }),
    sennitObject("Queue", "data.sql", share({ weight: 2 }, 80)),
    ...times(3, (i) => boundVolume(`apps/disk-${i}`, RACK, `rack-${i}`)).flat(),
    ...times(2, (i) =>
      pod(`apps/zk-${i}`, {
        labels: { app: "zk" },
        sennit: { tags: "zk", "assigned-queue": "core", queue: "core" },
        spec: { nodeName: `node-${i}` },
      }),
    ),
    ...times(4, (i) => pod(`ops/agent-${i}`, { cpu: 2, spec: { nodeName: `node-${i + 2}`, schedulerName: "other" } })),
  ];

  /** Neither allows a disruption, but the first is given a few now and then. */
  const budgets = [budget("apps/rationed"), budget("apps/spent")];

  return {
    nodes,
    editable,
    fixed,
    budgets,
    deletable: [batch, hbasePolicy(3)],
    unsteadyNodes: nodes.slice(-nodeCount / 5),
  };
}

export type Scene = ReturnType<typeof createScene>;
