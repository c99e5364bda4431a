import { Heap } from "../model/heap.ts";
import type { Node } from "../state/node.ts";
import type { State } from "../state/state.ts";
import type { Attempt } from "./attempt.ts";
import type { Clearing } from "./clearing.ts";
import { type Candidate, compareCosts, type Cost, costOf } from "./cost.ts";
import { estimate, mayComeFree, roughEstimate } from "./estimate.ts";
import { TIER, type VictimRules } from "./victims.ts";

/** Estimates are lower bounds, so the cheapest node is usually the first that is proven. */
const MAX_PROOFS = 8;

/**
 * A partition's nodes by what room on each would cost one kind of pod. The next pod of that kind can use it again:
 * each estimate is checked when it comes up, and every choice is proven, so an old ranking is never unsafe.
 */
export class Ranking {
  private readonly state: State;
  private heap?: Heap<Candidate>;

  constructor(state: State) {
    this.state = state;
  }

  /** The node where room is proven cheapest. The clearing is left as it was. */
  cheapestNode(attempt: Attempt, clearing: Clearing, rules: VictimRules): Node | undefined {
    const { unsettled, nodes } = attempt.partition;
    // Room that needs no eviction comes and goes quickly, so it is always looked for afresh.
    rules.update(clearing.spent);
    const emptying = [...unsettled.keys()].filter((node) => mayComeFree(attempt.demand.resources, rules, node));
    const free = this.rank(attempt, clearing, rules, emptying, TIER.free);
    this.state.work += unsettled.size / 10;
    const choose = (heap: Heap<Candidate>): Choice | undefined => this.choose(heap, attempt, clearing, rules);
    const first = choose(free);
    if (first?.cost.tier === TIER.free || rules.means === "leaving" || rules.means === "displace") return first?.node;
    const again = this.heap && choose(this.heap);
    if (again) return again.node;
    this.heap = this.rank(attempt, clearing, rules, nodes, Infinity);
    return choose(this.heap)?.node;
  }

  private rank(
    attempt: Attempt,
    clearing: Clearing,
    rules: VictimRules,
    nodes: Iterable<Node>,
    maxTier: number,
  ): Heap<Candidate> {
    const heap = new Heap<Candidate>(compareCosts);
    const probe = attempt.probe();
    rules.update(clearing.spent);
    for (const node of nodes) {
      const candidate = roughEstimate(probe, rules, node);
      if (candidate && candidate.tier <= maxTier) heap.push(candidate);
      this.state.work += probe.effort + node.pods.size / 10;
    }
    return heap;
  }

  private choose(heap: Heap<Candidate>, attempt: Attempt, clearing: Clearing, rules: VictimRules): Choice | undefined {
    const start = clearing.checkpoint;
    const probe = attempt.probe();
    const proven: Candidate[] = [];
    let best: Choice | undefined;
    rules.update(clearing.spent);
    while (heap.first && proven.length < MAX_PROOFS && (!best || compareCosts(heap.first, best.cost) < 0)) {
      const { node } = heap.pop()!;
      const candidate = node.partition === attempt.partition ? estimate(probe, rules, node) : undefined;
      this.state.work += 1;
      if (!candidate) continue;
      if (heap.first && compareCosts(candidate, heap.first) > 0) {
        heap.push(candidate);
        continue;
      }
      const victims = clearing.clearNode(attempt, node, rules);
      clearing.rollBack(start);
      rules.update(clearing.spent);
      if (!victims) continue;
      proven.push(candidate);
      const cost = costOf(victims);
      if (!best || compareCosts(cost, best.cost) < 0) best = { node, cost };
    }
    for (const candidate of proven) heap.push(candidate);
    return best;
  }
}

interface Choice {
  readonly node: Node;
  readonly cost: Cost;
}
