import { getOrCreate } from "../core/model/collections.ts";
import type { PartitionReport } from "../core/model/report.ts";
import { isShutOut, type MemberNode, withShutOut } from "../translate/daemon-sets.ts";
import { attributeStatus, partitionStatus, policyStatus, queueStatus } from "../translate/status.ts";
import type { Context } from "./context.ts";
import type { OwnKind, QueueObject } from "./kept.ts";
import { followTemplate } from "./leaves.ts";
import type { Slices } from "./slices.ts";
import type { Describer } from "./statuses.ts";

/** How each kind's status comes from the engine's reports. */
export function createDescribers(context: Context): Record<OwnKind, Describer> {
  const { reports } = context.engine;
  return {
    async partition(slices) {
      const partitions = reports.partitions();
      const shutOut = await findShutOut(context, partitions, slices);
      return ({ name }) => {
        const report = partitions.find((each) => each.name === name);
        if (!report) return undefined;
        const conditions = withShutOut(report.conditions, shutOut.get(name) ?? [], context.taintKey);
        return partitionStatus({ ...report, conditions });
      };
    },
    async attribute() {
      const attributes = new Map(reports.attributes().map((report) => [report.name, attributeStatus(report)]));
      return ({ name }) => attributes.get(name);
    },
    queue: async () => (queue) => {
      followTemplate(context, queue as QueueObject);
      const report = reports.queue(queue.name);
      return report && queueStatus(report);
    },
    policy: async () => (policy) => {
      const report = reports.policy(`${policy.namespace}/${policy.name}`);
      return report && policyStatus(report);
    },
  };
}

/** The DaemonSets that each partition's taint keeps off its nodes. */
async function findShutOut(
  { engine, mirror, taintKey }: Context,
  partitions: readonly PartitionReport[],
  slices: Slices,
): Promise<Map<string, string[]>> {
  const shutOut = new Map<string, string[]>();
  const tainted = partitions.filter((partition) => partition.tainted);
  const daemonSets = mirror.daemonSets();
  if (tainted.length === 0 || daemonSets.length === 0) return shutOut;

  const members = new Map<string, MemberNode[]>();
  for (const { name, partition, taints } of engine.reports.nodes()) {
    const labels = mirror.get("node", name)?.metadata.labels ?? {};
    getOrCreate(members, partition, () => []).push({ name, labels, taints });
  }
  for (const { name } of tainted) {
    const taint = { key: taintKey, value: name, effect: "NoSchedule" };
    for (const daemonSet of daemonSets) {
      if (slices.isOver) await slices.rest();
      if (isShutOut(daemonSet, taint, members.get(name) ?? []))
        getOrCreate(shutOut, name, () => []).push(daemonSet.key);
    }
  }
  return shutOut;
}
