import { HOSTNAME_LABEL } from "../model/labels.ts";
import type { NodeFacts } from "../model/node.ts";
import { amountOf } from "../model/resources.ts";
import { resourceObstacle } from "../rules/fit.ts";
import type { Probe } from "../rules/probe.ts";
import type { Rejection } from "../rules/survey.ts";
import { totalRequests } from "../schedule/gang-size.ts";
import type { Victim } from "../schedule/victims.ts";
import type { Node } from "../state/node.ts";
import type { Partition } from "../state/partition.ts";
import type { Pod } from "../state/pod.ts";
import { isNodeAgent } from "../state/seating.ts";
import { someOf } from "./conditions.ts";
import { sortedByName } from "./figures.ts";
import { type Remedy, type Revision, scaled } from "./remedy.ts";

// Ways to find room that leave the pod and the rules alone. Nodes are taken by name, since trials reorder the state's sets
// and the same question should get the same advice.

const KUBERNETES_TAINT = "node.kubernetes.io/";

export function isKubernetesTaint(key: string): boolean {
  return key.startsWith(KUBERNETES_TAINT);
}

/** For nodes that are cordoned, not ready or under pressure. */
export function restoreNode({ pod }: Probe, { nodes }: Rejection): Remedy[] {
  const node = sortedByName(nodes).find((each) => !resourceObstacle(pod.request.resources, each));
  if (!node) return [];
  const troubles = node.view.taints.filter(({ key }) => isKubernetesTaint(key)).map(({ key }) => key.split("/")[1]);
  const text = troubles.every((trouble) => trouble === "unschedulable")
    ? `uncordon node ${node.name}`
    : `bring node ${node.name} back into service (it is marked ${[...new Set(troubles)].join(", ")})`;
  const revise = (facts: NodeFacts | undefined): NodeFacts | undefined =>
    facts && { ...facts, taints: facts.taints.filter(({ key }) => !isKubernetesTaint(key)) };
  const step = { kind: "restoreNode", node: node.name, text } as const;
  return [{ slot: text, cost: 2, step, revisions: [{ kind: "node", key: node.name, revise }] }];
}

/** Copies of a node that would suit the pod if it ran only its DaemonSet and static pods, as a new one soon does. */
export function addNodes({ pod, plan }: Probe, partition: Partition, most: number): Remedy[] {
  const { resources } = pod.request;
  const isLargeEnough = (node: Node): boolean => {
    const taken = totalRequests(agentsOn(node));
    return Object.keys(resources).every(
      (name) => resources[name]! + taken.of(name) <= amountOf(node.view.allocatable, name),
    );
  };
  const model = sortedByName(partition.nodes).find((node) => !plan.filter.obstacleAt(node) && isLargeEnough(node));
  if (!model) return [];
  const at = (count: number): Remedy => ({
    slot: "more nodes",
    cost: 6,
    step: {
      kind: "addNodes",
      like: model.name,
      count,
      text: `add ${count === 1 ? "a node" : `${count} nodes`} like ${model.name} to partition ${partition.name}`,
    },
    revisions: copiesOf(model, count),
  });
  return [scaled(0, most, at)];
}

function copiesOf(model: Node, count: number): Revision[] {
  const [facts, partition, agents] = [model.facts!, model.partition!.facts, agentsOn(model)];
  // No real node has a space in its name.
  const names = Array.from({ length: count }, (_, index) => `a new node${count === 1 ? "" : ` (${index + 1})`}`);
  const copies = names.flatMap((name): Revision[] => [
    {
      kind: "node",
      key: name,
      revise: () => ({ ...facts, name, labels: { ...facts.labels, [HOSTNAME_LABEL]: name } }),
    },
    ...agents.map(({ facts: agent }): Revision => {
      const uid = `${agent.uid} on ${name}`;
      return { kind: "pod", key: uid, revise: () => ({ ...agent, uid, node: name }) };
    }),
  ]);
  if (!partition.nodeNames.includes(model.name)) return copies;
  const nodeNames = [...partition.nodeNames, ...names];
  return [{ kind: "partition", key: partition.name, revise: () => ({ ...partition, nodeNames }) }, ...copies];
}

function agentsOn({ pods }: Node): Pod[] {
  return [...pods].filter(isNodeAgent);
}

/** For a rule or a port: the node where the fewest pods are in the way. A DaemonSet's pod never finishes. */
export function awaitNeighbours(probe: Probe, { obstacle, nodes }: Rejection): Remedy[] {
  let fewest: Pod[] | undefined;
  for (const node of sortedByName(nodes)) {
    const inTheWay = [...node.pods].filter((other) => probe.isEasedBy(obstacle, other, node));
    if (inTheWay.some(isNodeAgent)) continue;
    if (inTheWay.length > 0 && inTheWay.length < (fewest?.length ?? Infinity)) fewest = inTheWay;
    if (fewest?.length === 1) break;
  }
  return awaitPods(fewest ?? []);
}

export function awaitPods(pods: readonly Pod[]): Remedy[] {
  if (pods.length === 0 || pods.some(({ seat }) => seat?.status === "held")) return [];
  const names = pods.map(nameOf).sort();
  const text = `wait for ${someOf(names)} to finish`;
  const cost = 3 + Math.min(pods.length, 10) / 2;
  return [{ slot: text, cost, step: { kind: "awaitPods", pods: names, text }, finishing: pods }];
}

export function podsOf(victims: readonly Victim[]): Pod[] {
  return victims.flatMap(({ seats }) => [...seats.keys()]);
}

export function nameOf({ facts }: Pod): string {
  return `${facts.namespace}/${facts.name}`;
}
