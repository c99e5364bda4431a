import { getOrCreate } from "../model/collections.ts";
import { LIMITS } from "../model/limits.ts";
import { normalizeName, quote } from "../model/names.ts";
import type { PolicyReport } from "../model/report.ts";
import { problemWith } from "../rules/attributes.ts";
import { ruleTest } from "../rules/cardinality.ts";
import type { Policy } from "../rules/policies.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import type { Context } from "../schedule/context.ts";
import type { Pod } from "../state/pod.ts";
import { type Finding, readyCondition } from "./conditions.ts";

export function policyReport(context: Context, key: string): PolicyReport | undefined {
  const policy = context.rulebooks.policies.byKey.get(key);
  if (!policy) return undefined;
  const { namespace, name, level } = policy.facts;
  const pods = context.rulebooks.policies.podsOf(policy);
  const violatingPods = violators(context, policy, pods).map(({ facts }) => `${facts.namespace}/${facts.name}`);
  const findings = findingsOf(context, policy);
  if (level === "Application" && pods.some((pod) => context.rulebooks.of(pod)?.isAbridged)) {
    const effect = "Those that wait are refused, and it does not guard those that run";
    findings.push([
      "TooManyTerms",
      `It selects pods whose rules pass the limit of ${LIMITS.ruleTerms} terms. ${effect}`,
    ]);
  }
  return {
    namespace,
    name,
    level,
    violatingPods: violatingPods.sort(),
    conditions: [readyCondition(findings, "It is in force")],
  };
}

function findingsOf({ state, settings }: Context, { effective, refusal, constraints, facts }: Policy): Finding[] {
  if (!effective)
    return [
      ["WrongNamespace", `A Cluster policy counts only in namespace ${settings.namespace}, so this one has no effect`],
    ];
  const problems = [refusal?.message, ...constraints.map(({ expression }) => problemWith(state, expression))];
  const findings = problems.filter((problem) => problem !== undefined).map((problem): Finding => ["Invalid", problem]);
  if (facts.partition !== undefined && !state.partitions.has(normalizeName(facts.partition))) {
    findings.push(["UnknownPartition", `Partition ${quote(facts.partition)} does not exist`]);
  }
  return findings;
}

function violators({ state, rulebooks }: Context, policy: Policy, pods: readonly Pod[]): Pod[] {
  const partition = policy.facts.partition === undefined ? undefined : normalizeName(policy.facts.partition);
  const rulesByBook = new Map<Rulebook, ReturnType<Rulebook["requiredRulesFrom"]>>();
  return pods.filter((pod) => {
    const rulebook = rulebooks.of(pod);
    const node = pod.seat?.status === "held" ? undefined : pod.seat?.node;
    if (!rulebook || !node?.partition) return false;
    if (partition !== undefined && node.partition.name !== partition) return true;
    return getOrCreate(rulesByBook, rulebook, () => rulebook.requiredRulesFrom(policy.source)).some((rule) => {
      if ("holds" in rule) return !rule.holds(node);
      if ("testFor" in rule) return !rule.testFor(pod)(node);
      return ruleTest(state, rule, pod).missIn(rule.counter.spec.topology.domainOf(node)) !== 0;
    });
  });
}
