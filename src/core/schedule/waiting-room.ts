import { SetMap } from "../model/collections.ts";
import { isRefusedOutright, type Wait } from "../model/wait.ts";
import { hostPinOf } from "../rules/node-filter.ts";
import { applicationKey, type Gang, type Pod } from "../state/pod.ts";
import type { Account, QueueUsage } from "../state/usage.ts";
import { type Context, refOf } from "./context.ts";
import { gangShortfall } from "./gang-size.ts";
import { Lines } from "./lines.ts";
import { Parking } from "./parking.ts";
import { Shape, type Ticket, Waiter } from "./waiter.ts";

/** A status condition's message, and an event's note, must stay under 1,024 bytes. */
const MAX_MESSAGE_LENGTH = 1000;

/** The pods that wait: their shapes, which of those are in line or parked, and what their statuses say. */
export class WaitingRoom {
  readonly waiters = new Map<Pod, Waiter>();
  readonly shapes = new Map<string, Shape>();
  readonly shapesByQueue = new SetMap<string, Shape>();
  readonly byGang = new SetMap<Gang, Waiter>();
  /** Those that name a host, whose partition may change. */
  readonly pinned = new Set<Waiter>();
  readonly lines: Lines;
  readonly parking: Parking;

  // Work for later in the step.
  /** Pods, waiting or placed, whose rules or admission must be worked out again. */
  readonly stale = new Set<Pod>();
  readonly changedGangs = new Set<Gang>();
  /** Queues that have lost a pod, and may now be idle. */
  readonly quietQueues = new Set<string>();
  /** Parked shapes that have not been considered for preemption since. */
  readonly newlyParked = new Set<Shape>();
  /** Parked shapes with pods that may not have been told why. */
  readonly unannounced = new Set<Shape>();
  readonly dropped = new Set<Shape>();
  /** Pods that admission has refused, and that have not been told. */
  readonly refused = new Set<Waiter>();

  /** Waiters that the start of another pod admits afresh: by their owner's UID, and by their application. */
  private readonly dependants = new SetMap<string, Waiter>();
  private readonly context: Context;

  constructor(context: Context) {
    this.context = context;
    this.lines = new Lines(context);
    this.parking = new Parking(context);
  }

  /** What the indexes read of the pod must not change until it is removed. */
  add(waiter: Waiter): void {
    const { pod } = waiter;
    this.waiters.set(pod, waiter);
    if (pod.facts.ownerPod !== undefined) this.dependants.add(pod.facts.ownerPod, waiter);
    if (pod.gang) this.byGang.add(pod.gang, waiter);
    if (hostPinOf(pod.request)) this.pinned.add(waiter);
    this.stale.add(pod);
  }

  remove(waiter: Waiter): void {
    const { pod } = waiter;
    this.takeTicket(waiter);
    this.waiters.delete(pod);
    this.pinned.delete(waiter);
    this.refused.delete(waiter);
    if (pod.facts.ownerPod !== undefined) this.dependants.remove(pod.facts.ownerPod, waiter);
    if (pod.gang) this.byGang.remove(pod.gang, waiter);
  }

  readmitWhere(isAffected: (waiter: Waiter) => boolean): void {
    for (const waiter of this.waiters.values()) if (isAffected(waiter)) this.stale.add(waiter.pod);
  }

  get hasDependants(): boolean {
    return this.dependants.size > 0;
  }

  readmitDependantsOf(key: string): void {
    for (const { pod } of this.dependants.of(key)) if (!pod.seat) this.stale.add(pod);
  }

  giveTicket(waiter: Waiter, ticket: Ticket): void {
    waiter.ticket = ticket;
    this.countPending(waiter, ticket, 1);
    if (this.context.queues.get(ticket.queue)!.limitsApplications)
      this.dependants.add(applicationKey(ticket.identity), waiter);
    this.context.timers.cancel(waiter.failTimer);
    waiter.failTimer = undefined;
    this.join(waiter);
  }

  takeTicket(waiter: Waiter): void {
    const { ticket } = waiter;
    if (!ticket) return;
    this.leave(waiter);
    this.countPending(waiter, ticket, -1);
    if (this.dependants.size > 0) this.dependants.remove(applicationKey(ticket.identity), waiter);
    this.quietQueues.add(ticket.queue);
    waiter.ticket = undefined;
  }

  /** Moves the waiter to another shape if it no longer belongs in its own. Returns whether it did. */
  refile(waiter: Waiter): boolean {
    const { shape, pod } = waiter;
    if (!shape) return false;
    // Nothing else in the key can change while the waiter keeps its ticket.
    const mayHaveMoved =
      waiter.filedAt !== pod.countersVersion || pod.gang || this.context.queues.get(shape.queue)!.limitsApplications;
    if (!mayHaveMoved || shape.key === this.shapeKeyOf(waiter)) return false;
    this.leave(waiter);
    this.join(waiter);
    return true;
  }

  /** Takes the waiter out of its shape. It stays pending. */
  leave(waiter: Waiter): void {
    const { shape } = waiter;
    if (!shape) return;
    waiter.shape = undefined;
    if (shape.waiters.size === 1) {
      this.lines.leave(shape);
      this.parking.forget(shape);
      this.shapes.delete(shape.key);
      this.shapesByQueue.remove(shape.queue, shape);
      this.newlyParked.delete(shape);
      this.unannounced.delete(shape);
      this.dropped.add(shape);
    }
    shape.waiters.remove(waiter);
    shape.untold.delete(waiter);
    this.lines.headChanged(shape);
    if (shape.gang && shape.waiters.size > 0) this.parking.woken.add(shape);
  }

  /** The shape's option has failed, and it goes to the line of its next. */
  advance(shape: Shape): void {
    this.lines.leave(shape);
    shape.turn++;
    this.lines.enter(shape);
  }

  park(shape: Shape): void {
    this.lines.leave(shape);
    shape.parked = true;
    shape.departure = undefined;
    this.newlyParked.add(shape);
    this.unannounced.add(shape);
  }

  /** Puts the shapes that have been woken back in the line of their first option. */
  recall(): void {
    this.parking.offerRoom();
    if (this.parking.woken.size === 0) return;
    for (const shape of this.parking.woken) {
      this.parking.forget(shape);
      if (shape.rest) {
        shape.rest.wasWoken = true;
        continue;
      }
      this.lines.leave(shape);
      shape.turn = 0;
      shape.parked = false;
      shape.failure = undefined;
      this.lines.enter(shape);
      this.context.state.work += 1;
    }
  }

  /** Has the pod's status say why it waits, unless it says so already. */
  tell(waiter: Waiter, { reason, message }: Wait, nominatedNode?: string): void {
    const { context } = this;
    const wait = {
      reason,
      message:
        message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH - 3).toWellFormed()}...` : message,
    };
    const isNews =
      waiter.wait?.reason !== reason || waiter.wait.message !== wait.message || waiter.nominatedNode !== nominatedNode;
    waiter.wait = wait;
    waiter.nominatedNode = nominatedNode;
    if (isNews) context.decisions.push({ kind: "wait", pod: refOf(waiter.pod), wait, nominatedNode });

    const { failRefusedAfterMs } = context.settings;
    if (failRefusedAfterMs !== undefined && isRefusedOutright(reason)) {
      const fail = (): void =>
        void context.decisions.push({ kind: "fail", pod: refOf(waiter.pod), wait: waiter.wait! });
      waiter.failTimer ??= context.timers.set(context.now + failRefusedAfterMs, fail);
    } else {
      context.timers.cancel(waiter.failTimer);
      waiter.failTimer = undefined;
    }
  }

  private join(waiter: Waiter): void {
    const key = this.shapeKeyOf(waiter);
    const existing = this.shapes.get(key);
    const shape =
      existing ?? new Shape(key, waiter.ticket!.queue, key === waiter.pod.gang?.key ? waiter.pod.gang : undefined);
    waiter.shape = shape;
    waiter.filedAt = waiter.pod.countersVersion;
    shape.waiters.push(waiter);
    if (shape.announced) shape.untold.add(waiter);
    if (!existing) {
      this.shapes.set(key, shape);
      this.shapesByQueue.add(shape.queue, shape);
      this.lines.enter(shape);
    } else if (shape.gang) this.parking.woken.add(shape);
    else if (shape.parked) this.unannounced.add(shape);
    this.lines.headChanged(shape);
  }

  /** Holds all that any rule or limit reads of the pod, and nothing else, so that as many pods as possible share it. */
  private shapeKeyOf({ pod, ticket }: Waiter): string {
    const { state, queues } = this.context;
    if (gangShortfall(state, pod) > 0) return pod.gang!.key;
    const { queue: path, identity, rulebook, options } = ticket!;
    const queue = queues.get(path)!;
    let key = `${rulebook.id} ${path} ${options[0]!.partition} ${options.length}`;
    for (const { id } of pod.counters) key += ` ${id}`;
    for (const { name, ephemeral } of pod.facts.claims) key += ` claim ${name} ${ephemeral && pod.facts.uid}`;
    const isRunning = queue.limitsApplications && state.ledger.of("root").applications.has(applicationKey(identity));
    if (isRunning || queue.spec.ordering === "Fair") key += `\n${applicationKey(identity)}`;
    if ((queue.userLimits.userMinimumPercent ?? queue.userLimits.userMaximumPercent) !== undefined)
      key += `\n${identity.user}`;
    return key;
  }

  private countPending({ pod }: Waiter, { queue, identity, options }: Ticket, change: 1 | -1): void {
    const leaf = this.context.state.ledger.of(queue);
    const own = leaf.accountIn(options[0]!.partition);
    for (let usage: QueueUsage | undefined = leaf; usage; usage = usage.parent) usage.waiting += change;
    for (let account: Account | undefined = own; account; account = account.parent)
      account.pending.add(pod.request.resources, change);
    // With one user fewer waiting, each of the others may have more.
    if (own.waitingUsers.add(identity.user, change) === 0 && own.waitingUsers.size > 0) this.parking.released(queue);
  }
}
