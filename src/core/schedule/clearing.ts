import { Counts } from "../model/collections.ts";
import { DEFAULT_PARTITION, isWithin } from "../model/names.ts";
import type { AmountLimit, Limit } from "../model/obstacle.ts";
import { amountOf } from "../model/resources.ts";
import type { Demand } from "../queues/quotas.ts";
import { freeOn } from "../rules/fit.ts";
import type { Budget } from "../state/budgets.ts";
import type { Node } from "../state/node.ts";
import { type Pod, startOf } from "../state/pod.ts";
import { Trial } from "../state/trial.ts";
import type { Attempt } from "./attempt.ts";
import type { Context } from "./context.ts";
import { compareCosts, costOf } from "./cost.ts";
import { lackingOn } from "./estimate.ts";
import { TIER, type Victim, type VictimRules } from "./victims.ts";

/**
 * A queue is left above its maximum when that is lowered or nodes go. Past this many times a claimant's request, the
 * claimant waits: one pod is not worth evicting the whole excess.
 */
const MAX_OVERDRAFT = 16;

export interface Checkpoint {
  readonly moves: number;
  readonly victims: number;
}

/** A trial in which victims are lifted until what is wanted fits. Nothing is evicted that was not proven needed here. */
export class Clearing {
  readonly trial: Trial;
  /** Those that are lifted now. */
  readonly victims: Victim[] = [];
  /** How many of them each disruption budget would lose. */
  readonly spent = new Counts<Budget>();
  private readonly context: Context;
  /** Each node that is tried meets the same shortages of quota, and finding their victims scans whole queues. */
  private readonly quotaVictims = new Map<string, Pod>();

  constructor(context: Context) {
    this.context = context;
    this.trial = new Trial(context.state);
  }

  get checkpoint(): Checkpoint {
    return { moves: this.trial.checkpoint, victims: this.victims.length };
  }

  rollBack({ moves, victims }: Checkpoint): void {
    this.trial.rollBack(moves);
    for (const victim of this.victims.splice(victims)) this.spend(victim, -1);
  }

  /** Lifts victims until the pod passes every rule on the node and every limit. Returns them, or rolls back. */
  clearNode(attempt: Attempt, node: Node, rules: VictimRules): Victim[] | undefined {
    const { resources } = attempt.demand;
    const isClear = (): boolean => !attempt.probe().obstacleAt(node) && !attempt.limit();
    return this.clear(rules, isClear, () => {
      const probe = attempt.probe();
      const obstacle = probe.obstacleAt(node);
      if (!obstacle) return this.victimForLimit(attempt.limit()!, attempt.demand, rules);
      const lacking = lackingOn(node, resources);
      const shortages = lacking.map((name): Shortage => [name, resources[name]! - freeOn(node, name)]);
      const easing = [...node.pods].filter((pod) => probe.isEasedBy(obstacle, pod, node));
      return this.cheapest(easing, shortages, rules, false);
    });
  }

  /** The same for room that is wanted in no particular node. */
  clearQuota(demand: Demand, limitNow: () => Limit | undefined, rules: VictimRules): Victim[] | undefined {
    return this.clear(
      rules,
      () => !limitNow(),
      () => this.victimForLimit(limitNow()!, demand, rules),
    );
  }

  /** Asked first, so that a limit which nothing can lift is not found out again on every node. */
  couldClearQuota(attempt: Attempt, rules: VictimRules): boolean {
    const start = this.checkpoint;
    const victims = this.clearQuota(attempt.demand, () => attempt.limit(), rules);
    this.rollBack(start);
    return !!victims;
  }

  /** Puts back each victim from this one on that the rest make needless, the dearest first. */
  reprieve(first: number, isClear: (victim: Victim) => boolean): void {
    for (const victim of this.victims.slice(first).sort((a, b) => compareCosts(costOf([b]), costOf([a])))) {
      const before = this.trial.checkpoint;
      for (const [pod, seat] of victim.seats) this.trial.move(pod, seat);
      if (isClear(victim)) {
        this.victims.splice(this.victims.indexOf(victim, first), 1);
        this.spend(victim, -1);
      } else this.trial.rollBack(before);
    }
  }

  private spend({ seats, tier }: Victim, change: 1 | -1): void {
    if (tier === TIER.free) return;
    for (const pod of seats.keys())
      for (const budget of this.context.state.budgets.covering(pod)) this.spent.add(budget, change);
  }

  private clear(
    rules: VictimRules,
    isClear: () => boolean,
    nextVictim: () => Victim | undefined,
  ): Victim[] | undefined {
    const start = this.checkpoint;
    while (!isClear()) {
      rules.update(this.spent);
      const victim = nextVictim();
      if (!victim) {
        this.rollBack(start);
        return undefined;
      }
      for (const pod of victim.seats.keys()) this.trial.move(pod, undefined);
      this.victims.push(victim);
      this.spend(victim, 1);
    }
    // The last one lifted is needed for certain only if it is also the only one.
    if (this.victims.length > start.victims + 1) this.reprieve(start.victims, isClear);
    return this.victims.slice(start.victims);
  }

  private victimForLimit(limit: Limit, demand: Demand, rules: VictimRules): Victim | undefined {
    if (!("resource" in limit) || limit.kind === "blocksGuarantee") return undefined;
    if (limit.used - limit.limit > MAX_OVERDRAFT * limit.requested) return undefined;
    const shortage: Shortage = [limit.resource, limit.used + limit.requested - limit.limit];
    const cheapestOf = (pods: readonly Pod[]): Victim | undefined =>
      this.cheapest(pods, [shortage], rules, limit.kind !== "room");
    const key = `${limit.kind} ${limit.queue} ${limit.partition} ${shortage.join()}`;
    const last = this.quotaVictims.get(key);
    const victim =
      (last?.seat && cheapestOf([last])) ??
      cheapestOf(this.candidatesUnder(limit, rules).filter((pod) => countsAgainst(limit, demand, pod)));
    if (victim) this.quotaVictims.set(key, victim.pod);
    return victim;
  }

  private candidatesUnder({ kind, queue }: AmountLimit, { means }: VictimRules): Pod[] {
    const { state } = this.context;
    // Holds are checked again and again, and by these means only the few unsettled pods can give way.
    if (means === "leaving" || means === "displace") {
      const onNodes = [...state.partitions.values()].flatMap(({ unsettled }) => [...unsettled.values()]);
      state.work += onNodes.length / 4;
      return onNodes.flatMap((pods) =>
        [...pods].filter(({ seat }) => seat!.charge && isWithin(seat!.charge.queue, queue)),
      );
    }
    const usages = [...state.ledger.of(queue).subtree()];
    state.work += usages.length / 4;
    return usages.flatMap(({ pods, drivers }) => [...(kind === "drivers" ? drivers : pods)]);
  }

  /** Of the lowest tier, the victim that meets most of the shortage for each pod that it costs. */
  private cheapest(
    pods: readonly Pod[],
    shortages: readonly Shortage[],
    rules: VictimRules,
    forQuota: boolean,
  ): Victim | undefined {
    const lacking = shortages.map(([name]) => name);
    const offers: Offer[] = [];
    for (const pod of pods) {
      const tier = rules.tierOf(pod, lacking, forQuota);
      if (tier === TIER.none) continue;
      const parts = shortages.map(([name, amount]) => amountOf(pod.request.resources, name) / amount);
      const met = parts.reduce((sum, part) => sum + Math.min(part, 1), 0) / rules.countWith(pod, tier);
      offers.push({ pod, tier, met, excess: rules.excessOf(pod), size: parts.reduce((sum, part) => sum + part, 0) });
    }
    this.context.state.work += 5 + pods.length / 2;
    for (const { pod, tier } of offers.sort(compareOffers)) {
      const victim = rules.victimFor(pod, tier);
      if (victim) return victim;
    }
    return undefined;
  }
}

type Shortage = readonly [resource: string, amount: number];

interface Offer {
  readonly pod: Pod;
  readonly tier: number;
  readonly met: number;
  readonly excess: number;
  readonly size: number;
}

function compareOffers(a: Offer, b: Offer): number {
  return (
    a.tier - b.tier ||
    b.met - a.met ||
    b.excess - a.excess ||
    a.pod.request.priority - b.pod.request.priority ||
    a.size - b.size ||
    startOf(b.pod) - startOf(a.pod)
  );
}

function countsAgainst({ kind, partition, resource }: AmountLimit, demand: Demand, { seat, request }: Pod): boolean {
  const { borrowed, identity } = seat!.charge!;
  const isHere = seat!.node.partition?.name === partition;
  const isAway = borrowed && partition === DEFAULT_PARTITION && kind !== "room";
  if (!(isHere || isAway) || !Object.hasOwn(request.resources, resource)) return false;
  if (kind === "drivers") return request.driver;
  if (kind !== "userMaximum" && kind !== "userShare") return true;
  // What a user borrows counts against their limits in `default` alone.
  return identity.user === demand.identity.user && (isAway || !borrowed);
}
