import { constraintsOfPod, constraintsOfPolicy } from "../expr/constraints.ts";
import { printExpression } from "../expr/print.ts";
import { group } from "../expr/terms.ts";
import type { Expression } from "../model/expression.ts";
import type { FieldPath } from "../model/field-path.ts";
import type { RuleLabel } from "../model/obstacle.ts";
import type { PolicyFacts } from "../model/policy.ts";
import { Refusal } from "../model/wait.ts";
import type { Context } from "../schedule/context.ts";
import type { Pod } from "../state/pod.ts";
import type { PodRemedies } from "./pod-remedies.ts";
import { type Remedy, scaled, withField } from "./remedy.ts";

/** A bound that must be raised further than this is better dropped. */
const MAX_RAISE = 32;

/** Makes the remedy that leaves an expression with these parts. `why` ends where the source's name follows. */
type Rewrite = (expression: string | undefined, cost: number, why: string) => Remedy;

/** Ways to loosen or drop one rule, wherever it is stated. */
export function ruleRemedies(context: Context, pod: Pod, own: PodRemedies, label: RuleLabel): Remedy[] {
  const { text, source } = label;
  if (source.level === "Pod") {
    const constraints = source.name.endsWith("sennit.dev/placement") ? constraintsOfPod(pod.request) : undefined;
    if (!constraints || constraints instanceof Refusal) return own.removeNativeRule(label);
    const parts = constraints.filter(({ weight }) => weight === undefined).map(({ expression }) => expression);
    return loosenings(parts, text, (expression, cost, why) => own.setPlacement(expression, cost, why));
  }
  // A placed pod's bound has the name of its policy, and more after a comma.
  const [policyName] = source.name.split(",");
  const policy = [...context.rulebooks.policies.byKey.values()].find((each) => each.source.name === policyName);
  return (policy?.facts.constraints ?? []).flatMap((entry, index) => {
    const { facts } = policy!;
    const parts = entry.weight === undefined ? constraintsOfPolicy({ ...facts, constraints: [entry] }) : [];
    if (parts instanceof Refusal) return [];
    const expressions = parts.map(({ expression }) => expression);
    return loosenings(expressions, text, (expression, cost, why) => {
      const field = expression !== undefined || facts.constraints.length > 1 ? ["constraints", index] : undefined;
      const value = expression === undefined ? undefined : { expression };
      const whole = facts.partition === undefined ? [] : ["constraints"];
      return editPolicy(facts, field ?? whole, value, cost + 2, `${why} ${policyName}`);
    });
  });
}

function loosenings(parts: readonly Expression[], text: string, rewrite: Rewrite): Remedy[] {
  const index = parts.findIndex((part) => printExpression(part) === text);
  const part = parts[index];
  if (!part) return [];
  const print = (left: readonly Expression[]): string | undefined =>
    left.length === 0 ? undefined : printExpression(group("and", left));
  const dropped = rewrite(print(parts.toSpliced(index, 1)), 4, `drop ${text} from`);
  if (part.kind !== "bound" || !part.includesSelf || part.max === Infinity) return [dropped];
  const raised = scaled(part.max, part.max + MAX_RAISE, (max) => {
    const looser = { ...part, max };
    return rewrite(print(parts.with(index, looser)), 2, `change ${text} to ${printExpression(looser)} in`);
  });
  return [raised, dropped];
}

function editPolicy(policy: PolicyFacts, field: FieldPath, value: unknown, cost: number, why: string): Remedy {
  const name = `${policy.namespace}/${policy.name}`;
  const text = field.length === 0 ? `delete PlacementPolicy ${name}` : why;
  const revise = (facts: PolicyFacts | undefined): PolicyFacts | undefined => {
    const revised = withField(facts, field, value);
    return revised && { ...revised, constraints: revised.constraints ?? [] };
  };
  return {
    slot: text,
    cost,
    step: { kind: "editObject", object: "PlacementPolicy", name, field, value, text },
    revisions: [{ kind: "policy", key: name, revise }],
  };
}
