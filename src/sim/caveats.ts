import type { V1Pod } from "@kubernetes/client-node";
import { API_VERSION } from "../api/keys.ts";
import { someOf } from "../core/explain/conditions.ts";
import { troublesOf } from "../core/explain/figures.ts";
import type { Reports } from "../core/explain/reports.ts";
import type { Condition } from "../core/model/report.ts";
import type { InputProblem } from "../manifests/manifest.ts";
import { namespacedName } from "../translate/object.ts";
import { locate } from "./locate.ts";
import { type ApiObject, isStored, type ObjectOf } from "./objects.ts";
import { problemAt, type Scenario } from "./scenario.ts";
import { awaitsNode } from "./simulate.ts";

interface Trouble {
  readonly condition: Condition;
  readonly problem: InputProblem;
}

/** What a reader of a simulation's result should know before relying on it. */
export function caveatsOf(scenario: Scenario): (string | InputProblem)[] {
  const { cluster, origins, volumes, entries } = scenario;
  const caveats: (string | InputProblem)[] = conditionTroubles(scenario).map(({ problem }) => problem);
  for (const entry of entries.filter(({ object }) => object.kind === "PlacementPolicy")) {
    const { violatingPods } = cluster.engine.reports.policy(namespacedName(entry.object.metadata))!;
    if (violatingPods.length > 0)
      caveats.push(problemAt(entry, [], `placed pods break it, and would stay: ${someOf(violatingPods)}`));
  }
  const written = [...origins.keys()]
    .map((id) => cluster.objects.get(id) as ObjectOf<V1Pod>)
    .filter((pod) => pod && !isStored(pod));
  const adrift = written
    .filter(({ spec }) => spec?.nodeName && !cluster.get("Node", spec.nodeName))
    .map(({ metadata, spec }) => `${namespacedName(metadata)} on ${spec!.nodeName}`);
  if (adrift.length > 0) caveats.push(`A pod on a node that does not exist counts nowhere: ${someOf(adrift)}`);
  const foreign = written
    .filter((pod) => !cluster.setup.schedulerNames.includes(pod.spec?.schedulerName ?? ""))
    .filter(awaitsNode)
    .map(({ metadata }) => namespacedName(metadata));
  if (foreign.length > 0)
    caveats.push(
      `Only pods with schedulerName ${cluster.setup.schedulerNames[0]} are placed, which leaves out ${someOf(foreign)}`,
    );
  for (const name of volumes.assumedClasses) {
    const which = name ? `StorageClass ${name}` : "default StorageClass";
    caveats.push(`The files have no ${which}, so it is taken to provision volumes that every node can reach`);
  }
  if (cluster.engine.scheduler.context.state.nodes.size === 0)
    caveats.push("There are no nodes. Add some to the files, or give a snapshot or --cluster");
  return caveats;
}

/** The conditions that the controller would put on the manifests of Sennit's kinds. The engine must be prepared. */
export function conditionTroubles({ cluster, entries }: Scenario): Trouble[] {
  const conditionsOf = conditionReader(cluster.engine.reports);
  return entries
    .filter(({ object }) => object.apiVersion === API_VERSION)
    .flatMap((entry) =>
      troublesOf(conditionsOf(entry.object) ?? []).map((condition) => {
        const field =
          condition.reason === "ParentMissing" ? ["metadata", "name"] : locate(entry.object, condition.message);
        return { condition, problem: problemAt(entry, field ?? ["spec"], condition.message) };
      }),
    );
}

function conditionReader(reports: Reports): (object: ApiObject) => readonly Condition[] | undefined {
  const byName = (
    list: readonly { name: string; conditions: readonly Condition[] }[],
  ): Map<string, readonly Condition[]> => new Map(list.map(({ name, conditions }) => [name, conditions]));
  const [partitions, attributes] = [byName(reports.partitions()), byName(reports.attributes())];
  return ({ kind, metadata }) => {
    if (kind === "Queue") return reports.queue(metadata.name)?.conditions;
    if (kind === "PlacementPolicy") return reports.policy(namespacedName(metadata))?.conditions;
    return (kind === "NodePartition" ? partitions : attributes).get(metadata.name);
  };
}
