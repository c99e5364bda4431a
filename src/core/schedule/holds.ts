import { SetMap } from "../model/collections.ts";
import { reservedNodeIn, type WaitReason, withReservation } from "../model/wait.ts";
import type { Node } from "../state/node.ts";
import type { Partition } from "../state/partition.ts";
import { Trial } from "../state/trial.ts";
import { approachBy, partyOf, ripeAt } from "./approaches.ts";
import type { Context } from "./context.ts";
import type { Proposal } from "./draft.ts";
import type { Launches } from "./launches.ts";
import type { Moves } from "./moves.ts";
import { ownOptions, type Party, propose } from "./propose.ts";
import type { Timer } from "./timers.ts";
import type { HoldKind, Shape, Waiter } from "./waiter.ts";
import type { WaitingRoom } from "./waiting-room.ts";

/** A reservation lapses when no pod has left its nodes for this long. Each lapse doubles it for that pod. */
const RESERVATION_PATIENCE_MS = 300_000;
/** How often a hold looks for victims that are stuck. */
const EVICTION_CHECK_MS = 10_000;
/** Reservations idle their nodes, so a partition has at most one for every ten nodes, and never more than this. */
const MAX_RESERVATIONS = 32;

/** The least time between two claims by a pod that has a reservation. */
const CLAIM_PAUSE_MS = 4000;

export interface Hold {
  readonly kind: HoldKind;
  readonly shapeKey: string;
  readonly waiters: readonly Waiter[];
  readonly nodes: ReadonlySet<Node>;
  timer?: Timer;
  claimTimer?: Timer;
  claimedAt?: number;
}

/**
 * Room kept for pods that do not fit yet. A held pod is seated beside those that it waits for, so the node, the counters
 * and the queue all look full to everyone else.
 */
export class Holds {
  readonly reservations = new Set<Hold>();
  /** Reservations that have ended, or whose pods may now have a right to evict and need not wait. */
  readonly toClaim = new Set<Hold>();
  /** Admitted pods that had a hold before a restart or a change to the rules. */
  readonly resuming = new Set<Waiter>();
  private readonly context: Context;
  private readonly room: WaitingRoom;
  private readonly moves: Moves;
  private readonly launches: Launches;
  private readonly byWaiter = new Map<Waiter, Hold>();
  private readonly byNode = new SetMap<Node, Hold>();
  private readonly byShapeKey = new SetMap<string, Hold>();
  private readonly due = new Set<Hold>();
  private sweep?: Timer;
  private sweptVersion = 0;

  constructor(context: Context, room: WaitingRoom, moves: Moves, launches: Launches) {
    this.context = context;
    this.room = room;
    this.moves = moves;
    this.launches = launches;
  }

  get hasWork(): boolean {
    return this.due.size + this.moves.vacated.size > 0 || !!this.nextToResume();
  }

  hasHold({ key }: Shape): boolean {
    return this.byShapeKey.has(key);
  }

  mayReserveIn({ nodes }: Partition): boolean {
    const here = [...this.reservations].filter((hold) => [...hold.nodes].some((node) => nodes.has(node)));
    return here.length < Math.min(Math.max(1, nodes.size / 10), MAX_RESERVATIONS);
  }

  hold(shape: Pick<Shape, "key" | "failure">, { seats }: Proposal, kind: HoldKind): void {
    const waiters = [...seats.keys()];
    const hold = { kind, shapeKey: shape.key, waiters, nodes: new Set(Array.from(seats.values(), ({ node }) => node)) };
    const { failure } = shape;
    const reason = failure && (failure.kind === "limit" ? "QueueLimit" : "Unschedulable");
    for (const [waiter, seat] of seats) {
      this.room.leave(waiter);
      waiter.heldAt = { node: seat.node.name, kind };
      this.byWaiter.set(waiter, hold);
      this.moves.seat(waiter.pod, { ...seat, status: "held" });
      this.announce(waiter, reason ?? waiter.wait?.reason ?? "Unschedulable");
    }
    this.index(hold, "add");
    this.startTimer(hold);
  }

  /** Gives up the hold that the waiter is part of. Its pods are admitted afresh, and may then resume it. */
  release(waiter: Waiter): void {
    this.resuming.delete(waiter);
    const hold = this.byWaiter.get(waiter);
    if (!hold) return;
    this.close(hold);
    for (const { pod } of hold.waiters) this.room.stale.add(pod);
  }

  /** As `release`, but for good. */
  cancel(waiter: Waiter): void {
    for (const each of this.byWaiter.get(waiter)?.waiters ?? []) each.heldAt = undefined;
    this.release(waiter);
  }

  /** Plans with the hold's own pods out of the way. */
  without<Result>({ waiters }: Hold, plan: (party: Party) => Result): Result {
    const trial = new Trial(this.context.state);
    for (const { pod } of waiters) trial.move(pod, undefined);
    const result = plan({ members: waiters, needed: waiters.length });
    trial.rollBack();
    return result;
  }

  /** Its pods must be seated again at once, or be admitted afresh. */
  close(hold: Hold): void {
    this.context.timers.cancel(hold.timer);
    this.context.timers.cancel(hold.claimTimer);
    this.index(hold, "remove");
    this.due.delete(hold);
    if (hold.claimedAt !== undefined) this.toClaim.add(hold);
    for (const waiter of hold.waiters) {
      this.byWaiter.delete(waiter);
      this.moves.unseat(waiter.pod);
    }
  }

  /** Looks at one hold, since what comes of it must be settled before the next. Returns false if out of budget. */
  review(): boolean {
    const { context, moves, due } = this;
    if (!this.hasWork) return true;
    for (const node of moves.vacated) {
      for (const hold of this.byNode.of(node)) {
        due.add(hold);
        this.startTimer(hold);
      }
    }
    if (moves.vacated.size > 0) for (const hold of this.reservations) due.add(hold);
    moves.vacated.clear();
    if (!this.hasWork) return true;
    if (!context.hasBudget) return false;
    context.state.work += 10;
    const waiter = this.nextToResume();
    const [hold] = due;
    if (waiter) this.resume(waiter);
    else this.check(hold!);
    return true;
  }

  /** Anything may end a hold, but few things do, so all are looked at together, a moment after a change. */
  planSweep(): void {
    const { context } = this;
    if (this.sweep || this.byWaiter.size === 0 || this.sweptVersion === context.version) return;
    this.sweep = context.timers.set(context.now + Math.min(1000, 2 * this.byWaiter.size), () => {
      this.sweep = undefined;
      this.sweptVersion = context.version;
      for (const hold of this.byWaiter.values()) this.due.add(hold);
    });
  }

  /** A reservation may be waiting for the very room that a half-bound gang had been given, so repairs go first. */
  private nextToResume(): Waiter | undefined {
    if (this.resuming.size === 0) return undefined;
    for (const waiter of this.resuming) {
      if (waiter.heldAt?.kind !== "reservation" || !this.room.lines.hasRepairs) return waiter;
    }
    return undefined;
  }

  private resume(waiter: Waiter): void {
    const { shape, heldAt } = waiter;
    this.resuming.delete(waiter);
    if (!shape || !heldAt) return;
    const members = shape.gang ? shape.waiters.items.filter((each) => each.heldAt) : [waiter];
    const party = { members, needed: partyOf(this.context, shape).needed };
    const proposal = members.length >= party.needed ? this.replan(party, heldAt.kind) : undefined;
    for (const member of members) {
      member.heldAt = undefined;
      this.resuming.delete(member);
    }
    if (proposal?.victims.length === 0) this.launches.launch(proposal.seats);
    else if (proposal) this.hold(shape, proposal, heldAt.kind);
  }

  private check(hold: Hold): void {
    const { waiters, kind } = hold;
    this.due.delete(hold);
    const proposal = this.without(hold, (party) => this.replan(party, kind));
    if (!proposal) this.cancel(waiters[0]!);
    else if (proposal.victims.length === 0) {
      this.close(hold);
      this.launches.launch(proposal.seats);
    } else if (kind === "reservation") this.planClaim(hold);
  }

  private planClaim(hold: Hold): void {
    const { context } = this;
    const at = Math.max(ripeAt(context, hold.waiters[0]!), (hold.claimedAt ?? -Infinity) + CLAIM_PAUSE_MS, context.now);
    hold.claimTimer ??= context.timers.set(at, () => {
      hold.claimTimer = undefined;
      hold.claimedAt = context.now;
      this.toClaim.add(hold);
    });
  }

  /** Seats that are free now, with no victims; or else proof that the held nodes will still do. */
  private replan(party: Party, kind: HoldKind): Proposal | undefined {
    const { context, room } = this;
    const nodeOf = ({ heldAt }: Waiter): Node | undefined => context.state.nodes.get(heldAt!.node);
    // A reservation overbooks its node and its queue, which must not cost a claimant the room that it has evicted for.
    const trial = new Trial(context.state);
    for (const { waiters } of kind === "eviction" ? this.reservations : []) {
      for (const { pod } of waiters) trial.move(pod, undefined);
    }
    const there = propose(context, party, {
      ...approachBy(context, room, party, kind === "eviction" ? "leaving" : "outwait"),
      nodeOf,
    });
    trial.rollBack();
    if ("seats" in there && there.victims.length === 0) return there;
    // Free room elsewhere belongs to those in line, except that a reservation has had its turn, and yields only to repairs.
    const isQuiet = room.lines.isEmpty;
    const optionsOf = isQuiet ? ({ ticket }: Waiter) => ticket!.options : ownOptions;
    const mayMove = isQuiet || (kind === "reservation" && !room.lines.hasRepairs);
    const elsewhere = mayMove ? propose(context, party, { optionsOf }) : undefined;
    return [elsewhere, there].find((outcome): outcome is Proposal => !!outcome && "seats" in outcome);
  }

  /** Autoscalers pass over a pod with a nominated node, so a reservation names none. */
  private announce(waiter: Waiter, reason: WaitReason): void {
    const { node, kind } = waiter.heldAt!;
    const told = waiter.wait?.reason === reason ? waiter.wait : undefined;
    if (kind === "reservation")
      return this.room.tell(waiter, { reason, message: withReservation(node, told?.message) });
    const message = `room is held for it on node ${node}, until other pods have left`;
    this.room.tell(waiter, told && !reservedNodeIn(told) ? told : { reason, message }, node);
  }

  private startTimer(hold: Hold): void {
    const { timers, now } = this.context;
    const first = hold.waiters[0]!;
    const checkAgain = (): void => {
      this.due.add(hold);
      this.startTimer(hold);
    };
    const lapse = (): void => {
      first.lapsedReservations++;
      this.cancel(first);
    };
    timers.cancel(hold.timer);
    hold.timer =
      hold.kind === "eviction"
        ? timers.set(now + EVICTION_CHECK_MS, checkAgain)
        : timers.set(now + RESERVATION_PATIENCE_MS * 2 ** first.lapsedReservations, lapse);
  }

  private index(hold: Hold, action: "add" | "remove"): void {
    for (const node of hold.nodes) this.byNode[action](node, hold);
    this.byShapeKey[action](hold.shapeKey, hold);
    if (hold.kind === "reservation") this.reservations[action === "add" ? "add" : "delete"](hold);
  }
}
