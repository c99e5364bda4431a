import { isSameData } from "../model/collections.ts";
import { DEFAULT_PARTITION } from "../model/names.ts";
import { amountOf } from "../model/resources.ts";
import type { Node } from "./node.ts";
import type { Partition } from "./partition.ts";
import { applicationKey, type Charge, type Pod, type Seat } from "./pod.ts";
import type { State } from "./state.ts";
import { type Account, addUnder, type QueueUsage } from "./usage.ts";

// Every count that depends on where pods are is kept here. `place` and `lift` run the same code with opposite signs,
// so one undoes the other exactly, provided that the pod and its node do not change in between.

export function place(state: State, pod: Pod, seat: Seat): void {
  pod.seat = seat;
  account(state, pod, seat, 1);
}

export function lift(state: State, pod: Pod): Seat {
  const seat = pod.seat!;
  account(state, pod, seat, -1);
  pod.seat = undefined;
  return seat;
}

/** Runs a change to these pods, or to their node, with the pods out of every count. */
export function whileLifted(state: State, pods: Iterable<Pod>, change: () => void): void {
  const seated = [...pods].filter((pod) => pod.seat);
  const seats = seated.map((pod) => lift(state, pod));
  change();
  seated.forEach((pod, index) => place(state, pod, seats[index]!));
}

/** Capacity is allocatable less other schedulers' pods. An unusable node adds only what our pods hold on it and will keep. */
export function recountCapacity(node: Node, partition: Partition, isMember: boolean): void {
  const contribution: Record<string, number> = {};
  const { usable } = node;
  for (const [name, allocatable] of isMember ? Object.entries(node.view.allocatable) : []) {
    const amount =
      (usable ? allocatable : Math.min(allocatable, node.used.of(name) - leavingOn(node, name))) -
      node.usedByOthers.of(name);
    if (amount > 0) contribution[name] = amount;
  }
  if (isSameData(contribution, node.contribution)) return;
  partition.capacity.add(node.contribution, -1);
  partition.capacity.add(contribution, 1);
  partition.capacityVersion++;
  node.contribution = contribution;
}

function leavingOn({ pods }: Node, resource: string): number {
  let sum = 0;
  for (const pod of pods) if (pod.leaving && pod.seat!.charge) sum += amountOf(pod.request.resources, resource);
  return sum;
}

function account(state: State, pod: Pod, seat: Seat, change: 1 | -1): void {
  const { node, charge } = seat;
  const held = seat.status === "held";
  toggle(node.pods, pod, change);
  node.cohorts = undefined;
  node.used.add(pod.request.resources, change);
  if (!charge) node.usedByOthers.add(pod.request.resources, change);
  if (pod.gang && !held && !pod.leaving) toggle(pod.gang.running, pod, change);
  if (pod.facts.claims.length > 0) state.storage.addUser(pod, seat, change);
  if (charge) enrol(state, pod, charge, held, change);

  const { partition } = node;
  if (!partition) return;
  partition.tree.touch(node);
  if (held || pod.leaving) partition.unsettled[change > 0 ? "add" : "remove"](node, pod);
  if (!charge || !node.usable) recountCapacity(node, partition, true);
  if (charge) bill(state, pod, charge, partition, held, change);
  else if (!isNodeAgent(pod)) partition.foreignPods += change;
  for (const counter of pod.counters) counter.add(seat, change);
  for (const guard of pod.guards) {
    const domain = guard.counter.spec.topology.domainOf(node);
    if (domain !== undefined) guard.holders.add(domain, change);
  }
}

function enrol(state: State, pod: Pod, charge: Charge, held: boolean, change: 1 | -1): void {
  const leaf = state.ledger.of(charge.queue);
  toggle(leaf.pods, pod, change);
  if (pod.request.driver) toggle(leaf.drivers, pod, change);
  for (let usage: QueueUsage | undefined = leaf; usage; usage = usage.parent) {
    if (!held) usage.running += change;
    usage.applicationPods?.add(applicationKey(charge.identity), change);
  }
}

function bill(state: State, pod: Pod, charge: Charge, partition: Partition, held: boolean, change: 1 | -1): void {
  const { resources, driver, priority } = pod.request;
  const usage = state.ledger.of(charge.queue);
  const leaf = usage.accountIn(partition.name);
  const borrowed = charge.borrowed && partition.name !== DEFAULT_PARTITION;
  for (let account: Account | undefined = leaf; account; account = account.parent) {
    (borrowed ? account.borrowed : held ? account.held : account.used).add(resources, change);
    if (pod.leaving) (borrowed ? account.leavingLoans : account.leaving).add(resources, change);
    if (driver) account.drivers.add(resources, change);
  }
  const home = borrowed ? usage.accountIn(DEFAULT_PARTITION) : leaf;
  if (borrowed) {
    for (let account: Account | undefined = home; account; account = account.parent)
      account.away.add(resources, change);
  }
  addUnder(home.byUser, charge.identity.user, resources, change);
  leaf.priorities.add(priority, change);
  if (leaf.applications) addUnder(leaf.applications, applicationKey(charge.identity), resources, change);
}

/** DaemonSet and static pods belong on every node. */
export function isNodeAgent({ facts }: Pod): boolean {
  return facts.owner?.kind === "DaemonSet" || facts.owner?.kind === "Node";
}

function toggle(pods: Set<Pod>, pod: Pod, change: 1 | -1): void {
  if (change > 0) pods.add(pod);
  else pods.delete(pod);
}
