import type { Engine } from "../../core/engine.ts";
import { someOf } from "../../core/explain/conditions.ts";
import { counted, troublesOf } from "../../core/explain/figures.ts";
import { SetMap } from "../../core/model/collections.ts";
import { labelOf } from "../../core/model/labels.ts";
import { quote } from "../../core/model/names.ts";
import type { Condition, NodeReport } from "../../core/model/report.ts";
import { reliancesOf } from "./reliances.ts";

/** Notes how things stand. Call the result once the engine has digested an edit, to learn what that did. */
export function watchConsequences(engine: Engine): () => string[] {
  const before = new Map(engine.reports.nodes().map((node) => [node.name, node]));
  const reliances = reliancesOf(engine);
  const troubles = new Set(troublesIn(engine));

  return () => {
    const nodesByChange = new SetMap<string, string>();
    const podsByLoss = new SetMap<string, string>();
    let recharged = 0;
    for (const node of engine.reports.nodes()) {
      const old = before.get(node.name)!;
      const changes = changesTo(old, node);
      if (changes.length === 0) continue;
      for (const change of changes) nodesByChange.add(change, node.name);
      for (const { pod, rule } of reliances.lostOn(node.name)) podsByLoss.add(rule, `${pod} on ${node.name}`);
      if (old.partition !== node.partition) recharged += chargedPodsOn(engine, node.name);
    }
    return [
      ...Array.from(
        nodesByChange,
        ([change, nodes]) => `${change} on ${counted(nodes.size, "node")}: ${someOf([...nodes])}`,
      ),
      ...(nodesByChange.size === 0 ? ["No node changes."] : []),
      ...(recharged > 0 ? [`The new partition is charged for ${counted(recharged, "running pod")}.`] : []),
      ...[...podsByLoss].flatMap(([rule, pods]) => [
        `warning: this affects the rule ${rule} of ${counted(pods.size, "running pod")}:`,
        ...[...pods].sort().map((pod) => `  ${pod}`),
      ]),
      ...troublesIn(engine).flatMap((trouble) => (troubles.has(trouble) ? [] : `warning: ${trouble}`)),
    ];
  };
}

function changesTo(old: NodeReport, node: NodeReport): string[] {
  const changes = old.partition === node.partition ? [] : [`Partition ${old.partition} becomes ${node.partition}`];
  for (const name in { ...old.attributes, ...node.attributes }) {
    const [from, to] = [old, node].map(({ attributes }) => {
      const value = labelOf(attributes, name);
      return value === undefined ? "unset" : quote(value);
    });
    if (from !== to) changes.push(`Attribute ${name} goes from ${from} to ${to}`);
  }
  return changes;
}

function chargedPodsOn(engine: Engine, node: string): number {
  return [...engine.scheduler.context.state.nodes.get(node)!.pods].filter(({ seat }) => seat?.charge).length;
}

function troublesIn({ reports }: Engine): string[] {
  const of = (object: string, conditions: readonly Condition[]): string[] =>
    troublesOf(conditions).map(({ message }) => `${object}: ${message}`);
  return [
    ...reports.partitions().flatMap(({ name, conditions }) => of(`partition ${name}`, conditions)),
    ...reports.attributes().flatMap(({ name, conditions }) => of(`attribute ${name}`, conditions)),
    ...reports.queuePaths().flatMap((path) => of(`queue ${path}`, reports.queue(path)?.conditions ?? [])),
    ...reports.policyKeys().flatMap((key) => of(`policy ${key}`, reports.policy(key)!.conditions)),
  ];
}
