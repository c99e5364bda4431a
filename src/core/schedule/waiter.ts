import { Heap, type HeapItem } from "../model/heap.ts";
import type { Limit } from "../model/obstacle.ts";
import type { Identity } from "../model/queue.ts";
import type { Resources } from "../model/resources.ts";
import { reservedNodeIn, type Wait } from "../model/wait.ts";
import type { Destination } from "../queues/routing.ts";
import type { Plan, Rulebook } from "../rules/rulebook.ts";
import type { Rejection } from "../rules/survey.ts";
import type { Node } from "../state/node.ts";
import type { Gang, Pod } from "../state/pod.ts";
import type { Timer } from "./timers.ts";

/** One place that a pod may go. */
export interface Option {
  readonly partition: string;
  readonly borrowed: boolean;
  readonly plan: Plan;
}

/** What admission settled for a pod. */
export interface Ticket {
  readonly destination: Destination;
  readonly queue: string;
  readonly identity: Identity;
  readonly rulebook: Rulebook;
  /** In order of preference, with partitions to borrow from last. */
  readonly options: readonly Option[];
}

/** Room is held until evicted pods have left, or as a reservation until running pods have finished. */
export type HoldKind = "eviction" | "reservation";

/** One of our pods, from when it is first seen until it is seen bound. */
export class Waiter implements HeapItem {
  heapIndex = -1;
  readonly pod: Pod;
  readonly createdAt: number;
  /** Creation times are whole seconds, so the order of arrival breaks ties. */
  readonly sequence: number;
  /** When its wait began. Unset until the first step after it arrives. */
  since?: number;
  /** Set while it is counted as pending in its queue. */
  ticket?: Ticket;
  /** Set instead when admission refused it. */
  refusal?: Wait;
  shape?: Shape;
  /** The version of the pod's counters when it joined its shape. */
  filedAt?: number;
  /** The node that is held for it, or that was before a restart or a change to the rules. */
  heldAt?: { readonly node: string; readonly kind: HoldKind };
  /** What its status has been told. */
  wait?: Wait;
  nominatedNode?: string;
  refusedBinds = 0;
  lapsedReservations = 0;
  /** Set while it backs off after a refused bind. */
  retry?: Timer;
  failTimer?: Timer;

  constructor(pod: Pod, sequence: number) {
    this.pod = pod;
    this.createdAt = pod.facts.createdAt;
    this.sequence = sequence;
    this.adoptStatus();
  }

  /** Takes over from the controller that wrote the pod's status: this one before a restart, or the leader. */
  adoptStatus(): void {
    const { reported, nominatedNode } = this.pod.facts;
    this.wait = reported;
    this.nominatedNode = nominatedNode;
    const node = nominatedNode ?? (reported && reservedNodeIn(reported));
    this.heldAt = node === undefined ? undefined : { node, kind: nominatedNode ? "eviction" : "reservation" };
  }
}

type Age = Pick<Waiter, "createdAt" | "sequence">;

export function byAge(a: Age, b: Age): number {
  return a.createdAt - b.createdAt || a.sequence - b.sequence;
}

/** Why a shape's last turn came to nothing. */
export type Failure =
  | { readonly kind: "noNode" }
  | { readonly kind: "limit"; readonly limit: Limit }
  | { readonly kind: "gangNoNode"; readonly member: Waiter; readonly rejections: readonly Rejection[] }
  | { readonly kind: "gangNotReady"; readonly wait: Wait };

/** A pod's leaving. If the gap that it left is too small for a waiting pod, smaller ones may keep taking such gaps. */
export interface Departure {
  readonly node: Node;
  readonly resources: Resources;
}

/** Waiting pods that no rule can tell apart, so one failure speaks for them all; or the waiting members of a gang. */
export class Shape {
  readonly key: string;
  /** That of its first pod. Only a gang's members can differ, and that is refused. */
  readonly queue: string;
  readonly gang?: Gang;
  readonly waiters = new Heap<Waiter>(byAge);
  /** The option in whose line it stands. */
  turn = 0;
  /** Set once an option has failed. The shape is parked when they all have. */
  failure?: Failure;
  parked = false;
  /** While set it stays parked, so it is still told why it waits and may still claim room. */
  rest?: { wasWoken: boolean };
  /** The latest one that could have helped. */
  departure?: Departure;
  /** What its pods' statuses say, but for those that have yet to be told. */
  announced?: { readonly wait: Wait; readonly failure: Failure; readonly notBefore: number; readonly quietMs: number };
  readonly untold = new Set<Waiter>();

  constructor(key: string, queue: string, gang: Gang | undefined) {
    this.key = key;
    this.queue = queue;
    this.gang = gang;
  }

  /** The oldest. An empty shape is dropped at once. */
  get head(): Waiter {
    return this.waiters.first!;
  }
}
