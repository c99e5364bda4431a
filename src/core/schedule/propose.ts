import { LIMITS } from "../model/limits.ts";
import { dominantFraction } from "../queues/standing.ts";
import { survey } from "../rules/survey.ts";
import { Attempt } from "./attempt.ts";
import type { Context } from "./context.ts";
import { compareCosts, costOf } from "./cost.ts";
import { type Approach, Draft, type Proposal } from "./draft.ts";
import { type Layout, layoutsFor } from "./gang-layouts.ts";
import { totalRequests } from "./gang-size.ts";
import { TIER } from "./victims.ts";
import { byAge, type Failure, type Option, type Waiter } from "./waiter.ts";

/** Where victims must go, this many domains are compared before the cheapest is taken. */
const MAX_ALTERNATIVES = 16;

const TOO_COSTLY: Failure = {
  kind: "gangNotReady",
  wait: {
    reason: "Unsupported",
    message: "its gang takes more work to plan than the limit; give it fewer members, or make more of them alike",
  },
};

/** Who to seat: `needed` of the members, which for a lone pod is one of one. */
export interface Party {
  readonly members: readonly Waiter[];
  readonly needed: number;
}

export function ownOptions({ ticket }: Waiter): Option[] {
  return ticket!.options.filter(({ borrowed }) => !borrowed);
}

/** Plans the whole party in trials, and leaves the state as it was. */
export function propose(context: Context, party: Party, approach: Approach): Proposal | Failure {
  const oldestFirst = party.members.toSorted(byAge);
  const core = largestFirst(context, oldestFirst.slice(0, party.needed));
  const spares = oldestFirst.slice(party.needed);
  const workLimit = context.state.work + (party.members.length > 1 ? LIMITS.gangWork : Infinity);
  let failure: Failure = { kind: "noNode" };
  for (const variant of variantsOf(core, approach)) {
    let best: Proposal | undefined;
    let found = 0;
    for (const layout of layoutsFor(context.state, core, variant)) {
      const outcome = draft(context, variant, layout, spares, party.needed, workLimit);
      if (context.state.work > workLimit) return outcome && "seats" in outcome ? outcome : (best ?? TOO_COSTLY);
      if (outcome && "kind" in outcome) failure = failure.kind === "limit" ? failure : outcome;
      if (!outcome || "kind" in outcome) continue;
      if (!best || compareCosts(costOf(outcome.victims), costOf(best.victims)) < 0) best = outcome;
      if (costOf(best.victims).tier === TIER.free || ++found === MAX_ALTERNATIVES) break;
    }
    if (best) return best;
  }
  return failure;
}

function draft(
  context: Context,
  approach: Approach,
  layout: Layout,
  spares: readonly Waiter[],
  needed: number,
  workLimit: number,
): Proposal | Failure | undefined {
  const plan = new Draft(context, approach, workLimit);
  try {
    const rest = layout(plan);
    const left = rest && plan.seatAll([...rest, ...spares], undefined, needed - plan.seated.length);
    const proposal = plan.seated.length >= needed ? plan.conclude() : undefined;
    if (proposal) return proposal;
    if (plan.limit) return { kind: "limit", limit: plan.limit };
    const member = plan.seated.length < needed ? left?.[0] : undefined;
    if (!member?.pod.gang || approach.rules || approach.nodeOf) return undefined;
    // Only now, with the other members in place, can the nodes say what is wrong.
    const attempt = new Attempt(context, member, approach.optionsOf(member)[0]!);
    context.state.work += attempt.partition.nodes.size / 4;
    return { kind: "gangNoNode", member, rejections: survey(attempt.probe(), attempt.partition) };
  } finally {
    plan.discard();
  }
}

/** A gang stays in one of its partitions if it can. Unlike members that do not fit when spread may still fit packed. */
function* variantsOf(members: readonly Waiter[], approach: Approach): Generator<Approach> {
  if (members.length === 1 || approach.nodeOf) return yield approach;
  const choices = Math.max(...members.map((member) => approach.optionsOf(member).length));
  for (let choice = 0; choices > 1 && choice < choices; choice++) {
    const optionsOf = (waiter: Waiter): Option[] => [
      approach.optionsOf(waiter)[choice] ?? approach.optionsOf(waiter).at(-1)!,
    ];
    yield { ...approach, optionsOf };
  }
  yield approach;
  if (members.some(({ ticket }) => ticket!.rulebook !== members[0]!.ticket!.rulebook))
    yield { ...approach, strategy: "Pack" };
}

/** The hardest to fit go first: those tied to a host, then the largest. */
function largestFirst({ state }: Context, members: readonly Waiter[]): Waiter[] {
  const sized = members.map((waiter) => {
    const { options, rulebook } = waiter.ticket!;
    const { capacity } = state.partitions.get(options[0]!.partition)!;
    const isTied = !!rulebook.hostPin || waiter.pod.facts.claims.length > 0;
    const isChoosy = options[0]!.plan.filter.required.length > 0;
    return {
      waiter,
      size: 4 * Number(isTied) + 2 * Number(isChoosy) + dominantFraction(totalRequests([waiter.pod]), capacity),
    };
  });
  return sized.sort((a, b) => b.size - a.size).map(({ waiter }) => waiter);
}
