import { getOrCreate, SetMap } from "../model/collections.ts";
import { labelOf } from "../model/labels.ts";
import type { Counter, PodMatch } from "./counter.ts";
import type { Pod } from "./pod.ts";

/** Where a counter is filed: every pod that it counts has one of these values for this facet. */
interface Anchor {
  readonly facet: string;
  readonly values: readonly string[];
}

interface Facet {
  readonly pods: SetMap<string, Pod>;
  readonly counters: SetMap<string, Counter>;
}

// A label key cannot start with a space, so these never meet one.
const TAG = " tag";
const APPLICATION = " application";
const OWNER = " owner";
const ANY = " any";
const BUILT_IN = [TAG, APPLICATION, OWNER, ANY];
/** A facet takes a scan to open, so only this many of a long selector's are compared. */
const MAX_ANCHORS = 4;

/** Where work is added up, in the units of a step's budget. */
export interface Meter {
  work: number;
}

/**
 * Pairs pods with the counters that may count them, in both directions, without a scan of either. A facet such as a
 * label key is indexed only once a counter asks for it.
 */
export class PodIndex {
  readonly pods = new Set<Pod>();
  private readonly facets = new Map<string, Facet>();
  private readonly anchors = new Map<Counter, Anchor>();
  private readonly meter: Meter;

  constructor(meter: Meter) {
    this.meter = meter;
  }

  get isEmpty(): boolean {
    return this.pods.size + this.anchors.size === 0;
  }

  /** Returns the counters that may count it. */
  addPod(pod: Pod): Counter[] {
    const counters: Counter[] = [];
    // Tags exist to be counted, and indexing them all for the first counter would be one long step.
    if (pod.request.tags.length > 0) this.open(TAG);
    this.pods.add(pod);
    this.eachValue(pod, (facet, value) => {
      facet.pods.add(value, pod);
      for (const counter of facet.counters.of(value)) counters.push(counter);
    });
    return counters;
  }

  removePod(pod: Pod): void {
    this.pods.delete(pod);
    this.eachValue(pod, (facet, value, name) => {
      facet.pods.remove(value, pod);
      this.closeIfUnused(name, facet);
    });
  }

  /** How many pods it may count. */
  reachOf(counter: Counter): number {
    return this.narrowestAnchor(counter).size;
  }

  /** Returns the pods that it may count. */
  addCounter(counter: Counter): Pod[] {
    const { anchor } = this.narrowestAnchor(counter);
    this.anchors.set(counter, anchor);
    for (const value of anchor.values) this.open(anchor.facet).counters.add(value, counter);
    return this.podsAt(anchor);
  }

  /** Returns the pods that it may have counted. */
  removeCounter(counter: Counter): Pod[] {
    const anchor = this.anchors.get(counter)!;
    const facet = this.open(anchor.facet);
    const pods = this.podsAt(anchor);
    this.anchors.delete(counter);
    for (const value of anchor.values) facet.counters.remove(value, counter);
    this.closeIfUnused(anchor.facet, facet);
    return pods;
  }

  private narrowestAnchor({ spec }: Counter): { anchor: Anchor; size: number } {
    const anchors = spec.matches.flatMap(anchorsOf).slice(0, MAX_ANCHORS);
    if (anchors.length === 0) return { anchor: { facet: ANY, values: [""] }, size: this.pods.size };
    return anchors.map((anchor) => ({ anchor, size: this.sizeOf(anchor) })).reduce((a, b) => (b.size < a.size ? b : a));
  }

  private podsAt({ facet, values }: Anchor): Pod[] {
    return values.flatMap((value) => [...(this.facets.get(facet)?.pods.of(value) ?? [])]);
  }

  private sizeOf({ facet: name, values }: Anchor): number {
    const facet = this.open(name);
    this.closeIfUnused(name, facet);
    return values.reduce((size, value) => size + facet.pods.of(value).size, 0);
  }

  private open(name: string): Facet {
    return getOrCreate(this.facets, name, () => {
      const facet: Facet = { pods: new SetMap(), counters: new SetMap() };
      for (const pod of this.pods) for (const value of valuesOf(pod, name)) facet.pods.add(value, pod);
      this.meter.work += this.pods.size / 20;
      return facet;
    });
  }

  private closeIfUnused(name: string, facet: Facet): void {
    if (facet.pods.size + facet.counters.size === 0) this.facets.delete(name);
  }

  private eachValue(pod: Pod, visit: (facet: Facet, value: string, name: string) => void): void {
    if (this.facets.size === 0) return;
    for (const name of BUILT_IN.concat(Object.keys(pod.facts.labels))) {
      const facet = this.facets.get(name);
      if (facet) for (const value of valuesOf(pod, name)) visit(facet, value, name);
    }
  }
}

function anchorsOf({ tag, application, owner, labels = [] }: PodMatch): Anchor[] {
  const anchors: Anchor[] = [];
  if (owner !== undefined) anchors.push({ facet: OWNER, values: [owner] });
  if (application !== undefined) anchors.push({ facet: APPLICATION, values: [application] });
  if (tag !== undefined) anchors.push({ facet: TAG, values: [tag] });
  for (const { key, operator, values } of labels) {
    if (operator === "In") anchors.push({ facet: key, values: [...new Set(values)] });
  }
  return anchors;
}

function valuesOf(pod: Pod, facet: string): readonly string[] {
  if (facet === TAG) return [...new Set(pod.request.tags)];
  if (facet === APPLICATION) return [pod.application];
  if (facet === ANY) return [""];
  const value = facet === OWNER ? pod.facts.owner?.uid : labelOf(pod.facts.labels, facet);
  return value === undefined ? [] : [value];
}
