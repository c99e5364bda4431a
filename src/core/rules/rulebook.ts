import { type Constraint, mergeLevels } from "../expr/merge.ts";
import { printExpression } from "../expr/print.ts";
import { withoutImplied } from "../expr/simplify.ts";
import { getOrCreate, type Pooled } from "../model/collections.ts";
import type { TagRef } from "../model/expression.ts";
import { LIMITS } from "../model/limits.ts";
import type { PodRequest } from "../model/pod.ts";
import type { Source } from "../model/policy.ts";
import { Refusal } from "../model/wait.ts";
import type { Counter, Guard } from "../state/counter.ts";
import type { Pod } from "../state/pod.ts";
import type { State } from "../state/state.ts";
import { problemWith } from "./attributes.ts";
import type { CountRule } from "./cardinality.ts";
import { podAffinityGuards, podAffinityRules, spreadRules } from "./native-rules.ts";
import { hostPinOf, NodeFilter, type NodeRule, nativeNodeRules, type Pin } from "./node-filter.ts";
import { type Parsed, type Policy, termsIn } from "./policies.ts";
import { type AcquireCounter, type MixedRule, matchFor, TagCompiler, type Viewpoint } from "./tag-rules.ts";
import { BY_NODE, BY_ZONE_OR_NONE } from "./topology.ts";

// Each rulebook compiles its own rules, so long ones add to what its counters cost, in the same unit.
const FREE_TERMS = 16;
const TERM_COST = 200;

/** A pod's rules, ready to run. */
export interface Plan {
  readonly filter: NodeFilter;
  readonly counts: readonly CountRule[];
  readonly mixed: readonly MixedRule[];
  /** Where the other replicas of its workload are, when it states no spread of its own. */
  readonly replicas?: { readonly byNode: Counter; readonly byZone: Counter };
  readonly hostPin?: Pin;
}

export interface RulebookInputs {
  readonly key: string;
  readonly pod: Pod;
  readonly policies: readonly Policy[];
  readonly own: Parsed;
  /** The owner whose replicas are spread by default. */
  readonly workload?: string;
  readonly attributesVersion: number;
}

/** Every rule that applies to a pod, from all three levels and its spec. Pods with the same rules share one. */
export class Rulebook implements Pooled {
  readonly key: string;
  readonly id: number;
  users = 0;
  readonly policies: readonly Policy[];
  /** Those that can be evaluated, highest level first. */
  readonly constraints: readonly Constraint[];
  /** Why a waiting pod cannot be placed under it. A placed pod's sound rules still guard it. */
  readonly refusal?: Refusal;
  /** It has too many terms, and leaves out those of Application policies, which bind only their own namespace. */
  readonly isAbridged: boolean;
  readonly hostPin?: Pin;

  private readonly state: State;
  private readonly request: PodRequest;
  private readonly from: Viewpoint;
  private readonly workload?: string;
  private readonly attributesVersion: number;
  private readonly counters = new Set<Counter>();
  /** Those of its counters that it has not started. */
  private readonly unstarted = new Set<Counter>();
  private readonly plans = new Map<string, Plan>();
  private compiledGuards?: readonly Guard[];
  private readonly ownCost: number;
  private isStarted = false;

  constructor(state: State, { key, pod, policies, own, workload, attributesVersion }: RulebookInputs) {
    this.key = key;
    this.id = state.nextId();
    this.state = state;
    this.policies = policies;
    this.request = pod.request;
    this.from = { namespace: pod.facts.namespace, application: pod.application, revision: pod.facts.revision };
    this.workload = workload;
    this.attributesVersion = attributesVersion;
    this.hostPin = hostPinOf(pod.request);

    const terms = termsIn([...policies, own]);
    this.isAbridged = terms > LIMITS.ruleTerms;
    const levels = [...policies.filter(({ facts }) => !this.isAbridged || facts.level === "Cluster"), own];
    this.ownCost = TERM_COST * Math.max(0, termsIn(levels) - FREE_TERMS);
    const stated = levels.flatMap(({ constraints }) => constraints);
    const problems = stated.map(({ expression }) => problemWith(state, expression));
    const faulty = problems.findIndex(Boolean);
    this.constraints = stated.filter((_, index) => !problems[index]);
    this.refusal =
      levels.find(({ refusal }) => refusal)?.refusal ??
      sizeRefusal(terms, pod.request) ??
      (faulty < 0
        ? this.conflictFor(pod)
        : new Refusal("InvalidRequest", `${stated[faulty]!.source.name}: ${problems[faulty]}`));
    state.work += 10 + 5 * termsIn(levels);
  }

  /** Compiled when first asked for, so that a refused pod costs no counters. */
  get guards(): readonly Guard[] {
    return (this.compiledGuards ??= this.compileGuards());
  }

  /** What it would cost to start the counters of its guards, and of the plans that have been asked for. */
  costToStart(): number {
    const { census } = this.state;
    this.compiledGuards ??= this.compileGuards();
    let cost = this.isStarted ? 0 : this.ownCost;
    for (const counter of this.unstarted) cost += census.costToStart(counter);
    return cost;
  }

  /** Its plans and guards hold once the census has filled these counters. */
  start(): void {
    if (this.isStarted && this.unstarted.size === 0) return;
    const { census } = this.state;
    if (!this.isStarted) census.costs.add(this.from.namespace, this.ownCost);
    this.isStarted = true;
    for (const counter of this.unstarted) census.start(counter, this.from.namespace);
    this.unstarted.clear();
  }

  /** Drops what was compiled for a pod that may not start it. */
  abandon(): void {
    if (!this.isStarted) this.dispose();
  }

  /** Topology spread looks only at these partitions. */
  planFor(partitions: readonly string[]): Plan {
    const key = this.request.spread.length > 0 ? partitions.join() : "";
    return this.plans.get(key) ?? getOrCreate(this.plans, key, () => this.compile(partitions));
  }

  /** The required rules of one source, none dropped for being implied by another's, and ready to be read. */
  requiredRulesFrom(source: Source): (NodeRule | CountRule | MixedRule)[] {
    const required = this.constraints.filter((each) => each.source.name === source.name && each.weight === undefined);
    const rules = required.map((constraint) => this.compiler(constraint).rule());
    this.start();
    for (const counter of this.state.census.unfilled) this.state.census.fill(counter);
    return rules;
  }

  dispose(): void {
    for (const guard of this.compiledGuards ?? []) this.state.census.releaseGuard(guard);
    for (const counter of this.counters) this.state.census.releaseCounter(counter);
    if (this.isStarted) this.state.census.costs.add(this.from.namespace, -this.ownCost);
    this.compiledGuards = undefined;
    for (const each of [this.counters, this.unstarted, this.plans]) each.clear();
  }

  private readonly acquire: AcquireCounter = (spec) => {
    const counter = this.state.census.acquireCounter(spec);
    if (this.counters.has(counter)) this.state.census.releaseCounter(counter);
    else for (const each of [this.counters, this.unstarted]) each.add(counter);
    return counter;
  };

  private compileGuards(): Guard[] {
    const tagGuards = this.constraints.map((constraint) => this.compiler(constraint).guard());
    return [...tagGuards, ...podAffinityGuards(this.request, this.acquire)]
      .filter((guard) => guard !== undefined)
      .map(([counter, spec]) => this.state.census.acquireGuard(counter, spec));
  }

  private conflictFor(pod: Pod): Refusal | undefined {
    const isOwn = (target: TagRef, source: Source): boolean =>
      this.state.census.matches(matchFor(target, this.viewpointOf(source)), pod);
    const merged = mergeLevels(this.constraints, isOwn);
    if (merged instanceof Refusal) return merged;
    const unreachable = merged.find(
      ({ expression, source, weight }) =>
        weight === undefined && expression.kind === "bound" && expression.min > 1 && isOwn(expression.target, source),
    );
    if (!unreachable || pod.request.gang) return undefined;
    const rule = `${printExpression(unreachable.expression)} (from ${unreachable.source.name})`;
    const advice = "make the pods a gang with sennit.dev/gang and sennit.dev/gang-size";
    return new Refusal(
      "InvalidRequest",
      `${rule} is a minimum above one on the pod's own tag, which no first pod can meet; ${advice}`,
    );
  }

  private compile(partitions: readonly string[]): Plan {
    const { request, acquire, workload } = this;
    const rules = this.effectiveConstraints().map((constraint) => this.compiler(constraint).rule());
    const nodeRules = [...nativeNodeRules(request), ...rules.filter((rule) => "holds" in rule)];
    const filter = new NodeFilter(nodeRules, request.tolerations, this.attributesVersion);
    const { namespace } = this.from;
    const matches = [{ owner: workload, namespaces: [namespace], skipTerminating: true }];
    return {
      filter,
      counts: [
        ...rules.filter((rule) => "counter" in rule),
        ...podAffinityRules(request, acquire),
        ...spreadRules(request, { namespace, partitions, filter }, acquire),
      ],
      mixed: rules.filter((rule) => "testFor" in rule),
      replicas:
        workload === undefined
          ? undefined
          : {
              byNode: acquire({ matches, topology: BY_NODE }),
              byZone: acquire({ matches, topology: BY_ZONE_OR_NONE }),
            },
      hostPin: this.hostPin,
    };
  }

  private effectiveConstraints(): Constraint[] {
    // Under a namespace selector `all/` counts other pods than the same text does elsewhere.
    const isComparable = ({ weight, source }: Constraint): boolean =>
      weight === undefined && !this.viewpointOf(source).namespaceSelector;
    return [
      ...this.constraints.filter((constraint) => !isComparable(constraint)),
      ...withoutImplied(this.constraints.filter(isComparable), ({ expression }) => expression),
    ];
  }

  private compiler(constraint: Constraint): TagCompiler {
    return new TagCompiler(this.state, this.acquire, constraint, this.viewpointOf(constraint.source));
  }

  private viewpointOf({ level, name }: Source): Viewpoint {
    const policy = level === "Cluster" ? this.policies.find(({ source }) => source.name === name) : undefined;
    return { ...this.from, namespaceSelector: policy?.facts.namespaceSelector };
  }
}

function sizeRefusal(ruleTerms: number, { podTerms, spread }: PodRequest): Refusal | undefined {
  const beyond = (limit: number, terms: number, where: string): Refusal | undefined =>
    terms > limit
      ? new Refusal("Unsupported", `the pod has ${terms} terms ${where}, and the limit is ${limit}`)
      : undefined;
  return (
    beyond(LIMITS.ruleTerms, ruleTerms, "in its expressions and the policies that select it") ??
    beyond(LIMITS.podTerms, podTerms.length + spread.length, "of pod affinity, anti-affinity and topology spread")
  );
}
