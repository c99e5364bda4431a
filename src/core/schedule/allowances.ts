import { Counts } from "../model/collections.ts";
import type { Pod } from "../state/pod.ts";
import type { Context } from "./context.ts";
import type { Timer } from "./timers.ts";
import type { Shape, Waiter } from "./waiter.ts";
import type { WaitingRoom } from "./waiting-room.ts";

/** The work that a pod earns its namespace by being admitted, and again by being placed. Most need a fraction of it. */
const WORK_PER_POD = 100;
/** How far a namespace may go beyond what it has earned before it lets the others go first. */
const ALLOWANCE = 50_000;
const LONGEST_STEP_ASIDE_MS = 1000;
/** A gang's turn that fails past the allowance is followed by a rest of about ten times its length. */
const REST_MS_PER_WORK = 0.01;

/** Keeps one namespace's costly pods from delaying the others': its turns and its new pods wait until they are served. */
export class Allowances {
  /** Only while deciding, and not for the backlog at the start, which must be seen whole to be served in order. */
  inForce = false;
  private readonly context: Context;
  private readonly room: WaitingRoom;
  private readonly overdrawn = new Counts<string>();
  private readonly shapes = new Set<Shape>();
  private readonly newcomers = new Set<Pod>();
  private recallTimer?: Timer;

  constructor(context: Context, room: WaitingRoom) {
    this.context = context;
    this.room = room;
  }

  get hasWork(): boolean {
    return this.shapes.size + this.newcomers.size > 0;
  }

  charge(namespace: string, work: number, podsServed: number): void {
    const { overdrawn } = this;
    if (this.inForce) overdrawn.add(namespace, Math.max(work - WORK_PER_POD * podsServed, -overdrawn.of(namespace)));
  }

  /** A turn cannot be cut in slices, so a large gang that keeps failing must not have one at every change. */
  chargeFailure(shape: Shape, work: number): void {
    const { timers, now } = this.context;
    this.charge(shape.head.pod.facts.namespace, work, 0);
    if (!shape.gang || work <= ALLOWANCE) return;
    const rest = (shape.rest = { wasWoken: false });
    timers.set(now + work * REST_MS_PER_WORK, () => {
      if (shape.rest !== rest) return;
      shape.rest = undefined;
      if (rest.wasWoken && shape.waiters.size > 0) this.room.parking.woken.add(shape);
    });
  }

  /** Returns whether the shape's turn is put off. */
  putsOffTurn(shape: Shape): boolean {
    if (!this.isSpent(shape.head.pod)) return false;
    this.room.lines.leave(shape);
    this.setAside(this.shapes, shape);
    return true;
  }

  /** Returns whether the waiter's admission is put off. One that may have room held for it never is. */
  putsOffAdmission({ pod, since, heldAt }: Waiter): boolean {
    if (since !== undefined || heldAt || !this.isSpent(pod)) return false;
    this.setAside(this.newcomers, pod);
    return true;
  }

  /** Gives every namespace a new allowance. Returns whether anything had been put off. */
  renew(): boolean {
    const { shapes, newcomers } = this;
    this.overdrawn.clear();
    if (!this.hasWork) return false;
    for (const shape of shapes) this.resume(shape);
    for (const pod of newcomers) if (this.room.waiters.has(pod)) this.room.stale.add(pod);
    shapes.clear();
    newcomers.clear();
    this.context.timers.cancel(this.recallTimer);
    this.recallTimer = undefined;
    return true;
  }

  private isSpent({ facts }: Pod): boolean {
    return this.inForce && this.overdrawn.of(facts.namespace) > ALLOWANCE;
  }

  private setAside<Item>(items: Set<Item>, item: Item): void {
    const { timers, now } = this.context;
    items.add(item);
    this.recallTimer ??= timers.set(now + LONGEST_STEP_ASIDE_MS, () => this.renew());
  }

  /** In the line where it stood: were it to start over, a costly first option would keep it from its second. */
  private resume(shape: Shape): void {
    if (shape.waiters.size === 0 || shape.parked) return;
    this.room.lines.leave(shape);
    this.room.lines.enter(shape);
  }
}
