import { LIMITS } from "../model/limits.ts";
import { DEFAULT_PARTITION, normalizeName, quote } from "../model/names.ts";
import { nearest, suggest } from "../model/nearest.ts";
import type { Identity } from "../model/queue.ts";
import { Refusal } from "../model/wait.ts";
import { benefactorOf, identityOf } from "../queues/identity.ts";
import type { Queue } from "../queues/queue.ts";
import { lendsTo } from "../queues/quotas.ts";
import { type Destination, destinationOf, enter } from "../queues/routing.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import { nodesOfHost } from "../rules/topology.ts";
import type { Pod } from "../state/pod.ts";
import { setApplication } from "../state/roster.ts";
import type { Context } from "./context.ts";
import type { Option, Ticket } from "./waiter.ts";

/** Partitions, and who asked for them. */
interface Wish {
  readonly partitions: readonly string[];
  readonly source: string;
}

export const NAMESPACE_FULL = new Refusal(
  "Unsupported",
  `the affinity, cardinality and spread rules of its namespace's pods have reached the limit of ${LIMITS.countedByNamespace} pods counted; it waits until some of those pods have gone`,
);

/**
 * Every check that does not depend on where pods run. The ticket's queue may be one that has yet to be created, and its
 * counters may have yet to be filled.
 */
export function admit(context: Context, pod: Pod): Ticket | Refusal {
  const { request } = pod;
  const { identity, destination } = originOf(context, pod);
  setApplication(context.state, pod, identity.application);
  const rulebook = context.rulebooks.assign(pod);
  if (request.refusal) return new Refusal(request.refusal.reason, request.refusal.message);
  if (!context.settings.trustUserAnnotations && (request.user ?? request.groups) !== undefined) {
    const why = "the controller believes them only with --trust-user-annotations";
    return new Refusal("AccessDenied", `the pod has sennit.dev/user or sennit.dev/groups, and ${why}`);
  }
  if (destination instanceof Refusal) return destination;
  const queue = enter(context.queues, identity, destination);
  if (queue instanceof Refusal) return queue;
  const options = rulebook.refusal ?? optionsOf(context, pod, queue, rulebook);
  if (options instanceof Refusal) return options;
  const tooCostly = costRefusal(context, pod, rulebook);
  if (tooCostly) return tooCostly;
  context.rulebooks.enforce(pod);
  return { destination, queue: queue.path, identity, rulebook, options };
}

export function isNamespaceFull({ state }: Context, namespace: string): boolean {
  return state.census.costs.of(namespace) >= LIMITS.countedByNamespace;
}

function costRefusal(context: Context, pod: Pod, rulebook: Rulebook): Refusal | undefined {
  const cost = rulebook.costToStart();
  if (cost === 0 || (cost <= LIMITS.countedByPod && !isNamespaceFull(context, pod.facts.namespace))) return undefined;
  rulebook.abandon();
  if (cost <= LIMITS.countedByPod) return NAMESPACE_FULL;
  const what = `its affinity, cardinality and spread rules would pass the limit of ${LIMITS.countedByPod} pods counted`;
  return new Refusal("Unsupported", `${what}; use fewer rules, or ones that match fewer pods`);
}

/** Who the pod runs for, and where that sends it. */
export function originOf(context: Context, pod: Pod): { identity: Identity; destination: Destination | Refusal } {
  const inherited = benefactorOf(context.state, pod)?.seat?.charge;
  if (inherited) return { identity: inherited.identity, destination: { path: inherited.queue, via: "owner" } };
  const identity = identityOf(pod, context.settings.trustUserAnnotations);
  return { identity, destination: destinationOf(context.queues, identity, pod.request.queue) };
}

function optionsOf(context: Context, pod: Pod, queue: Queue, rulebook: Rulebook): Option[] | Refusal {
  const { state } = context;
  const wishes = wishesOf(context, pod, rulebook);
  if (wishes instanceof Refusal) return wishes;
  const { partitions, source } = wishes[0] ?? {
    partitions: [queue.defaultPartition],
    source: `the defaultPartition of queue ${queue.path}`,
  };
  for (const wish of wishes.length > 0 ? wishes : [{ partitions, source }]) {
    const unknown = wish.partitions.find((name) => !state.partitions.has(name));
    if (unknown === undefined) continue;
    const guess = nearest(unknown, [...state.partitions.keys()].sort());
    return new Refusal("InvalidRequest", `unknown partition ${quote(unknown)} (from ${wish.source})${suggest(guess)}`);
  }
  const rival = wishes.find((wish) => wish.partitions.join() !== partitions.join());
  if (rival) {
    const ours = `partition ${rival.partitions.join(",")} (from ${rival.source})`;
    return new Refusal("ConstraintConflict", `${ours} contradicts partition ${partitions.join(",")} (from ${source})`);
  }
  const closed = partitions.find((name) => !queue.reaches(name));
  if (closed !== undefined) {
    const why = "it is not in the queue's accessiblePartitions";
    return new Refusal("AccessDenied", `queue ${queue.path} may not use partition ${closed} (from ${source}): ${why}`);
  }

  const plan = rulebook.planFor(partitions);
  const options = partitions.map((partition) => ({ partition, borrowed: false, plan }));
  if (wishes.length > 0 || partitions[0] !== DEFAULT_PARTITION || !canBearEviction(pod, queue)) return options;
  const lenders = [...state.partitions.values()].filter((each) => lendsTo(each, queue)).map(({ name }) => name);
  const loans = lenders
    .sort()
    .map((partition) => ({ partition, borrowed: true, plan: rulebook.planFor([DEFAULT_PARTITION, partition]) }));
  return [...options, ...loans];
}

/** Highest level first. They must all agree. */
function wishesOf({ state }: Context, { request }: Pod, { policies, hostPin }: Rulebook): Wish[] | Refusal {
  const wishes: Wish[] = [];
  for (const { facts, source } of policies) {
    if (facts.partition !== undefined)
      wishes.push({ partitions: [normalizeName(facts.partition)], source: source.name });
  }
  if (request.partitions.length > 0) {
    const partitions = [...new Set(request.partitions.map(normalizeName))];
    if (hostPin) {
      const both = `partition ${quote(partitions.join(","))} and host ${quote(hostPin.domain)}`;
      return new Refusal(
        "InvalidRequest",
        `the pod names both ${both}; name one, since a host alone gives its partition`,
      );
    }
    wishes.push({ partitions, source: "the pod's sennit.dev/partition" });
  }
  const host = hostPin && nodesOfHost(state, hostPin.topology, hostPin.domain)[0];
  if (host) wishes.push({ partitions: [host.partition!.name], source: `the pod's choice of host ${host.name}` });
  return wishes;
}

/** What an eviction would hurt never borrows. */
function canBearEviction({ facts, request }: Pod, queue: Queue): boolean {
  return !!facts.owner && facts.claims.length === 0 && !request.gang && !request.driver && !queue.protected;
}
