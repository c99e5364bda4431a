import type { V1Pod, V1PodDisruptionBudget } from "@kubernetes/client-node";
import type { Decision, EvictionCause } from "../core/model/decision.ts";
import type { Assignment } from "../core/model/pod.ts";
import { Timers } from "../core/schedule/timers.ts";
import { STUCK_AFTER_MS } from "../core/schedule/victims.ts";
import { timeOf } from "../translate/object.ts";
import { type ApiObject, idOf, type ObjectOf } from "./objects.ts";
import type { Scenario } from "./scenario.ts";

/** Longer than any delay or timeout that people set. The clock jumps from timer to timer, so length costs nothing. */
const HORIZON_MS = 24 * 3_600_000;
/** Small enough for progress to be shown often. */
const WORK_PER_STEP = 200_000;

/** A pod has either a node, or a reason and a message. What is not known is null. */
export interface PodResult {
  readonly namespace: string;
  readonly name: string;
  readonly node: string | null;
  readonly queue: string | null;
  readonly partition: string | null;
  readonly reason: string | null;
  readonly message: string | null;
}

interface EvictionResult {
  readonly namespace: string;
  readonly name: string;
  readonly node: string;
  readonly queue: string | null;
  readonly cause: EvictionCause;
  /** `namespace/name` of the pod that needed the room. */
  readonly claimant: string | null;
  readonly message: string;
}

export interface SimulationResult {
  /** Sennit's pods that had no node at the start. */
  readonly pods: readonly PodResult[];
  readonly evictions: readonly EvictionResult[];
}

interface SimulateOptions {
  readonly onProgress?: (decided: number, total: number) => void;
  /** Reports only the manifests' pods, and so can stop once they all have nodes, whatever backlog the cluster has. */
  readonly manifestsOnly?: boolean;
}

/** Runs the scenario's cluster until nothing more would happen in it. No pod finishes, and no evicted one is replaced. */
export function simulate(scenario: Scenario, options: SimulateOptions = {}): SimulationResult {
  return new Simulation(scenario).run(options);
}

export function awaitsNode({ metadata, spec, status }: ObjectOf<V1Pod>): boolean {
  return !spec?.nodeName && !metadata.deletionTimestamp && (status?.phase ?? "Pending") === "Pending";
}

class Simulation {
  private readonly scenario: Scenario;
  private readonly departures = new Timers();
  private readonly placements = new Map<string, Assignment & { readonly node: string }>();
  private readonly evictions = new Map<string, EvictionResult>();
  private readonly decided = new Set<string>();
  private readonly evicted: ApiObject[] = [];

  constructor(scenario: Scenario) {
    this.scenario = scenario;
    scenario.cluster.onDecision = (decision) => this.observe(decision);
  }

  run({ onProgress, manifestsOnly }: SimulateOptions): SimulationResult {
    const { cluster, followers, origins } = this.scenario;
    const present = cluster.list<V1Pod>("Pod");
    for (const pod of present) this.planDeparture(pod);
    const waiting = [...present, ...followers.values()].filter(
      (pod) => awaitsNode(pod) && cluster.setup.schedulerNames.includes(pod.spec?.schedulerName ?? ""),
    );
    const subjects = manifestsOnly ? waiting.filter((pod) => origins.has(idOf(pod))) : waiting;
    const isAnswered = (): boolean => !!manifestsOnly && subjects.every((pod) => this.placements.has(idOf(pod)));
    for (const end = cluster.now + HORIZON_MS; !isAnswered(); ) {
      this.departures.fire(cluster.now);
      while (cluster.step(WORK_PER_STEP) && !isAnswered()) onProgress?.(this.decided.size, waiting.length);
      for (const pod of this.evicted.splice(0)) this.planDeparture(cluster.objects.get(idOf(pod))!);
      const next = Math.min(cluster.wakeAt ?? Infinity, this.departures.nextAt ?? Infinity);
      if (cluster.engine.scheduler.room.waiters.size === 0 || next > end) break;
      cluster.now = Math.max(cluster.now, next);
    }
    return { pods: this.resultsOf(subjects), evictions: [...this.evictions.values()] };
  }

  private planDeparture(pod: ApiObject): void {
    const { cluster } = this.scenario;
    const goneAt = timeOf(pod.metadata.deletionTimestamp);
    if (goneAt !== undefined && cluster.now < goneAt + STUCK_AFTER_MS)
      this.departures.set(goneAt, () => cluster.drop(pod));
  }

  private observe(decision: Decision): void {
    if (!("pod" in decision)) return;
    const { cluster, followers, volumes } = this.scenario;
    const id = idOf({ kind: "Pod", metadata: decision.pod });
    if (decision.kind === "evict") return this.evict(id, decision);
    this.decided.add(id);
    if (decision.kind === "prepareVolumes") volumes.prepare(decision.volumes, decision.node);
    if (decision.kind !== "bind") return;
    this.placements.set(id, { ...decision.assignment, node: decision.node });
    const follower = followers.get(id);
    if (!follower) return;
    followers.delete(id);
    cluster.put(follower);
  }

  /** Charges the pod's disruption budgets, as the Eviction API does. */
  private evict(id: string, { pod: ref, node, cause, claimant, message }: Extract<Decision, { kind: "evict" }>): void {
    const { cluster } = this.scenario;
    const { pods, budgets } = cluster.engine.scheduler.context.state;
    const { namespace, name, uid } = ref;
    const pod = pods.get(uid)!;
    for (const { facts } of budgets.covering(pod)) {
      const budget = cluster.get<V1PodDisruptionBudget>("PodDisruptionBudget", facts.name, namespace)!;
      const disruptedPods = { ...budget.status?.disruptedPods, [name]: new Date(cluster.now).toISOString() };
      const disruptionsAllowed = Math.max(0, facts.disruptionsAllowed - 1);
      cluster.put({ ...budget, status: { ...budget.status, disruptedPods, disruptionsAllowed } });
    }
    const queue = pod.seat?.charge?.queue ?? null;
    const forWhom = claimant ? `${claimant.namespace}/${claimant.name}` : null;
    this.evictions.set(id, { namespace, name, node, queue, cause, claimant: forWhom, message });
    this.evicted.push(cluster.objects.get(id)!);
  }

  private resultsOf(subjects: readonly ObjectOf<V1Pod>[]): PodResult[] {
    const { cluster, followers } = this.scenario;
    const waiting = new Map(
      cluster.engine.reports.waiting().map((each) => [idOf({ kind: "Pod", metadata: each.pod }), each]),
    );
    const results = new Map<string, PodResult>();
    for (const pod of subjects) {
      const id = idOf(pod);
      const placed = this.placements.get(id);
      const evicted = this.evictions.get(id);
      const { queue = null, partition = null } = placed ?? waiting.get(id) ?? {};
      const wait = evicted ? { reason: "Evicted", message: evicted.message } : (waiting.get(id)?.wait ?? gateOf(pod));
      const { namespace, name } = pod.metadata;
      const node = placed && !evicted ? placed.node : null;
      const { reason = null, message = null } = node ? {} : (wait ?? {});
      results.set(id, { namespace: namespace!, name, node, queue, partition, reason, message });
    }
    // Followers are in the order of their ordinals, so the pod that each awaits has its result by then.
    const stuckOn = new Map<string, PodResult>();
    for (const [id, follower] of followers) {
      const stuck = stuckOn.get(id) ?? results.get(id);
      if (!stuck) continue;
      stuckOn.set(idOf(follower), stuck);
      const message = `its StatefulSet creates it only once ${stuck.name} runs`;
      results.set(idOf(follower), { ...stuck, name: follower.metadata.name, message });
    }
    return [...results.values()];
  }
}

/** A gated pod is never shown to a scheduler, so this is the API server's own word for it. */
export function gateOf({ spec }: ObjectOf<V1Pod>): { reason: string; message: string } | undefined {
  const gates = spec?.schedulingGates?.map(({ name }) => name);
  return gates?.length
    ? { reason: "SchedulingGated", message: `it has the scheduling gates ${gates.join(", ")}` }
    : undefined;
}
