import type { Engine } from "../../core/engine.ts";
import { mainResources } from "../../core/explain/figures.ts";
import { labelOf, selects } from "../../core/model/labels.ts";
import { compareText, quote } from "../../core/model/names.ts";
import type { NodeReport } from "../../core/model/report.ts";
import { compareValues, isValueOf } from "../../core/model/values.ts";
import { readSelector } from "../../translate/selectors.ts";
import { loadEngine } from "../load.ts";
import { parseSelector, splitPair } from "../selector.ts";
import { type ListingFlags, named, pairs, printListing, resolve, usedOf } from "./listing.ts";

export interface NodesFlags extends ListingFlags {
  readonly partition?: string;
  readonly attribute?: readonly string[];
  readonly selector?: string;
}

export async function listNodes(references: readonly string[], flags: NodesFlags): Promise<void> {
  const { engine } = await loadEngine(flags);
  const tests = testsOf(engine, flags);
  const nodes = named("node", references, engine.reports.nodes()).filter((node) => tests.every((test) => test(node)));
  await printListing("nodes", nodes, flags, rowsOf);
}

function testsOf(
  engine: Engine,
  { partition, attribute = [], selector }: NodesFlags,
): ((node: NodeReport) => boolean)[] {
  const { state } = engine.scheduler.context;
  const tests = attribute.map((text) => {
    const [reference, wanted] = splitPair(text);
    if (/[<>!]/.test(reference)) throw new Error(`-a takes NAME or NAME=VALUE, not ${quote(text)}.`);
    const { name, type } = state.attributes.get(resolve("attribute", reference, [...state.attributes.keys()]))!;
    if (wanted !== undefined && !isValueOf(type, wanted)) throw new Error(`${quote(wanted)} is not a ${type}.`);
    return ({ attributes }: NodeReport) => {
      const value = labelOf(attributes, name);
      return value !== undefined && (wanted === undefined || compareValues(type, value, wanted) === 0);
    };
  });
  if (partition !== undefined) {
    const name = resolve("partition", partition, [...state.partitions.keys()]);
    tests.push((node) => node.partition === name);
  }
  if (selector !== undefined) {
    const requirements = readSelector(parseSelector(selector))!;
    tests.push(({ name }) => selects(requirements, state.nodes.get(name)!.facts!.labels));
  }
  return tests;
}

function rowsOf(nodes: readonly NodeReport[]): string[][] {
  const resources = [...mainResources(nodes.map(({ allocatable }) => allocatable)), "pods"];
  return [
    ["NAME", "PARTITION", "STATUS", ...resources.map((resource) => resource.toUpperCase()), "ATTRIBUTES"],
    ...nodes.map((node) => [
      node.name,
      node.partition,
      statusOf(node),
      ...resources.map((resource) => usedOf(resource, node.used, node.allocatable)),
      attributesOf(node),
    ]),
  ];
}

/** Kubernetes' own taints say why a node takes no pods. */
export function statusOf({ usable, taints }: NodeReport): string {
  const causes = new Set(taints.flatMap(({ key }) => /^node\.kubernetes\.io\/(.+)/.exec(key)?.[1] ?? []));
  return usable ? "ready" : [...causes].map((cause) => (cause === "unschedulable" ? "cordoned" : cause)).join(",");
}

export function attributesOf({ attributes }: Pick<NodeReport, "attributes">): string {
  return pairs(Object.entries(attributes).sort(([a], [b]) => compareText(a, b)));
}
