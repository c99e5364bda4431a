import type { Constraint } from "../expr/merge.ts";
import { printExpression } from "../expr/print.ts";
import { isSameData } from "../model/collections.ts";
import type { Bound, Comparison } from "../model/expression.ts";
import type { AmountLimit } from "../model/obstacle.ts";
import { formatAmount } from "../model/resources.ts";
import { compileComparison } from "../rules/attributes.ts";
import { couldEverFit } from "../rules/fit.ts";
import { Attempt } from "../schedule/attempt.ts";
import type { Context } from "../schedule/context.ts";
import { ownOptions } from "../schedule/propose.ts";
import type { Waiter } from "../schedule/waiter.ts";
import { Node } from "../state/node.ts";
import type { State } from "../state/state.ts";
import { someOf } from "./conditions.ts";
import { describeLimit, describeObstacle } from "./wording.ts";

// Rules that no wait would ever satisfy. The scheduler has no need to tell them from the rest, but their author has.

/** Required constraints that cannot hold together on any cluster. They must each be free of problems. */
export function contradictionIn(state: State, constraints: readonly Constraint[]): Constraint[] | undefined {
  const required = constraints.filter(({ weight }) => weight === undefined);
  for (const [index, first] of required.entries()) {
    const { expression: a } = first;
    if (a.kind === "bound" && a.min > a.max) return [first];
    const second = required.slice(index + 1).find(({ expression: b }) => {
      if (a.kind === "bound" && b.kind === "bound") return excludes(a, b) || excludes(b, a);
      return a.kind === "comparison" && b.kind === "comparison" && !canBothHold(state, a, b);
    });
    if (second) return [first, second];
  }
  return undefined;
}

export function describeContradiction(constraints: readonly Constraint[]): string {
  const rules = constraints.map(({ expression, source }) => `${printExpression(expression)} (from ${source.name})`);
  return `${rules.join(" and ")} can never ${rules.length > 1 ? "both " : ""}hold`;
}

/** What a node has, any domain around it has too. Only `count()` may include the pod itself, which the bounds allow for. */
function excludes(least: Bound, most: Bound): boolean {
  const isWithin = least.scope.kind === "node" || isSameData(least.scope, most.scope);
  const self = least.includesSelf && !most.includesSelf ? 1 : 0;
  return isWithin && isSameData(least.target, most.target) && least.min - self > most.max;
}

/** If any value meets both, one of these does: none, one that is named, or one just beside it. */
function canBothHold(state: State, a: Comparison, b: Comparison): boolean {
  if (!isSameData(a.subject, b.subject)) return true;
  const named = [...a.values, ...b.values];
  const beside = named.flatMap((value) => [
    `${value}.0.0.0.1`,
    ...[-1e-9, 1e-9].map((step) => String(Number(value) + step)),
  ]);
  const tests = [a, b].map((comparison) => compileComparison(state, comparison));
  const key = a.subject.kind === "label" ? a.subject.key : a.subject.name;
  return [undefined, "true", "false", "0", ...named, ...beside].some((value) => {
    const values = value === undefined ? {} : { [key]: value };
    const node = new Node("");
    node.view = { ...node.view, labels: values, attributes: values };
    return tests.every((holds) => holds(node));
  });
}

/** Why today's nodes and limits could not take the waiter even if nothing else ran. It must have a ticket. */
export function neverFits(context: Context, waiter: Waiter): string | undefined {
  const { resources } = waiter.pod.request;
  const reasons = ownOptions(waiter).map((option) => {
    const attempt = new Attempt(context, waiter, option);
    const nodes = [...attempt.partition.nodes];
    const limit = attempt.limit() as AmountLimit | undefined;
    if (limit?.kind === "maximum" && limit.requested > limit.limit && (nodes.length > 0 || limit.percent === undefined))
      return describeLimit(limit);
    if (context.state.nodes.size === 0) return undefined;
    if (nodes.length === 0) return `partition ${option.partition} has no nodes`;
    const { filter } = option.plan;
    if (nodes.some((node) => !filter.obstacleAt(node) && couldEverFit(resources, node))) return undefined;
    const obstacles = nodes.map((node) => filter.obstacleAt(node));
    // Until the controller has labelled the nodes, a selector on its labels passes none.
    if (obstacles.some((each) => each?.kind === "rule" && each.rule.text.includes("sennit.dev/"))) return undefined;
    const tooSmall = (node: Node): string[] =>
      Object.entries(resources)
        .filter(([name, amount]) => !couldEverFit({ [name]: amount }, node))
        .map(([name, amount]) => `too small for ${formatAmount(name, amount)} ${name}`);
    const why = new Set(obstacles.flatMap((each, index) => (each ? describeObstacle(each) : tooSmall(nodes[index]!))));
    return `no node in partition ${option.partition} could take it even if empty: ${someOf([...why].sort(), "; ")}`;
  });
  return reasons.every(Boolean) ? reasons.join(". ") : undefined;
}
