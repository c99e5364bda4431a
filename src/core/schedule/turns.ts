import { amountOf } from "../model/resources.ts";
import { resourceObstacle } from "../rules/fit.ts";
import type { Allowances } from "./allowances.ts";
import { approachBy, partyOf } from "./approaches.ts";
import { Attempt, failureAfter, isWorthTrying } from "./attempt.ts";
import type { Context } from "./context.ts";
import { gangProblem } from "./gangs.ts";
import type { Holds } from "./holds.ts";
import type { Launches } from "./launches.ts";
import { ownOptions, propose } from "./propose.ts";
import type { Failure, Shape } from "./waiter.ts";
import type { WaitingRoom } from "./waiting-room.ts";

/** A shape's turn: its oldest pod, or its gang, is placed; or it reserves room; or it moves on or is parked. */
export class Turns {
  private readonly context: Context;
  private readonly room: WaitingRoom;
  private readonly holds: Holds;
  private readonly launches: Launches;
  private readonly allowances: Allowances;

  constructor(context: Context, room: WaitingRoom, holds: Holds, launches: Launches, allowances: Allowances) {
    this.context = context;
    this.room = room;
    this.holds = holds;
    this.launches = launches;
    this.allowances = allowances;
  }

  get hasWork(): boolean {
    return !this.room.lines.isEmpty || this.allowances.hasWork;
  }

  /** Gives the next shape its turn. Returns false when no shape is ready. */
  takeNext(): boolean {
    const { room, allowances } = this;
    const { state } = this.context;
    const shape = room.lines.next();
    if (!shape) return allowances.renew();
    const { head, gang, waiters } = shape;
    const before = state.work;
    const pods = gang ? waiters.size : 1;
    state.work += 5;
    if (allowances.putsOffTurn(shape) || room.refile(head)) return true;
    const isServed = gang ? this.serveGang(shape) : this.servePod(shape);
    if (isServed) allowances.charge(head.pod.facts.namespace, state.work - before, pods);
    else allowances.chargeFailure(shape, state.work - before);
    return true;
  }

  private servePod(shape: Shape): boolean {
    const { room } = this;
    const { head } = shape;
    const { options } = head.ticket!;
    const option = options[shape.turn]!;
    const attempt = new Attempt(this.context, head, option);
    const outcome = attempt.outcome();
    if (!("kind" in outcome)) {
      this.launches.launch([[head, attempt.seatOn(outcome)]]);
      return true;
    }
    if (outcome.kind === "limit") room.parking.awaitLimit(shape, outcome.limit);
    else room.parking.awaitNode(shape, head.pod, option);
    shape.failure = failureAfter(shape.failure, option, outcome);
    if (!option.borrowed && this.reserve(shape, outcome, option.partition)) return true;
    const next = options[shape.turn + 1];
    if (next && isWorthTrying(next, shape.failure)) room.advance(shape);
    else room.park(shape);
    return false;
  }

  private serveGang(shape: Shape): boolean {
    const { context, room } = this;
    const wait = gangProblem(context, shape);
    const party = partyOf(context, shape);
    context.state.work += party.members.length / 4;
    const outcome = wait
      ? ({ kind: "gangNotReady", wait } as const)
      : propose(context, party, { optionsOf: ownOptions });
    if ("seats" in outcome) {
      this.launches.launch(outcome.seats);
      return true;
    }
    shape.failure = outcome;
    if (outcome.kind === "limit") room.parking.awaitLimit(shape, outcome.limit);
    if (!wait) {
      for (const member of party.members)
        for (const option of member.ticket!.options) room.parking.awaitNode(shape, member.pod, option);
      if (this.reserve(shape, outcome, shape.departure?.node.partition?.name)) return true;
    }
    room.park(shape);
    return false;
  }

  /** An old pod reserves room once it is being overtaken: a pod has left a gap too small for it, but not for the like of that pod. */
  private reserve(shape: Shape, failure: Failure, partitionName: string | undefined): boolean {
    const { context, room, holds } = this;
    const { departure, gang, head } = shape;
    const partition = departure?.node.partition;
    if (!partition || partition.name !== partitionName || head.refusedBinds > 0 || holds.hasHold(shape)) return false;
    const isRepair = !!gang && gang.running.size > 0;
    const isOld = context.now - head.since! >= context.queues.get(head.ticket!.queue)!.delayMs;
    if (!isOvertaken(shape, failure) || !(isRepair || (isOld && holds.mayReserveIn(partition)))) return false;

    const party = partyOf(context, shape);
    const nodeOf = gang || failure.kind === "limit" ? undefined : () => departure.node;
    const outcome = propose(context, party, { ...approachBy(context, room, party, "outwait"), nodeOf });
    if (!("seats" in outcome) || outcome.victims.length === 0) return false;
    holds.hold(shape, outcome, "reservation");
    return true;
  }
}

function isOvertaken({ departure }: Shape, failure: Failure): boolean {
  const { node, resources } = departure!;
  if (failure.kind !== "limit") return !resourceObstacle(resources, node);
  const { limit } = failure;
  if (limit.kind !== "maximum" && limit.kind !== "room" && limit.kind !== "drivers" && limit.kind !== "userMaximum")
    return false;
  const gap = amountOf(resources, limit.resource);
  return gap > 0 && limit.used + gap <= limit.limit && limit.requested <= limit.limit;
}
