import { printExpression } from "../expr/print.ts";
import { quote } from "../model/names.ts";
import type { RuleLabel } from "../model/obstacle.ts";
import type { PodFacts } from "../model/pod.ts";
import { Refusal, type Wait } from "../model/wait.ts";
import { guardTests } from "../rules/cardinality.ts";
import { nativeNodeRules } from "../rules/node-filter.ts";
import { originOf } from "../schedule/admission.ts";
import { type Context, refOf } from "../schedule/context.ts";
import { gangSize } from "../schedule/gang-size.ts";
import type { Scheduler } from "../schedule/scheduler.ts";
import type { Failure, Waiter } from "../schedule/waiter.ts";
import type { Node } from "../state/node.ts";
import type { Pod } from "../state/pod.ts";
import { diagnose } from "./diagnosis.ts";
import type { Explanation, GangStanding, NodeVerdict, Outcome, Route, StatedConstraint } from "./explanation.ts";
import { findFixes } from "./fixes.ts";
import { nodeVerdict, partitionVerdicts } from "./node-verdicts.ts";
import { placeInLine, preemptionOutlook, shareStanding } from "./share.ts";
import { judge, type Verdict } from "./verdict.ts";
import { whatIf } from "./what-if.ts";

export interface ExplainOptions {
  /** A node to give the whole verdict of. */
  readonly node?: string;
}

/** For a settled state, which it leaves settled. Nothing for a pod that is not Sennit's, or is gated or finished. */
export function explain(scheduler: Scheduler, uid: string, options: ExplainOptions): Explanation | undefined {
  const { context, room } = scheduler;
  const pod = context.state.pods.get(uid);
  const waiter = pod && room.waiters.get(pod);
  if (!pod?.request.ours || !(pod.seat || waiter)) return undefined;
  const node = options.node === undefined ? undefined : context.state.nodes.get(options.node);
  if (options.node !== undefined && !node?.partition) throw new RangeError(`There is no node ${quote(options.node)}.`);

  const outcome = seatOutcome(pod, waiter);
  const explanation = outcome
    ? { ...describePod(scheduler, pod, outcome), node: node && verdictWereItWaiting(scheduler, pod, node) }
    : whatIf(scheduler, pod, [], () => describeWaiter(scheduler, waiter!, node));
  const fixes = explanation.outcome.kind === "waits" ? findFixes(scheduler, waiter!) : [];
  scheduler.standBy();
  return { ...explanation, fixes };
}

function seatOutcome({ seat }: Pod, waiter: Waiter | undefined): Outcome | undefined {
  if (!seat) return waiter?.ticket && waiter.heldAt && { kind: "held", node: waiter.heldAt.node };
  const { name: node, partition } = seat.node;
  if (seat.status === "held") return { kind: "held", node };
  return { kind: "placed", node, partition: partition?.name, borrowed: !!seat.charge?.borrowed };
}

function verdictWereItWaiting(scheduler: Scheduler, pod: Pod, node: Node): NodeVerdict | undefined {
  if (pod.leaving || pod.seat?.status === "assumed") return undefined;
  const { context, room } = scheduler;
  const revise = (facts: PodFacts | undefined): PodFacts => ({ ...facts!, node: undefined, assigned: undefined });
  const unseated =
    pod.seat?.status === "bound"
      ? { revisions: [{ kind: "pod", key: pod.facts.uid, revise } as const] }
      : { finishing: [pod] };
  return whatIf(scheduler, pod, [unseated], () => nodeVerdict(context, room.waiters.get(pod)!, node));
}

function describeWaiter(scheduler: Scheduler, waiter: Waiter, node: Node | undefined): Explanation {
  const { context } = scheduler;
  const verdict = judge(context, waiter);
  const failure = verdict.kind === "blocked" ? verdict.failure : undefined;
  const explanation = describePod(scheduler, waiter.pod, outcomeOf(context, waiter, verdict), failure);
  const atNode = node && nodeVerdict(context, waiter, node);
  if (!waiter.ticket) return { ...explanation, node: atNode };
  const share = failure && shareStanding(context, waiter, failure);
  return {
    ...explanation,
    partitions: partitionVerdicts(context, waiter, failure),
    line: placeInLine(scheduler, waiter),
    share,
    preemption:
      failure && failure.kind !== "gangNotReady" ? preemptionOutlook(scheduler, waiter, waiter.shape!) : undefined,
    node: atNode,
  };
}

function outcomeOf(context: Context, waiter: Waiter, verdict: Verdict): Outcome {
  const waits = ({ reason, message }: Wait): Outcome => ({
    kind: "waits",
    reason,
    message,
    waitedMs: context.now - waiter.since!,
  });
  if (verdict.kind !== "fits")
    return waits(verdict.kind === "blocked" ? diagnose(context, verdict.shape, verdict.failure) : verdict.wait);
  // No trial can foresee that the API server refuses the bind, but the controller has written that it did.
  return waiter.wait?.reason === "SchedulerError" ? waits(waiter.wait) : { kind: "fits", node: verdict.node?.name };
}

/** The parts that hold whether or not the pod waits. */
function describePod(scheduler: Scheduler, pod: Pod, outcome: Outcome, failure?: Failure): Explanation {
  const { context } = scheduler;
  return {
    pod: refOf(pod),
    outcome,
    requests: pod.request.resources,
    identity: pod.seat?.charge?.identity ?? originOf(context, pod).identity,
    route: routeOf(context, pod),
    partitions: [],
    gang: gangStanding(scheduler, pod, failure),
    constraints: constraintsOf(scheduler, pod),
    fixes: [],
  };
}

function routeOf(context: Context, pod: Pod): Route | undefined {
  const { identity, destination } = originOf(context, pod);
  const charged = pod.seat?.charge?.queue;
  if (charged !== undefined && (destination instanceof Refusal || destination.path !== charged))
    return { queue: charged, via: "binding", skipped: [] };
  if (destination instanceof Refusal) return undefined;
  const { mappings, root } = context.queues;
  const { path, via, rule } = destination;
  const wereTried = via !== "owner" && (via !== "named" || root.spec.mappingsOverride);
  const tried = wereTried ? mappings.matching(identity) : [];
  return {
    queue: path,
    via,
    mapping: rule && { rule: rule.text, position: mappings.rules.indexOf(rule) + 1 },
    skipped: tried.slice(0, rule && tried.indexOf(rule)).map(({ text }) => text),
  };
}

function gangStanding({ context, room }: Scheduler, pod: Pod, failure: Failure | undefined): GangStanding | undefined {
  const { gang } = pod;
  if (!gang) return undefined;
  const waiting = [...room.byGang.of(gang)].filter((member) => !gang.running.has(member.pod));
  return {
    name: gang.key,
    size: gangSize(context.state, pod),
    running: gang.running.size,
    waiting: waiting.length,
    refused: waiting
      .filter(({ refusal }) => refusal)
      .map((member) => member.pod.facts.name)
      .sort(),
    stuckMember: failure?.kind === "gangNoNode" ? failure.member.pod.facts.name : undefined,
  };
}

function constraintsOf({ context, room }: Scheduler, pod: Pod): StatedConstraint[] {
  const rulebook = context.rulebooks.of(pod);
  if (!rulebook) return [];
  const { partitions } = pod.request;
  const ownPartition = { level: "Pod", name: "the pod's sennit.dev/partition" } as const;
  const counts = room.waiters.get(pod)?.ticket?.options[0]!.plan.counts ?? [];
  const rules: { readonly label: RuleLabel; readonly weight?: number }[] = [
    ...rulebook.policies.flatMap(({ facts, source }) =>
      facts.partition === undefined ? [] : { label: { text: `partition ${facts.partition}`, source } },
    ),
    ...(partitions.length > 0 ? [{ label: { text: `partition ${partitions.join(", ")}`, source: ownPartition } }] : []),
    ...rulebook.constraints.map(({ expression, source, weight }) => ({
      label: { text: printExpression(expression), source },
      weight,
    })),
    ...nativeNodeRules(pod.request),
    ...counts.filter(({ label }) => label.source.name.startsWith("the pod's spec.")),
  ];
  // A replica's bound comes back as the bound of each replica that is placed, which says nothing new.
  const ofOthers = (pod.seat ? [] : guardTests(pod)).filter(
    (guard) => !rules.some(({ label }) => label.text === guard.label.text),
  );
  const levels = ["Cluster", "Application", "Pod"];
  return [...rules, ...ofOthers]
    .map(({ label: { text, source }, weight }) => ({ level: source.level, rule: text, source: source.name, weight }))
    .sort((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level));
}
