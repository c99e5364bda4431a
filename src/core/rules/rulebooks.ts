import { constraintsOfPod } from "../expr/constraints.ts";
import { Pool } from "../model/collections.ts";
import type { PodRequest } from "../model/pod.ts";
import type { Pod } from "../state/pod.ts";
import { whileLifted } from "../state/seating.ts";
import type { State } from "../state/state.ts";
import { type Parsed, parsed, Policies } from "./policies.ts";
import { Rulebook } from "./rulebook.ts";

/** The kinds of owner whose pods are replicas of one another. */
const REPLICATING_KINDS = ["ReplicaSet", "StatefulSet", "ReplicationController"];

const NO_CONSTRAINTS = parsed([]);

/** Gives each pod its rulebook, and keeps a rulebook and its counters for as long as any pod has it. */
export class Rulebooks {
  readonly policies: Policies;
  readonly pool = new Pool<Rulebook>();
  /** Rises when an attribute comes, goes or changes type, which changes what expressions mean. */
  attributesVersion = 0;
  private readonly state: State;
  private readonly byPod = new Map<Pod, Rulebook>();
  private readonly parsedRequests = new WeakMap<PodRequest, Parsed>();

  constructor(state: State, ownNamespace: string) {
    this.state = state;
    this.policies = new Policies(state, ownNamespace);
  }

  of(pod: Pod): Rulebook | undefined {
    return this.byPod.get(pod);
  }

  podsWithExpressions(): Pod[] {
    const pods = [...this.byPod.keys()];
    return pods.filter(
      (pod) => this.of(pod)!.policies.length > 0 || this.ownConstraints(pod.request) !== NO_CONSTRAINTS,
    );
  }

  /** Brings the pod's rulebook up to date. A pod that is placed, or may be, needs `enforce` next. */
  assign(pod: Pod): Rulebook {
    const { facts, request } = pod;
    const { attributesVersion } = this;
    const policies = this.policies.matching(pod);
    const own = this.ownConstraints(request);
    const isReplica = request.spread.length === 0 && REPLICATING_KINDS.includes(facts.owner?.kind ?? "");
    const workload = isReplica ? facts.owner!.uid : undefined;
    let key = `${pod.shared.id} ${facts.namespace} ${attributesVersion} ${workload}`;
    for (const { id } of policies) key += ` ${id}`;
    if (own.reads.revision || policies.some(({ reads }) => reads.revision)) key += `\n${facts.revision}`;
    if (own.reads.application || policies.some(({ reads }) => reads.application)) key += `\n${pod.application}`;

    const create = (): Rulebook => new Rulebook(this.state, { key, pod, policies, own, workload, attributesVersion });
    const rulebook = this.pool.acquire(key, create);
    this.replace(pod, rulebook);
    return rulebook;
  }

  /** Gives the pod its rulebook's guards, and starts the counters. */
  enforce(pod: Pod): void {
    const rulebook = this.of(pod)!;
    const { guards } = rulebook;
    if (guards !== pod.guards && guards.length + pod.guards.length > 0) {
      whileLifted(this.state, [pod], () => (pod.guards = guards));
    }
    rulebook.start();
  }

  withdraw(pod: Pod): void {
    this.replace(pod, undefined);
  }

  private replace(pod: Pod, rulebook: Rulebook | undefined): void {
    const old = this.byPod.get(pod);
    if (rulebook !== old && !pod.seat) pod.guards = [];
    if (rulebook) this.byPod.set(pod, rulebook);
    else this.byPod.delete(pod);
    if (old && this.pool.release(old)) old.dispose();
  }

  private ownConstraints(request: PodRequest): Parsed {
    if (!request.ours || (request.placement ?? request.prefer) === undefined) return NO_CONSTRAINTS;
    if (!this.parsedRequests.has(request)) this.parsedRequests.set(request, parsed(constraintsOfPod(request)));
    return this.parsedRequests.get(request)!;
  }
}
