import type { Change, FactsByKind } from "../model/event.ts";
import { vacancyIn } from "../schedule/auto-queues.ts";
import type { Scheduler } from "../schedule/scheduler.ts";
import type { Waiter } from "../schedule/waiter.ts";
import type { Pod } from "../state/pod.ts";
import { Trial } from "../state/trial.ts";
import type { Remedy, Revision } from "./remedy.ts";
import { wantedLeaf } from "./verdict.ts";

/** For digesting it and its undoing. */
const WORK_PER_REVISION = 30;

/**
 * Looks at the state as it would be with these remedies, under which the pod must be waiting. They go in as events,
 * like real edits, so no rule is modelled twice. More events undo them, and the next reader must let those settle.
 */
export function whatIf<Result>(
  scheduler: Scheduler,
  pod: Pod,
  remedies: readonly Pick<Remedy, "revisions" | "finishing">[],
  look: () => Result,
): Result {
  const { context } = scheduler;
  const undo: Change[] = [];
  const trial = new Trial(context.state);
  const apply = (revision: Revision): void => {
    const { kind, key } = revision;
    const facts = factsOf(scheduler, revision);
    context.state.work += WORK_PER_REVISION;
    undo.push({ kind, key, facts } as Change);
    scheduler.apply({ kind, key, facts: revision.revise(facts as never) } as Change);
  };
  try {
    for (const { revisions = [] } of remedies) revisions.forEach(apply);
    scheduler.standBy();
    const waiter = scheduler.room.waiters.get(pod)!;
    const leaf = wantedLeaf(context, waiter);
    if (leaf && vacancyIn(context, leaf.parent!).leaves > 0) {
      const facts = { path: leaf.path, createdAt: context.now, autoCreated: true, spec: {} };
      apply({ kind: "queue", key: leaf.path, revise: () => facts });
      scheduler.standBy();
    }
    keepHeldRoom(scheduler, waiter, trial);
    for (const { finishing = [] } of remedies) for (const pod of finishing) trial.move(pod, undefined);
    return look();
  } finally {
    trial.rollBack();
    for (const change of undo.reverse()) scheduler.apply(change);
  }
}

function factsOf({ context }: Scheduler, { kind, key }: Revision): FactsByKind[Revision["kind"]] | undefined {
  switch (kind) {
    case "pod":
      return context.state.pods.get(key)?.facts;
    case "node":
      return context.state.nodes.get(key)?.facts;
    case "partition":
      return context.state.partitions.get(key)?.facts;
    case "queue":
      return context.queues.facts.get(key);
    case "policy":
      return context.rulebooks.policies.byKey.get(key)?.facts;
  }
}

/** An engine that does not decide seats no nominated pod, but the controller's does. */
function keepHeldRoom({ context, room }: Scheduler, asked: Waiter, trial: Trial): void {
  for (const { pod, heldAt, ticket, shape } of room.waiters.values()) {
    const node = heldAt && context.state.nodes.get(heldAt.node);
    if (!node?.partition || !ticket || pod.seat || pod === asked.pod || (shape?.gang && shape === asked.shape))
      continue;
    const charge = { queue: ticket.queue, borrowed: false, identity: ticket.identity };
    trial.move(pod, { node, status: "held", charge });
  }
}
