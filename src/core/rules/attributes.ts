import { printExpression } from "../expr/print.ts";
import { getOrCreate } from "../model/collections.ts";
import { atoms, type Comparison, type Expression } from "../model/expression.ts";
import { labelOf } from "../model/labels.ts";
import { quote } from "../model/names.ts";
import { nearest, suggest } from "../model/nearest.ts";
import type { AttributeType } from "../model/node.ts";
import { compareValues, isValueOf } from "../model/values.ts";
import type { Node } from "../state/node.ts";
import type { State } from "../state/state.ts";
import { topologyOf } from "./topology.ts";

/** What keeps an expression from being evaluated with the attributes that exist, if anything. */
export function problemWith(state: State, expression: Expression): string | undefined {
  for (const atom of atoms(expression)) {
    if (atom.kind === "comparison") {
      const problem = comparisonProblem(state, atom);
      if (problem) return `${printExpression(atom)}: ${problem}`;
    } else if (atom.scope.kind === "named" && !topologyOf(state, atom.scope)) {
      const choices = "use node, rack, zone, region, a NodeAttribute's name or a quoted label key";
      return `${printExpression(atom)}: unknown attribute ${quote(atom.scope.name)} as scope; ${choices}`;
    }
  }
  return undefined;
}

function comparisonProblem(state: State, { subject, operator, values }: Comparison): string | undefined {
  const ordered = operator !== "flag" && operator !== "in";
  if (subject.kind === "label") {
    // 1.10 could be a number or a version, and a label has no type to say which.
    const ambiguous = ordered && !/^[+-]?\d+$/.test(values[0]!);
    return ambiguous ? "a label is ordered only against a whole number; define a typed NodeAttribute" : undefined;
  }
  const type = state.attributes.get(subject.name)?.type;
  if (!type) {
    const guess = nearest(subject.name, [...state.attributes.keys()].sort());
    state.work += 2 * state.attributes.size;
    return `unknown attribute ${quote(subject.name)}${suggest(guess) || "; no NodeAttribute has that name"}`;
  }
  if (operator === "flag" && type !== "Boolean") return `${subject.name} is a ${type}, so compare it with a value`;
  if (ordered && (type === "String" || type === "Boolean")) return `${subject.name} is a ${type}, which has no order`;
  const wrong = values.find((value) => !isValueOf(type, value));
  return wrong === undefined ? undefined : `${quote(wrong)} is not a ${type}`;
}

/** The comparison must have no problem. Of a missing value, only a negated comparison holds. */
export function compileComparison(state: State, comparison: Comparison): (node: Node) => boolean {
  const { subject, operator, negated } = comparison;
  const isLabel = subject.kind === "label";
  const labelType = operator === "in" || operator === "flag" ? "String" : "Number";
  const type = isLabel ? labelType : state.attributes.get(subject.name)!.type;
  const test = valueTest(type, comparison);
  // Versions are slow to compare, and a cluster has few of them.
  const verdicts = new Map<string, boolean>();
  const holds = type === "Version" ? (value: string) => getOrCreate(verdicts, value, () => test(value)) : test;
  return ({ view }) => {
    const value = isLabel ? labelOf(view.labels, subject.key) : labelOf(view.attributes, subject.name);
    return (value !== undefined && isValueOf(type, value) && holds(value)) !== negated;
  };
}

function valueTest(type: AttributeType, { operator, values }: Comparison): (value: string) => boolean {
  if (operator === "flag") return (value) => type !== "Boolean" || value === "true";
  if (operator === "in") return (value) => values.some((other) => compareValues(type, value, other) === 0);
  return (value) => {
    const order = compareValues(type, value, values[0]!);
    return order === 0 ? operator.endsWith("=") : order < 0 === operator.startsWith("<");
  };
}
