import { getOrCreate, SetMap } from "../model/collections.ts";
import type { Strategy } from "../model/node.ts";
import type { Limit } from "../model/obstacle.ts";
import { ruleTest } from "../rules/cardinality.ts";
import type { Narrowing } from "../rules/probe.ts";
import type { Counter } from "../state/counter.ts";
import type { Node } from "../state/node.ts";
import type { Partition } from "../state/partition.ts";
import type { Seat } from "../state/pod.ts";
import { Attempt } from "./attempt.ts";
import { Clearing } from "./clearing.ts";
import type { Context } from "./context.ts";
import { minResourcesOf, remainderOf } from "./gang-size.ts";
import { Ranking } from "./ranking.ts";
import type { Victim, VictimRules } from "./victims.ts";
import type { Option, Waiter } from "./waiter.ts";

/** Ranking the nodes is costly, so further kinds of member share one ranking, which is less apt but never unsafe. */
const MAX_RANKED_KINDS = 8;

/** How a draft goes about seating pods. */
export interface Approach {
  /** The options to try for a waiter, in order. */
  readonly optionsOf: (waiter: Waiter) => readonly Option[];
  /** Without them, only free room is used. */
  readonly rules?: ReadonlyMap<string, VictimRules>;
  /** The one node that a waiter may have. */
  readonly nodeOf?: (waiter: Waiter) => Node | undefined;
  readonly strategy?: Strategy;
  /** Kept by the caller, for like pods that follow one another. */
  readonly rankings?: Map<string, Ranking>;
}

/** Seats for a pod or a gang, and who must go first. Nothing has been done about it yet. */
export interface Proposal {
  readonly seats: ReadonlyMap<Waiter, Seat>;
  readonly victims: readonly Victim[];
}

/** A placement in the making, inside a trial. */
export class Draft {
  /** In the order that they were seated. */
  readonly seated: Attempt[] = [];
  /** The first limit that stopped a waiter. */
  limit?: Limit;
  private readonly context: Context;
  private readonly approach: Approach;
  private readonly clearing: Clearing;
  private readonly rankings: Map<string, Ranking>;
  private readonly rankedKinds: string[] = [];
  private readonly deferred = new Set<Counter>();
  private readonly workLimit: number;

  /** Once the state's work passes the limit, it seats nobody more. */
  constructor(context: Context, approach: Approach, workLimit: number) {
    this.workLimit = workLimit;
    this.context = context;
    this.approach = approach;
    this.clearing = new Clearing(context);
    this.rankings = approach.rankings ?? new Map<string, Ranking>();
  }

  /** Seats as many as it can, or else tries for just `needed`. Returns those that it did not seat. */
  seatAll(waiters: readonly Waiter[], narrowing?: Narrowing, needed?: number): Waiter[] {
    for (const counter of narrowing?.deferred ?? []) this.deferred.add(counter);
    const goal = this.seated.length + (needed ?? waiters.length);
    const hopeless = new Set<Waiter>();
    const isOver = (): boolean => this.seated.length >= goal || waiters.length - hopeless.size < (needed ?? 0);
    let rest = [...waiters];
    // One may need the company of another that comes later, so go round until nothing more is gained.
    for (let before = -1; before < this.seated.length && !isOver(); ) {
      before = this.seated.length;
      const failed = new Set<unknown>();
      rest = rest.filter((waiter) => {
        const kind = this.approach.nodeOf || waiter.pod.facts.claims.length > 0 ? waiter : kindOf(waiter);
        if (isOver() || failed.has(kind)) return true;
        if (this.seat(waiter, narrowing)) return false;
        failed.add(kind);
        if (!this.mayGainFromOthers(waiter)) hopeless.add(waiter);
        return true;
      });
    }
    return rest;
  }

  /** Seats them all or none. */
  seatTogether(waiters: readonly Waiter[], narrowing?: Narrowing): boolean {
    const start = this.clearing.checkpoint;
    const count = this.seated.length;
    if (this.seatAll(waiters, narrowing, waiters.length).length === 0) return true;
    this.clearing.rollBack(start);
    this.seated.length = count;
    return false;
  }

  /** Checks what can be judged only of the whole, and spares every victim that the whole does not need. */
  conclude(): Proposal | undefined {
    if (!this.seated.every((attempt) => this.meetsDeferred(attempt)) || !this.clearRemainder()) return undefined;
    const { clearing, seated } = this;
    if (clearing.victims.length > 1 && (seated.length > 1 || this.remainder())) {
      const byNode = new SetMap<Node, Attempt>();
      for (const attempt of seated) byNode.add(attempt.waiter.pod.seat!.node, attempt);
      clearing.reprieve(0, (victim) => this.standsWith(victim, byNode));
    }
    const seats = new Map(seated.map(({ waiter }) => [waiter, waiter.pod.seat!]));
    return { seats, victims: [...clearing.victims] };
  }

  /** Every draft must be discarded, whatever came of it. */
  discard(): void {
    this.clearing.rollBack({ moves: 0, victims: 0 });
  }

  private seat(waiter: Waiter, narrowing: Narrowing | undefined): boolean {
    if (this.context.state.work > this.workLimit) return false;
    const attempts = this.approach
      .optionsOf(waiter)
      .map((option) => new Attempt(this.context, waiter, option, narrowing));
    for (const find of [this.freeNode, this.clearedNode]) {
      for (const attempt of attempts) {
        const node = find(attempt);
        if (!node) continue;
        this.clearing.trial.move(waiter.pod, attempt.seatOn(node));
        this.seated.push(attempt);
        return true;
      }
    }
    return false;
  }

  /** Whether seating other members could open a node for it. */
  private mayGainFromOthers(waiter: Waiter): boolean {
    const readsOthers = ({ plan }: Option): boolean =>
      plan.mixed.length > 0 || plan.counts.some(({ min, minDomains }) => min > 0 || minDomains !== undefined);
    return waiter.pod.facts.claims.length > 0 || this.approach.optionsOf(waiter).some(readsOthers);
  }

  private readonly freeNode = (attempt: Attempt): Node | undefined => {
    const limit = attempt.limit();
    this.limit ??= limit;
    return limit ? undefined : this.fittingNode(attempt);
  };

  private readonly clearedNode = (attempt: Attempt): Node | undefined => {
    const { approach, clearing } = this;
    const rules = this.rulesIn(attempt.partition);
    if (!rules || attempt.option.borrowed) return undefined;
    const isLimited = !!attempt.limit();
    if (isLimited && !clearing.couldClearQuota(attempt, rules)) return undefined;
    let node = approach.nodeOf ? this.givenNode(attempt) : isLimited ? this.fittingNode(attempt) : undefined;
    if (!approach.nodeOf) node ??= this.rankingFor(attempt).cheapestNode(attempt, clearing, rules);
    if (!node || (rules.means === "outwait" && attempt.probe().neighbourObstacleAt(node))) return undefined;
    return clearing.clearNode(attempt, node, rules) && node;
  };

  private rankingFor(attempt: Attempt): Ranking {
    const { rankedKinds } = this;
    const kind = kindOf(attempt.waiter);
    if (rankedKinds.length < MAX_RANKED_KINDS && !rankedKinds.includes(kind)) rankedKinds.push(kind);
    const key = `${rankedKinds.indexOf(kind)} ${attempt.partition.name} ${attempt.probe().pin?.domain}`;
    return getOrCreate(this.rankings, key, () => new Ranking(this.context.state));
  }

  private fittingNode(attempt: Attempt): Node | undefined {
    if (!this.approach.nodeOf) return attempt.search(this.approach.strategy);
    const node = this.givenNode(attempt);
    return node && !attempt.probe().obstacleAt(node) ? node : undefined;
  }

  private givenNode({ waiter, partition }: Attempt): Node | undefined {
    const node = this.approach.nodeOf!(waiter);
    return node?.partition === partition ? node : undefined;
  }

  private rulesIn({ name }: Partition): VictimRules | undefined {
    return this.approach.rules?.get(name);
  }

  private meetsDeferred({ waiter: { pod }, option }: Attempt): boolean {
    return option.plan.counts.every(
      (rule) =>
        rule.weight !== undefined ||
        !this.deferred.has(rule.counter) ||
        ruleTest(this.context.state, rule, pod).missIn(rule.counter.spec.topology.domainOf(pod.seat!.node)) >= 0,
    );
  }

  /** What a starting gang's `minResources` ask for beyond the members seated here. */
  private remainder(): Attempt["demand"] | undefined {
    const [first] = this.seated;
    const minResources = first && minResourcesOf(this.context.state, first.waiter.pod);
    if (!minResources || first.waiter.pod.gang!.running.size > this.seated.length) return undefined;
    return { ...first.demand, driver: false, resources: remainderOf(minResources, first.waiter.pod.gang!.running) };
  }

  private remainderLimit(): Limit | undefined {
    const demand = this.remainder();
    return demand && (this.context.quotas.limitOn(demand) ?? this.context.quotas.roomLimit(demand));
  }

  private clearRemainder(): boolean {
    const limit = this.remainderLimit();
    if (!limit) return true;
    this.limit = limit;
    const demand = this.remainder()!;
    const rules = this.rulesIn(demand.partition);
    return !!rules && !!this.clearing.clearQuota(demand, () => this.remainderLimit(), rules);
  }

  /** Whether every seat still holds with this victim back. Those on its own nodes are the likeliest not to. */
  private standsWith(victim: Victim, byNode: SetMap<Node, Attempt>): boolean {
    const nodes = new Set(Array.from(victim.seats.values(), ({ node }) => node));
    const near = [...nodes].flatMap((node) => [...byNode.of(node)]);
    const holds = (attempt: Attempt): boolean => this.stillHolds(attempt);
    return near.every(holds) && !this.remainderLimit() && this.seated.every(holds);
  }

  private stillHolds(attempt: Attempt): boolean {
    const { trial } = this.clearing;
    const { pod } = attempt.waiter;
    const { node } = pod.seat!;
    const before = trial.checkpoint;
    trial.move(pod, undefined);
    const holds = !attempt.limit() && !attempt.probe().obstacleAt(node);
    trial.rollBack(before);
    return holds;
  }
}

/** The same for pods that every node answers alike, volumes apart. */
function kindOf({ ticket, pod }: Waiter): string {
  return `${ticket!.rulebook.id} ${pod.counters.map(({ id }) => id).join()}`;
}
