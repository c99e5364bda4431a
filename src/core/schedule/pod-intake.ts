import { SetMap } from "../model/collections.ts";
import { DEFAULT_QUEUE } from "../model/names.ts";
import type { PodFacts } from "../model/pod.ts";
import { Refusal } from "../model/wait.ts";
import { identityOf } from "../queues/identity.ts";
import type { Charge, Pod } from "../state/pod.ts";
import { addPod, nodeNamed, refile, removePod, setApplication, updateIfHarmless, updatePod } from "../state/roster.ts";
import { admit, isNamespaceFull, NAMESPACE_FULL, originOf } from "./admission.ts";
import type { Allowances } from "./allowances.ts";
import type { AutoQueues } from "./auto-queues.ts";
import type { Context } from "./context.ts";
import type { Holds } from "./holds.ts";
import type { Launches } from "./launches.ts";
import type { Moves } from "./moves.ts";
import { Waiter } from "./waiter.ts";
import type { WaitingRoom } from "./waiting-room.ts";

export interface PodIntakeParts {
  readonly room: WaitingRoom;
  readonly moves: Moves;
  readonly holds: Holds;
  readonly launches: Launches;
  readonly autoQueues: AutoQueues;
  readonly allowances: Allowances;
}

/** Follows each pod through its life: waiting, decided, bound, gone. */
export class PodIntake {
  /** Our placed pods whose binding recorded no queue, which are charged where the mappings send them now. */
  readonly unrecorded = new Set<Pod>();
  /** Pods whose namespace has new labels, so that other counters may count them. */
  readonly misfiled = new Set<Pod>();
  /** By namespace, the pods that were refused because its rules cost too much already. */
  private readonly overflow = new SetMap<string, Pod>();
  private readonly context: Context;
  private readonly parts: PodIntakeParts;

  constructor(context: Context, parts: PodIntakeParts) {
    this.context = context;
    this.parts = parts;
  }

  apply(uid: string, facts: PodFacts | undefined): void {
    const pod = this.context.state.pods.get(uid);
    if (!facts || !matters(facts)) {
      if (pod) this.remove(pod, facts);
    } else if (!pod) this.takeIn(addPod(this.context.state, facts));
    else if (pod.seat?.status === "assumed" && facts.node === undefined) {
      // The bind is on its way, and nothing that can still change in the pod would stop it.
      if (!updateIfHarmless(pod, facts)) this.changeInFlight(pod, facts);
    } else if (!this.absorb(pod, facts)) this.renew(pod, facts);
  }

  /** Works out a stale pod's rules again and, if it waits, admits it. */
  refresh(pod: Pod): void {
    const { context } = this;
    const { room, holds, allowances } = this.parts;
    const waiter = room.waiters.get(pod);
    if (waiter) holds.release(waiter);
    room.stale.delete(pod);
    if (this.misfiled.delete(pod)) refile(context.state, pod, () => undefined);
    if (!waiter || pod.seat) return this.refreshPlaced(pod);
    if (allowances.putsOffAdmission(waiter)) return;
    const before = context.state.work;
    this.readmit(waiter);
    allowances.charge(pod.facts.namespace, context.state.work - before, 1);
  }

  /** One at a time, since each may fill its namespace again. Returns whether there was any. */
  retryOverflow(): boolean {
    for (const [namespace, [pod]] of this.overflow) {
      if (isNamespaceFull(this.context, namespace)) continue;
      this.overflow.remove(namespace, pod!);
      this.parts.room.stale.add(pod!);
      return true;
    }
    return false;
  }

  private readmit(waiter: Waiter): void {
    const { context } = this;
    const { room, holds, autoQueues } = this.parts;
    const { pod } = waiter;
    const isAgain = waiter.since !== undefined;
    // A creation time is rounded down to the second, and no wait may be counted as longer than it was.
    waiter.since ??= Math.min(context.now, pod.facts.createdAt + 999);
    if (waiter.retry) return;
    autoQueues.withdraw(waiter);
    room.takeTicket(waiter);
    if (pod.gang) room.changedGangs.add(pod.gang);
    const ticket = admit(context, pod);
    waiter.refusal = ticket instanceof Refusal ? ticket : undefined;
    if (ticket === NAMESPACE_FULL) this.overflow.add(pod.facts.namespace, pod);
    // Its shape depends on which counters count it, so it comes round again once they are filled.
    if (context.state.census.unfilled.size > 0) return void room.stale.add(pod);
    if (ticket instanceof Refusal) room.refused.add(waiter);
    else if (!autoQueues.isOpen(ticket.queue)) autoQueues.want(waiter, ticket.queue);
    else {
      room.giveTicket(waiter, ticket);
      if (isAgain) room.parking.woken.add(waiter.shape!);
      if (waiter.heldAt) holds.resuming.add(waiter);
    }
    if (!waiter.ticket) waiter.heldAt = undefined;
  }

  private takeIn(pod: Pod, earlier?: Waiter): void {
    const { room, moves } = this.parts;
    const { node, phase, request, assigned } = pod.facts;
    if (pod.gang) room.changedGangs.add(pod.gang);
    if (phase === "Succeeded") return;
    if (node === undefined) return room.add(earlier ?? new Waiter(pod, this.context.state.nextId()));
    if (request.ours && assigned?.queue === undefined) this.unrecorded.add(pod);
    moves.seat(pod, {
      node: nodeNamed(this.context.state, node),
      status: "bound",
      charge: request.ours ? this.chargeOf(pod) : undefined,
    });
    if (request.ours || request.podTerms.length > 0 || pod.guards.length > 0) room.stale.add(pod);
  }

  /** Takes in an update that moves nothing, as when our own bind or a status comes back. */
  private absorb(pod: Pod, facts: PodFacts): boolean {
    const { seat } = pod;
    const isWaiting = facts.node === undefined;
    const isInPlace = isWaiting
      ? seat?.status !== "bound"
      : !!seat &&
        seat.status !== "held" &&
        seat.node.name === facts.node &&
        (facts.assigned?.queue ?? seat.charge?.queue) === seat.charge?.queue;
    if (!isInPlace || !updateIfHarmless(pod, facts)) return false;
    if (!isWaiting && seat!.status === "assumed") {
      this.stopWaiting(pod);
      // Preparing volumes for a pod that someone else has bound is given up, along with its seat.
      if (!pod.seat) return false;
      seat!.status = "bound";
      this.context.version++;
    }
    return true;
  }

  private renew(pod: Pod, facts: PodFacts): void {
    const { state, rulebooks } = this.context;
    const waiter = this.parts.room.waiters.get(pod);
    this.takeOut(pod);
    updatePod(state, pod, facts);
    setApplication(state, pod, facts.assigned?.application ?? facts.application);
    if (facts.phase === "Succeeded") rulebooks.withdraw(pod);
    if (waiter) waiter.retry = waiter.failTimer = undefined;
    this.takeIn(pod, waiter);
  }

  private changeInFlight(pod: Pod, facts: PodFacts): void {
    const { room } = this.parts;
    const waiter = room.waiters.get(pod)!;
    room.remove(waiter);
    if (pod.gang) room.changedGangs.add(pod.gang);
    updatePod(this.context.state, pod, facts);
    room.add(waiter);
    room.parking.signal("nodes");
  }

  private remove(pod: Pod, last: PodFacts | undefined): void {
    const { state, rulebooks } = this.context;
    const charge = pod.seat?.charge;
    if (charge && (pod.evictedAt !== undefined || (last ?? pod.facts).disrupted))
      this.parts.moves.slots.keep(charge, pod.request.driver);
    this.takeOut(pod);
    rulebooks.withdraw(pod);
    state.budgets.refund(pod);
    removePod(state, pod);
    this.misfiled.delete(pod);
  }

  private takeOut(pod: Pod): void {
    const { room, moves } = this.parts;
    this.stopWaiting(pod);
    moves.unseat(pod);
    if (pod.gang) room.changedGangs.add(pod.gang);
    room.stale.delete(pod);
    this.unrecorded.delete(pod);
  }

  private stopWaiting(pod: Pod): void {
    const { room, holds, launches, autoQueues } = this.parts;
    const waiter = room.waiters.get(pod);
    if (!waiter) return;
    holds.release(waiter);
    launches.withdraw(waiter);
    autoQueues.withdraw(waiter);
    this.context.timers.cancel(waiter.retry);
    this.context.timers.cancel(waiter.failTimer);
    room.remove(waiter);
    this.overflow.remove(pod.facts.namespace, pod);
    if (pod.gang && waiter.refusedBinds > 0) room.changedGangs.add(pod.gang);
  }

  private refreshPlaced(pod: Pod): void {
    const { room, moves } = this.parts;
    const { seat, guards } = pod;
    if (!seat) return;
    const charge = this.unrecorded.has(pod) ? this.chargeOf(pod) : seat.charge;
    if (charge?.queue !== seat.charge?.queue) {
      moves.unseat(pod);
      moves.seat(pod, { ...seat, node: nodeNamed(this.context.state, seat.node.name), charge });
    }
    this.context.rulebooks.assign(pod);
    this.context.rulebooks.enforce(pod);
    if (pod.guards !== guards) room.parking.guardsWent(guards);
  }

  private chargeOf(pod: Pod): Charge {
    const { queue, borrowed = false } = pod.facts.assigned ?? {};
    if (queue !== undefined)
      return { queue, borrowed, identity: identityOf(pod, this.context.settings.trustUserAnnotations) };
    const { identity, destination } = originOf(this.context, pod);
    const isKnown =
      !(destination instanceof Refusal) &&
      !!(this.context.queues.get(destination.path) ?? this.context.queues.prospect(destination.path));
    return { queue: isKnown ? destination.path : DEFAULT_QUEUE, borrowed, identity };
  }
}

/** A finished pod holds nothing, but a gang's succeeded members count towards its size. */
function matters({ phase, node, deletedAt, request }: PodFacts): boolean {
  if (phase === "Succeeded" || phase === "Failed") return phase === "Succeeded" && request.ours && !!request.gang;
  return node !== undefined || (request.ours && !request.gated && deletedAt === undefined);
}
