import { Refusal, type Wait } from "../model/wait.ts";
import type { Queue } from "../queues/queue.ts";
import { admit } from "../schedule/admission.ts";
import { partyOf } from "../schedule/approaches.ts";
import { Attempt, failureAfter, isWorthTrying } from "../schedule/attempt.ts";
import { vacancyIn } from "../schedule/auto-queues.ts";
import type { Context } from "../schedule/context.ts";
import { gangProblem } from "../schedule/gangs.ts";
import { ownOptions, propose } from "../schedule/propose.ts";
import type { Failure, Shape, Waiter } from "../schedule/waiter.ts";
import type { Node } from "../state/node.ts";

export type Verdict =
  | { readonly kind: "fits"; readonly node?: Node }
  | { readonly kind: "refused"; readonly wait: Wait }
  /** Its auto-created leaf cannot be made. */
  | { readonly kind: "noLeaf"; readonly wait: Wait; readonly parent: Queue }
  | { readonly kind: "blocked"; readonly shape: Shape; readonly failure: Failure };

/** What would come of the waiter's turn, if it had one now. It must have no seat. */
export function judge(context: Context, waiter: Waiter): Verdict {
  const { shape, refusal } = waiter;
  if (refusal) return { kind: "refused", wait: refusal };
  if (shape) return shape.gang ? judgeGang(context, waiter, shape) : judgePod(context, waiter, shape);
  const leaf = wantedLeaf(context, waiter);
  // With neither a ticket nor a leaf to wait for, it is backing off after a refused bind.
  if (!leaf) return { kind: "refused", wait: waiter.wait! };
  const message = `queue ${leaf.path} cannot be created yet: ${vacancyIn(context, leaf.parent!).whyNot}`;
  return { kind: "noLeaf", parent: leaf.parent!, wait: { reason: "QueueLimit", message } };
}

/** The leaf that must be created before the waiter can enter it. */
export function wantedLeaf(context: Context, waiter: Waiter): Queue | undefined {
  if (waiter.ticket || waiter.refusal || waiter.retry || waiter.pod.seat) return undefined;
  const ticket = admit(context, waiter.pod);
  return ticket instanceof Refusal ? undefined : context.queues.prospect(ticket.queue);
}

function judgePod(context: Context, waiter: Waiter, shape: Shape): Verdict {
  let failure: Failure = { kind: "noNode" };
  for (const option of waiter.ticket!.options) {
    if (!isWorthTrying(option, failure)) break;
    const outcome = new Attempt(context, waiter, option).outcome();
    if (!("kind" in outcome)) return { kind: "fits", node: outcome };
    failure = failureAfter(failure, option, outcome);
  }
  return { kind: "blocked", shape, failure };
}

function judgeGang(context: Context, waiter: Waiter, shape: Shape): Verdict {
  const wait = gangProblem(context, shape);
  if (wait) return { kind: "blocked", shape, failure: { kind: "gangNotReady", wait } };
  const outcome = propose(context, partyOf(context, shape), { optionsOf: ownOptions });
  if ("seats" in outcome) return { kind: "fits", node: outcome.seats.get(waiter)?.node };
  return { kind: "blocked", shape, failure: outcome };
}
