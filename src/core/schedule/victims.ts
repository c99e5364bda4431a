import { Counts, getOrCreate } from "../model/collections.ts";
import type { EvictionCause } from "../model/decision.ts";
import { DEFAULT_PARTITION, isWithin, ROOT_QUEUE } from "../model/names.ts";
import type { Resources, Tally } from "../model/resources.ts";
import type { Queue } from "../queues/queue.ts";
import { EPSILON } from "../queues/shares.ts";
import { dominantFraction, dominantShare, firstBeyondGuarantee, stayingUse } from "../queues/standing.ts";
import { allowanceOf, type Budget } from "../state/budgets.ts";
import type { Cohort } from "../state/cohorts.ts";
import type { Partition } from "../state/partition.ts";
import type { Pod, Seat } from "../state/pod.ts";
import type { Account } from "../state/usage.ts";
import type { Context } from "./context.ts";
import { gangShortfall } from "./gang-size.ts";
import type { WaitingRoom } from "./waiting-room.ts";

/** Whose room a claimant may plan on. */
export type Means =
  /** Pods that are leaving anyway. */
  | "leaving"
  /** Reservations of pods that it could have evicted. */
  | "displace"
  /** Both of those, and pods that it may evict. */
  | "evict"
  /** Any of our pods, by waiting until they finish. */
  | "outwait";

/** How dear a victim is: the lower, the sooner it goes. A driver or a pod that nothing would replace adds `LAST`. */
export const TIER = { none: -1, free: 0, Borrowed: 1, OverGuarantee: 2, LowerPriority: 3 } as const;
const LAST = 3;
export const TIERS = 7;

/** A pod still there this long after its grace period is stuck, and no plan counts on its room. */
export const STUCK_AFTER_MS = 60_000;

/** Pods that go together: one, or a whole gang. */
export interface Victim {
  readonly seats: ReadonlyMap<Pod, Seat>;
  readonly tier: number;
  /** Of the one that was in the way. */
  readonly pod: Pod;
  readonly excess: number;
}

interface Standing {
  readonly isProtected: boolean;
  /** The resources in which it is above its guarantee at every level that it does not share with the claimant. */
  readonly over: readonly string[];
  readonly overWithHolds: readonly string[];
  readonly excess: number;
  readonly borrowedExcess: number;
}

export function causeOf({ tier }: Victim): EvictionCause {
  return (["Borrowed", "OverGuarantee", "LowerPriority"] as const)[(tier - 1) % LAST]!;
}

/** Who may give way to one claimant, a pod or a gang, in one partition. */
export class VictimRules {
  readonly means: Means;
  /** Whether the claimant's queue would stay within its guarantee. */
  readonly isEntitled: boolean;
  /** A budget that kept some pod from being a victim. */
  blockingBudget?: Budget;
  private readonly context: Context;
  private readonly room: WaitingRoom;
  private readonly claimant: Pod;
  private readonly queue: Queue;
  private readonly partition: Partition;
  private readonly ignoresBudgets: boolean;
  private readonly standings = new Map<string, Standing>();
  private spent = new Counts<Budget>();

  constructor(context: Context, room: WaitingRoom, claim: Claim, partition: Partition) {
    this.context = context;
    this.room = room;
    this.means = claim.means;
    this.claimant = claim.claimant;
    this.queue = claim.queue;
    this.partition = partition;
    this.ignoresBudgets = claim.ignoresBudgets ?? false;
    const { guaranteed } = context.shares.of(claim.queue, partition);
    this.isEntitled = firstBeyondGuarantee(this.accountOf(claim.queue.path), guaranteed, claim.resources) === undefined;
  }

  /** A quick test that saves a look at every node: false if the claimant has no right to any room. */
  hasAnyRight(): boolean {
    if (this.means === "leaving" || this.means === "outwait") return true;
    const root = this.accountOf(ROOT_QUEUE);
    const { priority } = this.claimant.request;
    if (
      root.borrowed.size > 0 ||
      [...this.accountOf(this.queue.path).priorities.keys()].some((each) => each < priority)
    )
      return true;
    if (!this.isEntitled) return false;
    if (root.away.size > 0) return true;
    const usages = [...root.queue.subtree()];
    this.context.state.work += usages.length;
    return usages.some(
      ({ path, pods }) => pods.size > 0 && path !== this.queue.path && this.standingOf(path).overWithHolds.length > 0,
    );
  }

  /** Call when the trial has lifted or put back victims, with what they take from each budget. */
  update(spent: Counts<Budget>): void {
    this.standings.clear();
    this.spent = spent;
  }

  /**
   * `lacking` names the resources that the claimant is short of. `forQuota` means that it is short in its queue rather
   * than on a node.
   */
  tierOf(pod: Pod, lacking: readonly string[], forQuota = false): number {
    const { means, claimant } = this;
    const { charge, status } = pod.seat!;
    if (pod.leaving) return means !== "displace" && !this.isStuck(pod) ? TIER.free : TIER.none;
    if (!charge || means === "leaving" || (pod.gang && pod.gang === claimant.gang)) return TIER.none;
    if (pod.facts.uid === claimant.facts.ownerPod) return TIER.none;
    if (means === "outwait") return status === "held" ? TIER.none : TIER.Borrowed;
    if (status === "held") {
      const isReservation = this.room.waiters.get(pod)?.heldAt?.kind === "reservation";
      return isReservation && this.rightOver(pod, lacking, forQuota) !== TIER.none ? TIER.free : TIER.none;
    }
    const right = means === "evict" ? this.rightOver(pod, lacking, forQuota) : TIER.none;
    if (right === TIER.none || !this.mayEvict(pod, 1)) return TIER.none;
    return pod.goesLast ? right + LAST : right;
  }

  /** No pod of the cohort has a lower tier, unless it is leaving or held. */
  lowestTierOf(cohort: Cohort, lacking: readonly string[]): number {
    const right = this.rightOver(cohort, lacking, false);
    return right !== TIER.none && cohort.goesLast ? right + LAST : right;
  }

  /** How far the pod's queue is beyond its due, in steps of 2%, so that the furthest gives way first. */
  excessOf({ seat }: Pod | Cohort): number {
    if (!seat!.charge) return 0;
    const standing = this.standingOf(seat!.charge.queue);
    return isLoan(seat!) ? standing.borrowedExcess : standing.excess;
  }

  /** How many pods go if this one does. A gang goes whole, unless it has members to spare. */
  countWith(pod: Pod, tier: number): number {
    const { gang } = pod;
    const isWhole = gang && tier !== TIER.free && this.means === "evict" && gangShortfall(this.context.state, pod) >= 0;
    return isWhole ? gang.running.size : 1;
  }

  /** Undefined if the pod's gang would have to go with it, and cannot. */
  victimFor(pod: Pod, tier: number): Victim | undefined {
    const isWhole = this.countWith(pod, tier) > 1;
    const pods = isWhole ? [...pod.gang!.running] : [pod];
    if (isWhole && !this.mayEvictAll(pods)) return undefined;
    return { seats: new Map(pods.map((each) => [each, each.seat!])), tier, pod, excess: this.excessOf(pod) };
  }

  private rightOver({ seat, request }: Pod | Cohort, lacking: readonly string[], forQuota: boolean): number {
    const { queue } = seat!.charge!;
    const standing = this.standingOf(queue);
    const isOwnQueue = queue === this.queue.path;
    // A pod that borrows elsewhere has no less right to a quota in `default` than the claimant, unless that is guaranteed.
    const isPeer = forQuota && seat!.node.partition !== this.partition && (isOwnQueue || !this.isEntitled);
    if (isLoan(seat!) && !isPeer) return TIER.Borrowed;
    if (standing.isProtected && seat!.status !== "held") return TIER.none;
    if (isOwnQueue) return request.priority < this.claimant.request.priority ? TIER.LowerPriority : TIER.none;
    if (!this.isEntitled) return TIER.none;
    const over = seat!.status === "held" ? standing.overWithHolds : standing.over;
    for (const name of lacking)
      if (over.includes(name) && Object.hasOwn(request.resources, name)) return TIER.OverGuarantee;
    return TIER.none;
  }

  private mayEvictAll(pods: readonly Pod[]): boolean {
    const together = new Counts<Budget | undefined>();
    return pods.every((pod) => this.mayEvict(pod, together.add(this.context.state.budgets.covering(pod)[0], 1)));
  }

  /** `count` includes this pod and the others of its budget that would go with it. */
  private mayEvict(pod: Pod, count: number): boolean {
    if (pod.seat!.status !== "bound") return false;
    if (this.ignoresBudgets) return true;
    const budgets = this.context.state.budgets.covering(pod);
    const [budget] = budgets;
    // The Eviction API refuses a pod that several budgets cover.
    if (budget && (budgets.length > 1 || allowanceOf(budget) - this.spent.of(budget) < count)) {
      this.blockingBudget = budget;
      return false;
    }
    return pod.sparedUntil <= this.context.now;
  }

  private isStuck(pod: Pod): boolean {
    return this.context.now >= (pod.facts.deletedAt ?? pod.evictedAt!) + STUCK_AFTER_MS;
  }

  private standingOf(path: string): Standing {
    return this.standings.get(path) ?? getOrCreate(this.standings, path, () => this.measure(path));
  }

  private measure(path: string): Standing {
    const { shares, queues } = this.context;
    const { capacity } = this.partition;
    const leaf = this.accountOf(path);
    const guaranteeOf = ({ queue }: Account): Tally => shares.of(queues.get(queue.path), this.partition).guaranteed;
    // Below the common ancestor every level must be over, or the room comes from a subtree that is only using its own.
    const levels = [leaf];
    for (let above = leaf.parent; above && !isWithin(this.queue.path, above.queue.path); above = above.parent)
      levels.push(above);
    const overBy = (extra: (account: Account, name: string) => number): string[] =>
      [...capacity.keys()].filter((name) =>
        levels.every((each) => stayingUse(each, name) + extra(each, name) > guaranteeOf(each).of(name) + EPSILON),
      );
    const staying = dominantFraction(leaf.used, capacity) - dominantFraction(leaf.leaving, capacity);
    const share =
      dominantShare(leaf, guaranteeOf(leaf), capacity) * (staying / (dominantFraction(leaf.used, capacity) || 1));
    return {
      isProtected: queues.get(path)?.protected ?? false,
      over: overBy(() => 0),
      overWithHolds: overBy((account, name) => account.held.of(name)),
      excess: inSteps(share),
      borrowedExcess: inSteps(
        dominantFraction(leaf.borrowed, capacity) - dominantFraction(leaf.leavingLoans, capacity),
      ),
    };
  }

  private accountOf(path: string): Account {
    return this.context.state.ledger.of(path).accountIn(this.partition.name);
  }
}

/** Who asks for room, and by what means. */
export interface Claim {
  readonly means: Means;
  /** The pod, or the gang's member of the lowest priority. */
  readonly claimant: Pod;
  readonly queue: Queue;
  /** All that it asks for. */
  readonly resources: Resources;
  /** To learn whether budgets alone are in the way. Such a plan is never carried out. */
  readonly ignoresBudgets?: boolean;
}

/** A borrower whose node has since moved to `default` is at home. */
function isLoan({ charge, node }: Seat): boolean {
  return !!charge?.borrowed && node.partition?.name !== DEFAULT_PARTITION;
}

function inSteps(share: number): number {
  return Math.floor(Math.log(Math.max(share, 1e-9)) * 50);
}
