import { compareText } from "../model/names.ts";
import { COLUMN, measure, sizeClassOf } from "./node-measures.ts";
import type { Node, Topology } from "./node.ts";

/** The domain of a branch whose nodes are not all in one. */
export const MIXED = null;

/** A score that depends on a node's view alone, never on its pods. Infinity rejects the node. */
export interface StaticScore {
  readonly key: string;
  penaltyOf(node: Node): number;
}

/** One value a branch, each derived from its two children. */
interface Summary<Value> {
  readonly values: Value[];
  ofNode(node: Node): Value;
  join(left: Value, right: Value): Value;
}

const MAX_SUMMARIES = 256;
const MAX_GROUPINGS = 4;

/**
 * A partition's nodes as the leaves of a binary tree, grouped by zone, rack and machine type. Each branch summarises
 * the nodes below it, so a search can rule out or rank a whole group at once, and a placement updates one path.
 *
 * Branches are numbered in pre-order: the root is 0, and a left child follows its parent.
 */
export class NodeTree {
  /** By branch: the right child, and for a leaf its node. */
  right: number[] = [];
  nodeAt: (Node | undefined)[] = [];
  /** `stride` columns a branch. */
  measures = new Float64Array(0);
  stride = 0;
  resources: string[] = [];

  private readonly nodes: ReadonlySet<Node>;
  private parent: number[] = [];
  private readonly leafOf = new Map<Node, number>();
  private readonly touched = new Set<Node>();
  private readonly penalties = new Map<string, Summary<number>>();
  private readonly domains = new Map<string, Summary<string | undefined | typeof MIXED>>();
  /** The topologies that order the leaves, coarsest first. */
  private groupings: Topology[] = [];
  private built = false;

  constructor(nodes: ReadonlySet<Node>) {
    this.nodes = nodes;
  }

  /** The node's usage changed. */
  touch(node: Node): void {
    if (this.built) this.touched.add(node);
  }

  /** A node joined, left or changed size. */
  invalidate(): void {
    this.built = false;
    this.touched.clear();
    this.leafOf.clear();
  }

  /** The node's labels, attributes or taints changed. It keeps its place, which costs only some pruning. */
  review(node: Node): void {
    if (!this.built) return;
    for (const summary of this.penalties.values()) this.resummarise(summary, node);
    for (const summary of this.domains.values()) this.resummarise(summary, node);
  }

  /** Makes the tree current for a search over these topologies. Returns the work done. */
  prepare(topologies: readonly Topology[]): number {
    const unknown = topologies.filter(({ key }) => !this.domains.has(key));
    for (const topology of unknown) this.considerGrouping(topology);
    const work = (unknown.length * this.nodes.size) / 4;
    if (!this.built) return work + this.build();
    for (const node of this.touched) this.remeasure(node);
    this.touched.clear();
    return work;
  }

  leafFor(node: Node): number | undefined {
    return this.leafOf.get(node);
  }

  hasPenalties(score: StaticScore): boolean {
    return this.penalties.has(score.key);
  }

  /** By branch, the least penalty below it. */
  penaltiesOf(score: StaticScore): readonly number[] {
    const summary = this.penalties.get(score.key);
    return summary?.values ?? this.summarise(this.penalties, score.key, (node) => score.penaltyOf(node), Math.min);
  }

  /** By branch, the domain that all its nodes share. */
  domainsOf(topology: Topology): readonly (string | undefined | typeof MIXED)[] {
    return (
      this.domains.get(topology.key)?.values ??
      this.summarise(
        this.domains,
        topology.key,
        (node) => topology.domainOf(node),
        (left, right) => (left === right ? left : MIXED),
      )
    );
  }

  private considerGrouping(topology: Topology): void {
    if (this.groupings.length === MAX_GROUPINGS || this.groupings.some(({ key }) => key === topology.key)) return;
    const domains = this.countDomains(topology);
    if (domains < 2 || domains > this.nodes.size / 2) return;
    this.groupings = [...this.groupings, topology].sort((a, b) => this.countDomains(a) - this.countDomains(b));
    this.invalidate();
  }

  private countDomains(topology: Topology): number {
    return new Set(Array.from(this.nodes, (node) => topology.domainOf(node))).size;
  }

  private build(): number {
    const names = new Set<string>();
    for (const node of this.nodes) for (const name in node.view.allocatable) names.add(name);
    this.resources = [...names].sort();
    this.stride = COLUMN.firstResource + names.size;
    const rows = Array.from(this.nodes, (node) => ({
      node,
      path: [...this.groupings.map((each) => each.domainOf(node) ?? ""), sizeClassOf(node, this.resources), node.name],
    }));
    rows.sort(({ path: a }, { path: b }) => {
      const level = firstDifference(a, b);
      return compareText(a[level]!, b[level]!);
    });
    const levels = rows.map(({ path }, index) => (index === 0 ? 0 : firstDifference(rows[index - 1]!.path, path)));

    this.right = [];
    this.parent = [];
    this.nodeAt = [];
    this.measures = new Float64Array(Math.max(0, 2 * rows.length - 1) * this.stride);
    const grow = (start: number, end: number, parent: number): number => {
      const branch = this.parent.push(parent) - 1;
      const node = end - start === 1 ? rows[start]!.node : undefined;
      this.nodeAt.push(node);
      this.right.push(0);
      if (node) {
        this.leafOf.set(node, branch);
        measure(node, this.resources, this.measures, branch * this.stride);
      } else {
        const split = coarsestBoundary(levels, start, end);
        grow(start, split, branch);
        this.right[branch] = grow(split, end, branch);
        this.joinMeasures(branch);
      }
      return branch;
    };
    if (rows.length > 0) grow(0, rows.length, -1);
    this.penalties.clear();
    this.domains.clear();
    this.built = true;
    return 2 * rows.length;
  }

  private remeasure(node: Node): void {
    let branch = this.leafOf.get(node)!;
    measure(node, this.resources, this.measures, branch * this.stride);
    do branch = this.parent[branch]!;
    while (branch >= 0 && this.joinMeasures(branch));
  }

  /** Returns whether anything changed. */
  private joinMeasures(branch: number): boolean {
    const { measures, stride } = this;
    const start = branch * stride;
    const right = this.right[branch]! * stride;
    let changed = false;
    for (let column = 0; column < stride; column++) {
      const a = measures[start + stride + column]!;
      const b = measures[right + column]!;
      const least = a < b ? a : b;
      changed ||= least !== measures[start + column];
      measures[start + column] = least;
    }
    return changed;
  }

  private summarise<Value>(
    cache: Map<string, Summary<Value>>,
    key: string,
    ofNode: Summary<Value>["ofNode"],
    join: Summary<Value>["join"],
  ): Value[] {
    if (cache.size === MAX_SUMMARIES) cache.delete(cache.keys().next().value!);
    const values = this.nodeAt.map((node) => node && ofNode(node)) as Value[];
    for (let branch = values.length - 1; branch >= 0; branch--) {
      if (!this.nodeAt[branch]) values[branch] = join(values[branch + 1]!, values[this.right[branch]!]!);
    }
    cache.set(key, { values, ofNode, join });
    return values;
  }

  private resummarise<Value>(summary: Summary<Value>, node: Node): void {
    const { values } = summary;
    let branch = this.leafOf.get(node)!;
    let value = summary.ofNode(node);
    while (values[branch] !== value) {
      values[branch] = value;
      branch = this.parent[branch]!;
      if (branch < 0) return;
      value = summary.join(values[branch + 1]!, values[this.right[branch]!]!);
    }
  }
}

function firstDifference(a: readonly string[], b: readonly string[]): number {
  let level = 0;
  while (level < a.length - 1 && a[level] === b[level]) level++;
  return level;
}

/** Of the places where the coarsest grouping changes, the one nearest the middle. */
function coarsestBoundary(levels: readonly number[], start: number, end: number): number {
  const middle = (start + end) / 2;
  let best = start + 1;
  for (let index = best + 1; index < end; index++) {
    const finer = levels[index]! - levels[best]!;
    if (finer < 0 || (finer === 0 && Math.abs(index - middle) < Math.abs(best - middle))) best = index;
  }
  return best;
}
