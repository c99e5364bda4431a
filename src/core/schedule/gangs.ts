import { getOrCreate, isSameData } from "../model/collections.ts";
import { LIMITS } from "../model/limits.ts";
import type { Wait } from "../model/wait.ts";
import type { Gang } from "../state/pod.ts";
import type { Account } from "../state/usage.ts";
import type { Context } from "./context.ts";
import { gangShortfall, gangSize, minResourcesOf, remainderOf } from "./gang-size.ts";
import type { Moves } from "./moves.ts";
import type { Timer } from "./timers.ts";
import type { Shape, Waiter } from "./waiter.ts";
import type { WaitingRoom } from "./waiting-room.ts";

/** Why the waiting members cannot be planned at all, if they cannot. */
export function gangProblem({ state }: Context, { gang, head, waiters }: Shape): Wait | undefined {
  const size = gangSize(state, head.pod);
  if (size === undefined) return { reason: "WaitingForGang", message: `its PodGroup ${gang!.key} does not exist` };
  if (size > LIMITS.gangSize) {
    const message = `its PodGroup ${gang!.key} has a minMember of ${size}, and the limit is ${LIMITS.gangSize}`;
    return { reason: "InvalidRequest", message };
  }
  const terms = { size: ({ pod }: Waiter) => gangSize(state, pod), queue: ({ ticket }: Waiter) => ticket!.queue };
  for (const [what, read] of Object.entries(terms)) {
    const first = read(head);
    if (waiters.items.every((waiter) => read(waiter) === first)) continue;
    const listed = [...new Set(waiters.items.map((waiter) => String(read(waiter))))].sort().join(" and ");
    const message = `the members of gang ${gang!.key} must agree on its ${what}, but have ${listed}`;
    return { reason: "InvalidRequest", message };
  }
  if (waiters.size >= gangShortfall(state, head.pod)) return undefined;
  return {
    reason: "WaitingForGang",
    message: `gang ${gang!.key} needs ${size} members, and some are missing, gated or refused`,
  };
}

interface Clocks {
  /** Runs while the gang is partly bound and a member waits. */
  release?: Timer;
  /** When its `minResources` are no longer kept for it. */
  promiseEnd?: Timer;
}

/** Follows each gang as its members come and go: who waits together, what is kept for it, and when it is given up. */
export class Gangs {
  private readonly context: Context;
  private readonly room: WaitingRoom;
  private readonly moves: Moves;
  private readonly clocks = new Map<Gang, Clocks>();

  constructor(context: Context, room: WaitingRoom, moves: Moves) {
    this.context = context;
    this.room = room;
    this.moves = moves;
  }

  review(gang: Gang): void {
    const { room } = this;
    const waiters = room.byGang.of(gang);
    for (const waiter of waiters) room.refile(waiter);
    this.context.state.work += waiters.size;
    const shape = room.shapes.get(gang.key);
    if (shape) {
      shape.rest = undefined;
      room.parking.woken.add(shape);
    }

    const clocks = getOrCreate(this.clocks, gang, (): Clocks => ({}));
    this.watchForStranding(gang, clocks);
    this.keepPromise(gang, clocks);
    if (!clocks.release && !clocks.promiseEnd) this.clocks.delete(gang);
  }

  /** With no member waiting, a gang below its size may simply be finishing, so it is left alone. */
  private watchForStranding(gang: Gang, clocks: Clocks): void {
    const { state, timers, now, settings } = this.context;
    const waiters = [...this.room.byGang.of(gang)];
    // A member whose binds are refused looks placed during each try, which must not stop the clock.
    const doubtful = waiters.filter(({ pod, refusedBinds }) => refusedBinds > 0 && gang.running.has(pod));
    const member = doubtful[0] ?? waiters.find(({ pod }) => !gang.running.has(pod));
    const shortfall = member ? gangShortfall(state, member.pod) + doubtful.length : 0;
    if (settings.preemption && gang.running.size > doubtful.length && shortfall > 0 && shortfall < Infinity) {
      clocks.release ??= timers.set(now + settings.gangTimeoutMs, () => this.release(gang, clocks));
    } else {
      timers.cancel(clocks.release);
      clocks.release = undefined;
    }
  }

  private release(gang: Gang, clocks: Clocks): void {
    const seconds = this.context.settings.gangTimeoutMs / 1000;
    const message = `Released with its gang ${gang.key}, which ran below its size for ${seconds} s with a member that could not start`;
    clocks.release = undefined;
    this.room.changedGangs.add(gang);
    for (const pod of Array.from(gang.running))
      if (pod.seat!.status === "bound") this.moves.evict(pod, "GangReleased", message);
  }

  /** Spark asks for its executors only once its driver runs, so their room is kept from the driver's start. */
  private keepPromise(gang: Gang, clocks: Clocks): void {
    const { state, timers, now, settings } = this.context;
    const [any] = gang.members;
    const minResources = any && minResourcesOf(state, any);
    const members = minResources ? [...gang.members] : [];
    const seated = members.filter(({ seat, leaving }) => seat?.node.partition && !leaving);
    const [first] = seated;
    if (!first) {
      timers.cancel(clocks.promiseEnd);
      clocks.promiseEnd = undefined;
      return this.setPromise(gang, undefined);
    }
    if (gang.running.size > 0) {
      const startedAt = seated.reduce((earliest, { facts }) => Math.min(earliest, facts.boundAt ?? now), now);
      clocks.promiseEnd ??= timers.set(startedAt + settings.gangTimeoutMs, () => this.room.changedGangs.add(gang));
    }
    const { node, charge } = first.seat!;
    const account = state.ledger.of(charge!.queue).accountIn(node.partition!.name);
    if (clocks.promiseEnd && clocks.promiseEnd.at <= now) return this.setPromise(gang, undefined);
    const served = seated.concat(members.filter(({ facts }) => facts.phase === "Succeeded"));
    this.setPromise(gang, { account, resources: remainderOf(minResources!, served) });
  }

  private setPromise(gang: Gang, promise: Gang["promise"]): void {
    const old = gang.promise;
    if (old?.account === promise?.account && isSameData(old?.resources, promise?.resources)) return;
    for (const [each, change] of [
      [old, -1],
      [promise, 1],
    ] as const) {
      for (let account: Account | undefined = each?.account; account; account = account.parent)
        account.promised.add(each!.resources, change);
    }
    gang.promise = promise;
    this.context.version++;
    if (old) this.room.parking.released(old.account.queue.path);
  }
}
