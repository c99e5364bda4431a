import type { Strategy } from "../model/node.ts";
import type { Limit } from "../model/obstacle.ts";
import type { Demand } from "../queues/quotas.ts";
import { type Narrowing, Probe } from "../rules/probe.ts";
import type { Node } from "../state/node.ts";
import type { Partition } from "../state/partition.ts";
import type { Seat } from "../state/pod.ts";
import type { Context } from "./context.ts";
import { bestNode } from "./search.ts";
import type { Failure, Option, Waiter } from "./waiter.ts";

/** One waiter in one of its options. It changes nothing, and each answer is for the state as it is when asked. */
export class Attempt {
  readonly waiter: Waiter;
  readonly option: Option;
  readonly partition: Partition;
  readonly demand: Demand;
  private readonly context: Context;
  private readonly narrowing?: Narrowing;

  constructor(context: Context, waiter: Waiter, option: Option, narrowing?: Narrowing) {
    const { queue, identity } = waiter.ticket!;
    const { request, gang } = waiter.pod;
    this.context = context;
    this.waiter = waiter;
    this.option = option;
    this.narrowing = narrowing;
    this.partition = context.state.partitions.get(option.partition)!;
    this.demand = {
      queue: context.queues.get(queue)!,
      identity,
      partition: this.partition,
      borrowed: option.borrowed,
      resources: request.resources,
      driver: request.driver,
      hasEvicted: waiter.heldAt?.kind === "eviction",
      gang,
    };
  }

  limit(): Limit | undefined {
    return this.context.quotas.limitOn(this.demand);
  }

  probe(): Probe {
    return new Probe(this.context.state, this.waiter.pod, this.option.plan, this.narrowing);
  }

  /** The best node, whatever the queue's limits say. */
  search(strategy: Strategy = this.partition.facts.strategy): Node | undefined {
    return bestNode(this.context.state, this.probe(), this.partition, strategy);
  }

  /** The node that the pod would get now, or why it gets none. */
  outcome(): Node | Failure {
    const limit = this.limit();
    return limit ? { kind: "limit", limit } : (this.search() ?? { kind: "noNode" });
  }

  /** For a node that can take the pod. */
  seatOn(node: Node): Seat {
    const { queue, identity, borrowed } = this.demand;
    const volumes = this.waiter.pod.facts.claims.length > 0 ? this.probe().volumesAt(node) : undefined;
    return { node, status: "assumed", charge: { queue: queue.path, borrowed, identity }, volumes };
  }
}

/** What to report once one more option has failed. More nodes would not help a pod that a queue holds, so that stands. */
export function failureAfter(earlier: Failure | undefined, option: Option, latest: Failure): Failure {
  return earlier && (earlier.kind === "limit" || option.borrowed) ? earlier : latest;
}

/** A pod that its queue holds back does not borrow. */
export function isWorthTrying(option: Option, failure: Failure | undefined): boolean {
  return !option.borrowed || failure?.kind !== "limit";
}
