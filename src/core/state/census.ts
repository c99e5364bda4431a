import { Counts, getOrCreate, Pool } from "../model/collections.ts";
import { type Labels, selects } from "../model/labels.ts";
import { Counter, type CounterSpec, type Guard, type GuardSpec, type PodMatch } from "./counter.ts";
import { type Meter, PodIndex } from "./pod-index.ts";
import type { Pod } from "./pod.ts";

// What a counter costs beside the pods that it counts, in the same unit: its own memory and, if it spans namespaces, a
// look at each pod that any of them makes.
const COUNTER_COST = 400;
const WIDE_COUNTER_COST = 2000;

/**
 * Owns the counters and guards, and keeps each pod's list of the counters that count it. A counter may count most of the
 * cluster, so what it would cost is known before it is started, and it is filled and emptied in the caller's own time.
 */
export class Census {
  readonly counters = new Pool<Counter>();
  readonly guards = new Pool<Guard>();
  readonly namespaces = new Map<string, { readonly labels: Labels }>();
  /** Started, but they have yet to count the pods that exist. Nothing may be decided until they have. */
  readonly unfilled = new Set<Counter>();
  /** No rule reads them any more, but pods still list them. */
  readonly retired = new Set<Counter>();
  /** By namespace, what the counters that it pays for cost now. */
  readonly costs = new Counts<string>();
  private readonly meter: Meter;
  private readonly everywhere: PodIndex;
  private readonly byNamespace = new Map<string, PodIndex>();
  private lastId = 0;

  constructor(meter: Meter) {
    this.meter = meter;
    this.everywhere = new PodIndex(meter);
  }

  podsIn(namespace: string): ReadonlySet<Pod> {
    return this.byNamespace.get(namespace)?.pods ?? new Set();
  }

  labelsOf(namespace: string): Labels {
    // The API server gives every namespace this label, so it holds before the Namespace is seen.
    return this.namespaces.get(namespace)?.labels ?? { "kubernetes.io/metadata.name": namespace };
  }

  /** The pod must have no seat. What counters read of it must not change until it is removed. */
  addPod(pod: Pod): void {
    pod.counters = this.indexOf(pod.facts.namespace)
      .addPod(pod)
      .concat(this.everywhere.addPod(pod))
      .filter((counter) => this.counts(counter, pod))
      .sort((a, b) => a.id - b.id);
    pod.countersVersion++;
    for (const { payer } of pod.counters) this.costs.add(payer!, 1);
  }

  removePod(pod: Pod): void {
    this.everywhere.removePod(pod);
    this.indexOf(pod.facts.namespace).removePod(pod);
    this.dropIfEmpty(pod.facts.namespace);
    for (const { payer } of pod.counters) this.costs.add(payer!, -1);
    pod.counters = [];
  }

  acquireCounter(spec: CounterSpec): Counter {
    const key = JSON.stringify([spec.matches, spec.topology.key, spec.eligible?.key]);
    this.meter.work += 8;
    return this.counters.acquire(key, () => new Counter(key, ++this.lastId, spec));
  }

  releaseCounter(counter: Counter): void {
    if (!this.counters.release(counter) || counter.payer === undefined) return;
    this.costs.add(counter.payer, -baseCostOf(counter));
    if (!this.unfilled.delete(counter)) this.retired.add(counter);
  }

  /** The most that starting it now would cost. */
  costToStart(counter: Counter): number {
    if (counter.payer !== undefined) return 0;
    const namespace = onlyNamespace(counter.spec);
    const index = namespace === undefined ? this.everywhere : this.byNamespace.get(namespace);
    return baseCostOf(counter) + (index?.reachOf(counter) ?? 0);
  }

  start(counter: Counter, payer: string): void {
    if (counter.payer !== undefined) return;
    counter.payer = payer;
    this.costs.add(payer, baseCostOf(counter));
    this.unfilled.add(counter);
  }

  /** Not during a trial, where it would miss the pods that are lifted. */
  fill(counter: Counter): void {
    this.unfilled.delete(counter);
    const candidates = this.indexOf(onlyNamespace(counter.spec)).addCounter(counter);
    const pods = candidates.filter((pod) => this.counts(counter, pod));
    for (const pod of pods) {
      pod.counters.splice(pod.counters.findLastIndex(({ id }) => id < counter.id) + 1, 0, counter);
      pod.countersVersion++;
      if (pod.seat) counter.add(pod.seat, 1);
    }
    this.costs.add(counter.payer!, pods.length);
    this.meter.work += candidates.length / 10 + pods.length / 3;
  }

  /** Takes a retired counter off its pods' lists. */
  empty(counter: Counter): void {
    const namespace = onlyNamespace(counter.spec);
    const candidates = this.indexOf(namespace).removeCounter(counter);
    for (const pod of candidates) {
      const index = pod.counters.indexOf(counter);
      if (index < 0) continue;
      pod.counters.splice(index, 1);
      pod.countersVersion++;
      this.costs.add(counter.payer!, -1);
    }
    if (namespace !== undefined) this.dropIfEmpty(namespace);
    this.meter.work += candidates.length / 3;
  }

  /** The caller keeps the counter acquired for as long as the guard. */
  acquireGuard(counter: Counter, spec: GuardSpec): Guard {
    const key = `${counter.id} ${JSON.stringify(spec)}`;
    return this.guards.acquire(key, () => {
      const guard: Guard = { ...spec, key, users: 0, counter, holders: new Counts() };
      counter.guards.add(guard);
      return guard;
    });
  }

  releaseGuard(guard: Guard): void {
    if (this.guards.release(guard)) guard.counter.guards.delete(guard);
  }

  matches(match: PodMatch, { facts, request, application }: Pod): boolean {
    return (
      (match.tag === undefined || request.tags.includes(match.tag)) &&
      (match.appTag === undefined || request.appTags.includes(match.appTag)) &&
      (match.application === undefined || match.application === application) &&
      (match.revision === undefined || match.revision === facts.revision) &&
      (match.owner === undefined || match.owner === facts.owner?.uid) &&
      (match.except?.namespace !== facts.namespace || match.except.application !== application) &&
      (!match.skipTerminating || facts.deletedAt === undefined) &&
      (!match.labels || selects(match.labels, facts.labels)) &&
      this.coversNamespace(match, facts.namespace)
    );
  }

  private counts(counter: Counter, pod: Pod): boolean {
    return counter.spec.matches.every((match) => this.matches(match, pod));
  }

  private coversNamespace({ namespaces, namespaceSelector }: PodMatch, namespace: string): boolean {
    if (namespaces?.includes(namespace)) return true;
    return namespaceSelector ? selects(namespaceSelector, this.labelsOf(namespace)) : !namespaces;
  }

  private indexOf(namespace: string | undefined): PodIndex {
    return namespace === undefined
      ? this.everywhere
      : getOrCreate(this.byNamespace, namespace, () => new PodIndex(this.meter));
  }

  private dropIfEmpty(namespace: string): void {
    if (this.indexOf(namespace).isEmpty) this.byNamespace.delete(namespace);
  }
}

function baseCostOf({ spec }: Counter): number {
  return onlyNamespace(spec) === undefined ? WIDE_COUNTER_COST : COUNTER_COST;
}

function onlyNamespace({ matches }: CounterSpec): string | undefined {
  return matches.find((match) => match.namespaces?.length === 1 && !match.namespaceSelector)?.namespaces![0];
}
