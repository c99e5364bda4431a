import { getOrCreate } from "../model/collections.ts";
import { labelOf } from "../model/labels.ts";
import { compareText, ROOT_QUEUE } from "../model/names.ts";
import type { AttributeFacts } from "../model/node.ts";
import type { AttributeReport, NodeReport, PartitionReport } from "../model/report.ts";
import { Tally } from "../model/resources.ts";
import type { Node } from "../state/node.ts";
import type { Partition } from "../state/partition.ts";
import type { State } from "../state/state.ts";
import { type Finding, readyCondition, someOf } from "./conditions.ts";
import { sortedByName } from "./figures.ts";

export function nodeReports(state: State): NodeReport[] {
  return presentNodes(state).map((node) => {
    const used = new Tally(node.used);
    if (node.partition!.unsettled.has(node)) {
      for (const { seat, request } of node.pods) if (seat!.status === "held") used.add(request.resources, -1);
    }
    const { attributes, taints, allocatable } = node.view;
    return {
      name: node.name,
      partition: node.partition!.name,
      attributes,
      taints,
      usable: node.usable,
      allocatable,
      used: used.toResources(),
    };
  });
}

export function partitionReports(state: State): PartitionReport[] {
  const contested = sortedByName(
    [...state.nodes.values()].filter(({ outbid, partition }) => partition && outbid.length > 0),
  );
  return sortedByName(state.partitions.values()).map((partition) => {
    const { name, exclusive, tainted, strategy } = partition.facts;
    const account = state.ledger.get(ROOT_QUEUE)?.accounts.get(name);
    return {
      name,
      exclusive,
      tainted,
      strategy,
      nodes: partition.nodes.size,
      capacity: partition.capacity.toResources(),
      used: account?.used.toResources() ?? {},
      borrowed: account?.borrowed.toResources() ?? {},
      foreignPods: partition.foreignPods,
      conditions: [readyCondition(overlapsOf(partition, contested), "It has every node that it selects")],
    };
  });
}

export function attributeReports(state: State): AttributeReport[] {
  const nodes = state.attributes.size > 0 ? presentNodes(state) : [];
  return sortedByName(state.attributes.values()).map((attribute) => attributeReport(attribute, nodes));
}

function attributeReport({ name, type }: AttributeFacts, nodes: readonly Node[]): AttributeReport {
  const byValue = new Map<string, string[]>();
  for (const node of nodes) {
    const value = labelOf(node.view.attributes, name);
    if (value !== undefined) getOrCreate(byValue, value, () => []).push(node.name);
  }
  const values = Array.from(byValue, ([value, names]) => ({ value, nodes: names }));
  values.sort((a, b) => b.nodes.length - a.nodes.length || compareText(a.value, b.value));
  const unreadable = nodes.filter((node) => node.unreadable.includes(name)).map((node) => node.name);
  const finding: Finding = [
    "InvalidValue",
    `These nodes report a value that is not a ${type}, and so have none: ${someOf(unreadable)}`,
  ];
  return {
    name,
    type,
    values,
    conditions: [readyCondition(unreadable.length > 0 ? [finding] : [], `Every value is a ${type}`)],
  };
}

function overlapsOf({ name }: Partition, contested: readonly Node[]): Finding[] {
  const lost = new Map<string, string[]>();
  for (const node of contested)
    if (node.outbid.includes(name)) getOrCreate(lost, node.partition!.name, () => []).push(node.name);
  const rule = "a name beats a selector, then the older partition wins";
  return Array.from(lost, ([winner, nodes]) => [
    "Overlap",
    `Partition ${winner} has ${someOf(nodes)}, which this one selects too: ${rule}`,
  ]);
}

function presentNodes(state: State): Node[] {
  return sortedByName(state.nodes.values()).filter(({ partition }) => partition);
}
