import type { Scheduler } from "../schedule/scheduler.ts";
import type { Waiter } from "../schedule/waiter.ts";
import type { Fix } from "./explanation.ts";
import { remediesFor } from "./remedies.ts";
import type { Remedy } from "./remedy.ts";
import { judge, type Verdict } from "./verdict.ts";
import { whatIf } from "./what-if.ts";

const MAX_FIXES = 4;
const MAX_STEPS = 4;
/** The search ends at whichever comes first, so that a large cluster gets an answer as soon as a small one does. */
const MAX_TRIALS = 300;
const MAX_WORK = 1_500_000;
/** Where trials are costly, as for a huge gang, the search for a milder amount ends after this many. */
const MIN_HALVINGS = 4;

type Plan = readonly Remedy[];

/** The proven fixes with the fewest steps. Where one obstacle hides another, a plan grows by a remedy for that one. */
export function findFixes(scheduler: Scheduler, waiter: Waiter): Fix[] {
  return new FixSearch(scheduler, waiter).run();
}

class FixSearch {
  private readonly scheduler: Scheduler;
  private readonly waiter: Waiter;
  private readonly workLimit: number;
  private readonly seen = new Set<string>();
  private trials = 0;

  constructor(scheduler: Scheduler, waiter: Waiter) {
    this.scheduler = scheduler;
    this.waiter = waiter;
    this.workLimit = scheduler.context.state.work + MAX_WORK;
  }

  run(): Fix[] {
    let failed: Plan[] = [[]];
    for (let steps = 1; steps <= MAX_STEPS && failed.length > 0; steps++) {
      const plans = failed.flatMap((plan) => (this.hasBudget ? this.extend(plan) : [])).sort(byCost);
      const proven: Plan[] = [];
      failed = [];
      for (const plan of plans) {
        if (steps > 1 && (!this.hasBudget || proven.length === MAX_FIXES)) break;
        (this.verdictWith(plan).kind === "fits" ? proven : failed).push(plan);
      }
      if (proven.length > 0) return this.conclude(proven);
    }
    return [];
  }

  private get hasBudget(): boolean {
    return this.trials < MAX_TRIALS && this.scheduler.context.state.work < this.workLimit;
  }

  private extend(plan: Plan): Plan[] {
    const { scheduler, waiter } = this;
    const remedies = whatIf(scheduler, waiter.pod, plan, () =>
      remediesFor(scheduler, waiter, judge(scheduler.context, waiter)),
    );
    return remedies
      .map((remedy) => [...plan.filter(({ slot }) => slot !== remedy.slot), remedy])
      .filter((longer) => {
        const key = longer.map(({ step }) => step.text).sort();
        return this.seen.size < this.seen.add(key.join("\n")).size;
      });
  }

  private conclude(proven: readonly Plan[]): Fix[] {
    const mildest = proven.map((plan) => plan.reduce((sofar, _, index) => this.soften(sofar, index), plan));
    return mildest
      .sort(byCost)
      .slice(0, MAX_FIXES)
      .map((plan) => {
        const verdict = this.verdictWith(plan);
        return { steps: plan.map(({ step }) => step), node: verdict.kind === "fits" ? verdict.node?.name : undefined };
      });
  }

  /** Halves the distance to the mildest amount that still works. Whatever it settles on has passed a trial. */
  private soften(plan: Plan, index: number): Plan {
    const { scale } = plan[index]!;
    if (!scale) return plan;
    const { state } = this.scheduler.context;
    const workLimit = state.work + MAX_WORK;
    let { ample: works, present: fails } = scale;
    for (let halvings = 0; Math.abs(works - fails) > 1; halvings++) {
      if (halvings >= MIN_HALVINGS && state.work > workLimit) break;
      const middle = Math.round((works + fails) / 2);
      if (this.verdictWith(plan.with(index, scale.at(middle))).kind === "fits") works = middle;
      else fails = middle;
    }
    return plan.with(index, scale.at(works));
  }

  private verdictWith(plan: Plan): Verdict {
    const { scheduler, waiter } = this;
    this.trials++;
    return whatIf(scheduler, waiter.pod, plan, () => judge(scheduler.context, waiter));
  }
}

function byCost(a: Plan, b: Plan): number {
  const costOf = (plan: Plan): number => plan.reduce((sum, { cost }) => sum + cost, 0);
  return costOf(a) - costOf(b);
}
