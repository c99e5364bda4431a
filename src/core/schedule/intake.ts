import { isSameData, store } from "../model/collections.ts";
import type { EngineEvent, Setback } from "../model/event.ts";
import { DEFAULT_PARTITION, parentPath } from "../model/names.ts";
import type { AttributeFacts, NodeFacts, PartitionFacts } from "../model/node.ts";
import type { QueueFacts } from "../model/queue.ts";
import type { Policy } from "../rules/policies.ts";
import { needsMarking, refreshNode } from "../state/membership.ts";
import type { Node } from "../state/node.ts";
import { IMPLICIT_DEFAULT, Partition } from "../state/partition.ts";
import type { Pod } from "../state/pod.ts";
import { forgetNodeIfUnused, nodeNamed } from "../state/roster.ts";
import type { Context } from "./context.ts";
import { PodIntake, type PodIntakeParts } from "./pod-intake.ts";
import { StorageIntake } from "./storage-intake.ts";

/**
 * Takes in events. Each only stores its facts and notes what they make stale; `settle` does the work, in slices, before
 * anything more is decided. So neither the order of events nor their number matters.
 */
export class Intake {
  /** Nodes whose labels or taint are not what they should be. */
  readonly unmarked = new Set<Node>();
  private readonly context: Context;
  private readonly parts: PodIntakeParts;
  private readonly pods: PodIntake;
  private readonly storage: StorageIntake;
  private readonly staleNodes = new Set<Node>();
  private readonly changedLeaves = new Set<string>();
  private nodesMoved = false;
  private allNodesStale = false;
  private allWaitersStale = false;

  constructor(context: Context, parts: PodIntakeParts) {
    this.context = context;
    this.parts = parts;
    this.pods = new PodIntake(context, parts);
    this.storage = new StorageIntake(context, parts.room.parking, parts.launches);
  }

  apply(event: EngineEvent): void {
    const { state } = this.context;
    const { key } = event;
    switch (event.kind) {
      case "pod":
        return this.pods.apply(key, event.facts);
      case "node":
        return this.setNode(key, event.facts);
      case "namespace":
        return store(state.census.namespaces, key, event.facts) ? this.namespaceChanged(key) : undefined;
      case "partition":
        return this.setPartition(key, event.facts);
      case "attribute":
        return this.setAttribute(key, event.facts);
      case "queue":
        return this.setQueue(key, event.facts);
      case "policy":
        return this.policyChanged(this.context.rulebooks.policies.set(key, event.facts));
      case "podGroup":
        return store(state.podGroups, key, event.facts) ? this.podGroupChanged(key) : undefined;
      case "budget":
        this.context.version++;
        return state.budgets.set(key, event.facts);
      case "claim":
      case "volume":
      case "storageClass":
      case "csiNode":
      case "attachment":
      case "csiDriver":
      case "storageCapacity":
        return this.storage.apply(event);
      default:
        return this.setback(event);
    }
  }

  /** Nodes first, since admission reads them. Returns whether everything is settled. */
  settle(): boolean {
    const { context, staleNodes } = this;
    const { room } = this.parts;
    if (this.allNodesStale) for (const node of context.state.nodes.values()) staleNodes.add(node);
    this.allNodesStale = false;
    if (!context.drain(staleNodes, 8, (node) => this.refreshNode(node))) return false;
    this.markStaleWaiters();
    const refresh = (pod: Pod): void => {
      this.pods.refresh(pod);
      this.fillCounters();
    };
    return this.fillCounters() && context.drain(room.stale, 5, refresh) && this.fillCounters();
  }

  /** Work that no decision waits for. Returns whether it is done, and has left nothing to settle. */
  tidy(): boolean {
    const { census } = this.context.state;
    return this.context.drain(census.retired, 2, (counter) => census.empty(counter)) && !this.pods.retryOverflow();
  }

  private fillCounters(): boolean {
    const { state } = this.context;
    return this.context.drain(state.census.unfilled, 2, (counter) => {
      const before = state.work;
      state.census.fill(counter);
      this.parts.allowances.charge(counter.payer!, state.work - before, 0);
    });
  }

  private setNode(name: string, facts: NodeFacts | undefined): void {
    const node = nodeNamed(this.context.state, name);
    node.facts = facts;
    this.staleNodes.add(node);
  }

  private refreshNode(node: Node): void {
    const { state } = this.context;
    const { room, moves } = this.parts;
    const before = node.partition;
    if (refreshNode(state, node)) {
      this.nodesMoved = true;
      state.work += 4 * node.pods.size;
      moves.vacated.add(node);
      for (const { gang } of node.pods) if (gang && node.partition !== before) room.changedGangs.add(gang);
    }
    if (needsMarking(node)) this.unmarked.add(node);
    else this.unmarked.delete(node);
    if (state.nodes.get(node.name) === node) forgetNodeIfUnused(state, node);
  }

  private markStaleWaiters(): void {
    const { changedLeaves, context } = this;
    const { room } = this.parts;
    if (this.nodesMoved) {
      context.version++;
      room.parking.signal("nodes");
      for (const { pod } of room.pinned) room.stale.add(pod);
    }
    if (this.allWaitersStale) room.readmitWhere(({ pod }) => pod.seat?.status !== "assumed");
    else if (changedLeaves.size > 0)
      room.readmitWhere(({ ticket, pod }) => (ticket ? changedLeaves.has(ticket.queue) : !pod.seat));
    if (this.allWaitersStale) for (const pod of this.pods.unrecorded) room.stale.add(pod);
    changedLeaves.clear();
    this.nodesMoved = this.allWaitersStale = false;
  }

  private setPartition(name: string, facts: PartitionFacts | undefined): void {
    const { partitions } = this.context.state;
    const settings = facts ?? (name === DEFAULT_PARTITION ? IMPLICIT_DEFAULT : undefined);
    const partition = partitions.get(name);
    if (isSameData(partition?.facts, settings)) return;
    if (!settings) partitions.delete(name);
    else if (partition) partition.facts = settings;
    else partitions.set(name, new Partition(settings));
    this.allNodesStale = true;
    this.rulesChanged();
  }

  private setAttribute(name: string, facts: AttributeFacts | undefined): void {
    const { state, rulebooks } = this.context;
    const oldType = state.attributes.get(name)?.type;
    if (!store(state.attributes, name, facts)) return;
    this.allNodesStale = true;
    if (oldType === facts?.type) return;
    rulebooks.attributesVersion++;
    for (const pod of rulebooks.podsWithExpressions()) this.parts.room.stale.add(pod);
    this.context.version++;
  }

  private setQueue(path: string, facts: QueueFacts | undefined): void {
    const { queues } = this.context;
    const old = queues.facts.get(path);
    if (!queues.set(path, facts)) return;
    this.parts.autoQueues.queueChanged(path);
    // Auto-created leaves come and go all day. One under its own parent changes where no other pod goes.
    const isRoutine =
      (old?.autoCreated ?? true) &&
      (facts?.autoCreated ?? true) &&
      !!queues.get(parentPath(path) ?? "")?.spec.autoCreate &&
      !queues.mappings.lookForLeaves;
    this.context.version++;
    if (isRoutine) this.changedLeaves.add(path);
    else this.rulesChanged();
  }

  private rulesChanged(): void {
    this.context.version++;
    this.allWaitersStale = true;
    this.parts.autoQueues.settingsChanged = true;
  }

  private policyChanged(versions: readonly Policy[]): void {
    const { policies } = this.context.rulebooks;
    for (const policy of versions) for (const pod of policies.podsOf(policy)) this.parts.room.stale.add(pod);
    this.context.version += versions.length;
  }

  private namespaceChanged(namespace: string): void {
    const { room } = this.parts;
    for (const pod of this.context.state.census.podsIn(namespace)) {
      this.pods.misfiled.add(pod);
      room.stale.add(pod);
      this.nodesMoved = true;
    }
  }

  private podGroupChanged(key: string): void {
    const gang = this.context.state.gangs.get(key);
    if (gang) this.parts.room.changedGangs.add(gang);
  }

  private setback({ kind, key, message }: Setback): void {
    const { room, moves, launches, autoQueues } = this.parts;
    const pod = this.context.state.pods.get(key);
    const waiter = pod && room.waiters.get(pod);
    if (kind === "queueRefused") autoQueues.refuse(key, message);
    if (kind === "bindRefused" && waiter) launches.refuse(waiter, message);
    if (kind === "evictionRefused" && pod?.seat && pod.evictedAt !== undefined) moves.spare(pod);
  }
}
