import { Heap, type HeapItem } from "../model/heap.ts";
import type { Strategy } from "../model/node.ts";
import { amountOf, isExtended } from "../model/resources.ts";
import { penaltyFor } from "../rules/cardinality.ts";
import type { Probe } from "../rules/probe.ts";
import { COLUMN } from "../state/node-measures.ts";
import { MIXED, type NodeTree } from "../state/node-tree.ts";
import type { Node, Topology } from "../state/node.ts";
import type { Partition } from "../state/partition.ts";
import type { State } from "../state/state.ts";

// A node's score is, in order of importance: the preferences that it misses; the replicas of the same workload that are
// on it and in its zone; the devices that the pod would strand there; and its load. The lowest wins.
const PREFERENCE_SCALE = 1e7;
/** Less than the smallest difference that a preference makes, and more than the rest of a score. */
const PREFERENCE_STEP = 5e3;
const REPLICA_ON_NODE = 1;
const REPLICA_IN_ZONE = 0.5;
const STRANDING = 20;

/** After this many more descents a search settles for the best so far, unless a node may meet more preferences. */
const PATIENCE = 16;

interface Branch extends HeapItem {
  readonly index: number;
  readonly bound: number;
}

/** A part of the score that is the same throughout a domain. */
interface DomainScore {
  readonly domains: readonly (string | undefined | typeof MIXED)[];
  scoreIn(domain: string | undefined): number;
}

/** The best node of the partition that can take the probe's pod. If any can, one is found. */
export function bestNode(state: State, probe: Probe, partition: Partition, strategy: Strategy): Node | undefined {
  return partition.nodes.size === 0 ? undefined : new Search(state, probe, partition, strategy).run();
}

/** Branch and bound over the node tree: no node below a branch scores less than the branch's bound. */
class Search {
  private readonly state: State;
  private readonly probe: Probe;
  private readonly tree: NodeTree;
  private readonly shortlist?: readonly Node[];
  /** Not worked out for a shortlist, since a pod that names its host has a filter like no other. */
  private readonly penalties?: readonly number[];
  private readonly domainScores: readonly DomainScore[];
  /** Pairs of a resource's column and the amount requested. */
  private readonly needs: number[] = [];
  private readonly loadColumn: number;
  private readonly cpu: number;
  private readonly memory: number;
  private devices = 0;
  private best?: Node;
  private bestScore = Infinity;

  constructor(state: State, probe: Probe, { tree }: Partition, strategy: Strategy) {
    this.state = state;
    this.probe = probe;
    this.tree = tree;
    const scores = domainScoresOf(probe, strategy);
    state.work += 3 + tree.prepare(scores.map(([topology]) => topology));
    this.shortlist = probe.shortlist();
    if (!this.shortlist) {
      if (!tree.hasPenalties(probe.plan.filter)) state.work += (tree.nodeAt.length * probe.effort) / 2;
      this.penalties = tree.penaltiesOf(probe.plan.filter);
    }
    this.domainScores = scores.map(([topology, scoreIn]) => ({ domains: tree.domainsOf(topology), scoreIn }));
    this.loadColumn = strategy === "Spread" ? COLUMN.load : COLUMN.negatedLoad;

    const { resources } = probe.pod.request;
    this.cpu = amountOf(resources, "cpu");
    this.memory = amountOf(resources, "memory");
    for (const name in resources) {
      const column = tree.resources.indexOf(name);
      // No node has the resource, so ask the first column for more than it can have.
      this.needs.push(COLUMN.firstResource + Math.max(column, 0), column < 0 ? Infinity : resources[name]!);
      if (isExtended(name)) this.devices += resources[name]!;
    }
  }

  run(): Node | undefined {
    if (this.shortlist) {
      for (const node of this.shortlist) {
        const leaf = this.tree.leafFor(node);
        if (leaf === undefined) continue;
        this.consider(node, this.boundOf(leaf) + this.probe.plan.filter.penaltyOf(node) * PREFERENCE_SCALE);
      }
      return this.best;
    }
    const frontier = new Heap<Branch>((a, b) => a.bound - b.bound || a.index - b.index);
    frontier.push({ index: 0, bound: this.boundOf(0), heapIndex: -1 });
    let patience = PATIENCE;
    for (let branch = frontier.pop(); branch; branch = frontier.pop()) {
      const bar = this.bestScore - (patience > 0 ? 1e-9 : PREFERENCE_STEP);
      if (!(branch.bound < bar)) break;
      if (this.best) patience--;
      this.descend(branch, bar, frontier);
    }
    return this.best;
  }

  /** Follows the better child down to a leaf, and leaves the other for later. */
  private descend({ index, bound }: Branch, bar: number, frontier: Heap<Branch>): void {
    const { nodeAt, right } = this.tree;
    while (bound < bar && !nodeAt[index]) {
      const left = index + 1;
      const leftBound = this.boundOf(left);
      const rightBound = this.boundOf(right[index]!);
      const goesLeft = leftBound <= rightBound;
      const otherBound = goesLeft ? rightBound : leftBound;
      if (otherBound < bar) frontier.push({ index: goesLeft ? right[index]! : left, bound: otherBound, heapIndex: -1 });
      index = goesLeft ? left : right[index]!;
      bound = goesLeft ? leftBound : rightBound;
      this.state.work += 0.15 + this.domainScores.length / 20;
    }
    if (bound < bar) this.consider(nodeAt[index]!, bound);
  }

  private consider(node: Node, bound: number): void {
    if (!(bound < this.bestScore)) return;
    this.state.work += this.probe.effort;
    const score = bound + this.probe.mixedPenaltyAt(node) * PREFERENCE_SCALE;
    if (score >= this.bestScore || this.probe.obstacleAt(node)) return;
    this.best = node;
    this.bestScore = score;
  }

  /** Infinity when no node below the branch can pass. At a leaf, the node's own score. */
  private boundOf(branch: number): number {
    const { measures, stride } = this.tree;
    const { needs } = this;
    const row = branch * stride;
    for (let index = 0; index < needs.length; index += 2) {
      if (!(needs[index + 1]! <= -measures[row + needs[index]!]!)) return Infinity;
    }
    let bound = (this.penalties?.[branch] ?? 0) * PREFERENCE_SCALE + measures[row + this.loadColumn]!;
    for (const score of this.domainScores) {
      const domain = score.domains[branch];
      if (domain !== MIXED) bound += score.scoreIn(domain);
    }
    if (measures[row + COLUMN.cpuGap] === -Infinity) return bound;
    const devices = this.devices * -measures[row + COLUMN.negatedDeviceUnit]!;
    const byCpu = stranded(measures[row + COLUMN.cpuGap]!, this.cpu * measures[row + COLUMN.cpuUnit]! - devices);
    const byMemory = stranded(
      measures[row + COLUMN.memoryGap]!,
      this.memory * measures[row + COLUMN.memoryUnit]! - devices,
    );
    return bound + STRANDING * (byCpu + byMemory);
  }
}

/**
 * The fraction of a node's devices that a pod would newly leave without their share of cpu or memory. `gap` is how far
 * the node is from that already, and `widening` how much more of that resource than of the devices the pod takes.
 */
function stranded(gap: number, widening: number): number {
  return Math.max(0, Math.min(gap + widening, widening));
}

function domainScoresOf({ tests, pin, plan }: Probe, strategy: Strategy): [Topology, DomainScore["scoreIn"]][] {
  const scores: [Topology, DomainScore["scoreIn"]][] = tests.map((test) => [
    test.counter.spec.topology,
    (domain) => penaltyFor(test.weight, test.missIn(domain)) * PREFERENCE_SCALE,
  ]);
  if (pin) scores.push([pin.topology, (domain) => (domain === pin.domain ? 0 : Infinity)]);
  if (plan.replicas && strategy === "Spread") {
    const { byNode, byZone } = plan.replicas;
    scores.push([byNode.spec.topology, (domain) => REPLICA_ON_NODE * byNode.placed.of(domain!)]);
    scores.push([byZone.spec.topology, (domain) => REPLICA_IN_ZONE * byZone.placed.of(domain!)]);
  }
  return scores;
}
