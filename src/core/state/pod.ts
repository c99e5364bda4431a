import { Counts, type Pooled } from "../model/collections.ts";
import type { Identity } from "../model/queue.ts";
import type { PodFacts, PodRequest } from "../model/pod.ts";
import type { Resources } from "../model/resources.ts";
import type { VolumeChoice } from "../model/storage.ts";
import type { Counter, Guard } from "./counter.ts";
import type { Node } from "./node.ts";
import type { Account } from "./usage.ts";

/** One copy of a request for all the pods that make it. */
export interface SharedRequest extends Pooled {
  readonly id: number;
  readonly request: PodRequest;
}

/** Who pays for a pod. */
export interface Charge {
  readonly queue: string;
  readonly borrowed: boolean;
  readonly identity: Identity;
}

export interface Seat {
  readonly node: Node;
  /** A held seat keeps room for a pod that does not fit yet. An assumed one is decided but not yet seen bound. */
  status: "held" | "assumed" | "bound";
  /** Absent on another scheduler's pod. */
  readonly charge?: Charge;
  readonly volumes?: readonly VolumeChoice[];
}

/** A pod that is placed, waits for Sennit, or has succeeded in a gang. */
export class Pod {
  facts: PodFacts;
  shared: SharedRequest;
  /** Its own, or the one that it inherits. */
  application: string;
  gang?: Gang;
  seat?: Seat;
  /** The counters that count it once it is placed, oldest first. */
  counters: Counter[] = [];
  /** Rises whenever `counters` changes. */
  countersVersion = 0;
  /** The bounds that it holds later pods to. */
  guards: readonly Guard[] = [];
  /** When Sennit decided to evict it. */
  evictedAt?: number;
  /** Its eviction was refused, so it is no victim until then. */
  sparedUntil = 0;

  constructor(facts: PodFacts, shared: SharedRequest) {
    this.facts = facts;
    this.shared = shared;
    this.application = facts.application;
  }

  get request(): PodRequest {
    return this.shared.request;
  }

  /** It keeps its room until it is gone, but there is no need to evict it. */
  get leaving(): boolean {
    return this.evictedAt !== undefined || this.facts.deletedAt !== undefined;
  }

  /** Evicting a driver ends its application, and nothing replaces a pod without an owner. */
  get goesLast(): boolean {
    return this.request.driver || !this.facts.owner;
  }
}

export function startOf({ facts }: Pod): number {
  return facts.boundAt ?? facts.createdAt;
}

export class Gang {
  /** `namespace/name`, which is also the key of its PodGroup. */
  readonly key: string;
  readonly members = new Set<Pod>();
  /** Placed and not leaving. */
  readonly running = new Set<Pod>();
  /** By the UID of their owner, or the empty string. */
  readonly succeeded = new Counts<string>();
  /** The part of its `minResources` that is kept for members yet to come. */
  promise?: { readonly account: Account; readonly resources: Resources };

  constructor(key: string) {
    this.key = key;
  }
}

export function applicationKey({ namespace, application }: Identity): string {
  return `${namespace}/${application}`;
}
