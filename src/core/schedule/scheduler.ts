import type { EngineEvent, Setback } from "../model/event.ts";
import type { Settings } from "../model/settings.ts";
import { Allowances } from "./allowances.ts";
import { AutoQueues } from "./auto-queues.ts";
import { Claims } from "./claims.ts";
import { Context } from "./context.ts";
import { Gangs } from "./gangs.ts";
import { Holds } from "./holds.ts";
import { Intake } from "./intake.ts";
import { Launches } from "./launches.ts";
import { Moves } from "./moves.ts";
import { Turns } from "./turns.ts";
import { WaitingRoom } from "./waiting-room.ts";

/** The parts of the scheduler, and the order in which they run. */
export class Scheduler {
  readonly context: Context;
  readonly room: WaitingRoom;
  readonly claims: Claims;
  private readonly moves: Moves;
  private readonly launches: Launches;
  private readonly holds: Holds;
  private readonly gangs: Gangs;
  private readonly autoQueues: AutoQueues;
  private readonly allowances: Allowances;
  private readonly turns: Turns;
  private readonly intake: Intake;
  /** Back-offs count from the next step, which is the next time that the clock is known. */
  private readonly setbacks: Setback[] = [];
  private sharesVersion = 0;
  private hasDecided = false;
  private hasSettled = false;

  constructor(settings: Settings) {
    const context = (this.context = new Context(settings));
    const room = (this.room = new WaitingRoom(context));
    const moves = (this.moves = new Moves(context, room));
    const launches = (this.launches = new Launches(context, room, moves));
    const holds = (this.holds = new Holds(context, room, moves, launches));
    const autoQueues = (this.autoQueues = new AutoQueues(context, room));
    const allowances = (this.allowances = new Allowances(context, room));
    this.claims = new Claims(context, room, moves, holds, launches);
    this.gangs = new Gangs(context, room, moves);
    this.turns = new Turns(context, room, holds, launches, allowances);
    this.intake = new Intake(context, { room, moves, holds, launches, autoQueues, allowances });
  }

  apply(event: EngineEvent): void {
    if ("message" in event) this.setbacks.push(event);
    else this.intake.apply(event);
  }

  /** Digests the events so far, and drops the notes that only a decision would use. Returns whether that is done. */
  standBy(): boolean {
    const { context, room } = this;
    this.allowances.inForce = false;
    if (!this.intake.settle()) return false;
    for (const path of room.quietQueues) context.state.ledger.prune(path);
    for (const path of room.quietQueues) if (!context.queues.get(path)) room.quietQueues.delete(path);
    for (const gang of room.changedGangs) if (gang.members.size === 0 && !gang.promise) room.changedGangs.delete(gang);
    for (const node of this.moves.vacated) if (!node.partition && node.pods.size === 0) this.moves.vacated.delete(node);
    this.forgetDropped();
    return this.intake.tidy();
  }

  /** Decides for as long as the budget lasts. Returns whether there is more that could be done at once. */
  decide(): boolean {
    const { context, room, holds, claims } = this;
    if (!this.hasDecided) this.takeOver();
    for (const setback of this.setbacks.splice(0)) this.intake.apply(setback);
    this.allowances.inForce = this.hasSettled;
    // A timer must see a settled state, and may unsettle it.
    if (!this.intake.settle()) return true;
    this.hasSettled = this.allowances.inForce = true;
    context.timers.fire(context.now);
    if (!this.intake.settle()) return true;

    for (const { name } of this.intake.unmarked) context.decisions.push({ kind: "markNode", node: name });
    this.intake.unmarked.clear();
    this.followShares();
    this.autoQueues.review();
    this.launches.review();

    let isReady = this.getReady();
    while (isReady && context.hasBudget && context.bindsLeft > 0 && this.turns.takeNext()) isReady = this.getReady();

    for (const shape of room.newlyParked) claims.consider(shape);
    room.newlyParked.clear();
    while (isReady && claims.hasWork) {
      claims.run();
      isReady = this.getReady();
      if (!context.hasBudget || !room.lines.isEmpty) break;
    }
    claims.rouse();
    holds.planSweep();
    this.autoQueues.review();
    return !this.intake.tidy() || !isReady || claims.hasWork || (context.bindsLeft > 0 && this.turns.hasWork);
  }

  /** Deals with all that the last decision set off, so that the next sees a settled state. */
  private getReady(): boolean {
    const { context, room, holds } = this;
    do {
      if (room.stale.size > 0 && !this.intake.settle()) return false;
      if (!context.drain(room.changedGangs, 5, (gang) => this.gangs.review(gang))) return false;
      if (!holds.review()) return false;
    } while (room.stale.size + room.changedGangs.size > 0 || holds.hasWork);
    this.forgetDropped();
    room.recall();
    return true;
  }

  /** Until now another controller may have been writing the statuses. */
  private takeOver(): void {
    this.hasDecided = true;
    for (const waiter of this.room.waiters.values()) {
      waiter.adoptStatus();
      if (waiter.heldAt && waiter.ticket) this.holds.resuming.add(waiter);
    }
  }

  private forgetDropped(): void {
    const { dropped } = this.room;
    if (dropped.size === 0) return;
    for (const shape of dropped) this.claims.forget(shape);
    dropped.clear();
  }

  private followShares(): void {
    const { state, queues } = this.context;
    let version = queues.version;
    for (const partition of state.partitions.values()) version += partition.capacityVersion;
    if (version === this.sharesVersion) return;
    this.sharesVersion = version;
    this.room.lines.refresh();
    this.room.parking.signal("shares");
    this.autoQueues.changed = true;
  }
}
