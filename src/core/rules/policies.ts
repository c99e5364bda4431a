import { constraintsOfPolicy, sourceOf } from "../expr/constraints.ts";
import type { Constraint } from "../expr/merge.ts";
import { isSameData, SetMap } from "../model/collections.ts";
import { atoms } from "../model/expression.ts";
import { selects } from "../model/labels.ts";
import { compareText } from "../model/names.ts";
import type { PolicyFacts, Source } from "../model/policy.ts";
import { Refusal } from "../model/wait.ts";
import type { Pod } from "../state/pod.ts";
import type { State } from "../state/state.ts";
import { viewpointRead } from "./tag-rules.ts";

/** A set of constraints that has been parsed: a policy's, or a pod's own. */
export interface Parsed {
  /** Empty when they could not be read. */
  readonly constraints: readonly Constraint[];
  readonly refusal?: Refusal;
  /** How many comparisons and bounds they have. */
  readonly terms: number;
  readonly reads: ReturnType<typeof viewpointRead>;
}

export interface Policy extends Parsed {
  /** New with each edit. */
  readonly id: number;
  readonly facts: PolicyFacts;
  readonly source: Source;
  /** False for a Cluster policy outside the controller's namespace. */
  readonly effective: boolean;
}

export function parsed(result: Constraint[] | Refusal): Parsed {
  if (result instanceof Refusal) return { ...parsed([]), refusal: result };
  const terms = result.flatMap(({ expression }) => atoms(expression)).length;
  return { constraints: result, terms, reads: viewpointRead(result) };
}

export function termsIn(levels: readonly Parsed[]): number {
  return levels.reduce((sum, { terms }) => sum + terms, 0);
}

/** The PlacementPolicies, filed so that a pod meets only those of its namespace and tags. */
export class Policies {
  readonly byKey = new Map<string, Policy>();
  private readonly byShelf = new SetMap<string, Policy>();
  private readonly state: State;
  private readonly ownNamespace: string;

  constructor(state: State, ownNamespace: string) {
    this.state = state;
    this.ownNamespace = ownNamespace;
  }

  /** Returns the versions that went and came. */
  set(key: string, facts: PolicyFacts | undefined): Policy[] {
    const old = this.byKey.get(key);
    if (isSameData(old?.facts, facts)) return [];
    if (old) for (const shelf of shelvesOf(old)) this.byShelf.remove(shelf, old);
    this.byKey.delete(key);
    if (!facts) return [old!];
    const effective = facts.level !== "Cluster" || facts.namespace === this.ownNamespace;
    const policy = {
      ...parsed(constraintsOfPolicy(facts)),
      id: this.state.nextId(),
      facts,
      source: sourceOf(facts),
      effective,
    };
    this.byKey.set(key, policy);
    for (const shelf of shelvesOf(policy)) this.byShelf.add(shelf, policy);
    return old ? [old, policy] : [policy];
  }

  /** Cluster policies first, then by name. */
  matching(pod: Pod): Policy[] {
    if (this.byShelf.size === 0) return [];
    const found = new Set<Policy>();
    for (const namespace of ["", pod.facts.namespace]) {
      for (const tag of ["", ...pod.request.tags]) {
        for (const policy of this.byShelf.of(`${namespace}/${tag}`)) if (this.selects(policy, pod)) found.add(policy);
      }
    }
    this.state.work += found.size / 2;
    const isCluster = ({ facts }: Policy): number => Number(facts.level === "Cluster");
    return [...found].sort((a, b) => isCluster(b) - isCluster(a) || compareText(a.facts.name, b.facts.name));
  }

  /** The pods that it selects. */
  podsOf(policy: Policy): Pod[] {
    const { level, namespace } = policy.facts;
    const pods = level === "Cluster" ? this.state.pods.values() : this.state.census.podsIn(namespace);
    return policy.effective ? [...pods].filter((pod) => this.selects(policy, pod)) : [];
  }

  /** For a pod of a namespace that the policy's level reaches. */
  private selects({ facts }: Policy, pod: Pod): boolean {
    const { sourceTags, application, podSelector, namespaceSelector } = facts;
    return (
      pod.request.ours &&
      (!sourceTags?.length || sourceTags.some((tag) => pod.request.tags.includes(tag))) &&
      (application === undefined || application === pod.application) &&
      (!podSelector || selects(podSelector, pod.facts.labels)) &&
      (!namespaceSelector || selects(namespaceSelector, this.state.census.labelsOf(pod.facts.namespace)))
    );
  }
}

function shelvesOf({ facts, effective }: Policy): string[] {
  const tags = facts.sourceTags?.length ? facts.sourceTags : [""];
  return effective ? tags.map((tag) => `${facts.level === "Cluster" ? "" : facts.namespace}/${tag}`) : [];
}
