import { Counts, type Pooled } from "../model/collections.ts";
import type { LabelSelector } from "../model/labels.ts";
import type { RuleLabel } from "../model/obstacle.ts";
import type { Node, Topology } from "./node.ts";
import type { Seat } from "./pod.ts";

/** Which pods to count. Every field that is set must match. */
export interface PodMatch {
  /** A namespace matches if it is listed or selected. With neither field, all do. */
  readonly namespaces?: readonly string[];
  readonly namespaceSelector?: LabelSelector;
  readonly tag?: string;
  readonly appTag?: string;
  readonly application?: string;
  readonly revision?: string;
  readonly except?: { readonly namespace: string; readonly application: string };
  readonly owner?: string;
  readonly labels?: LabelSelector;
  readonly skipTerminating?: boolean;
}

export interface CounterSpec {
  /** A pod must meet them all. */
  readonly matches: readonly PodMatch[];
  readonly topology: Topology;
  /** Narrows the nodes that count, as topology spread does. */
  readonly eligible?: { readonly key: string; has(node: Node): boolean };
}

/** How many matching pods each domain has. Every rule that asks the same question shares one, kept as pods move. */
export class Counter implements Pooled {
  readonly key: string;
  readonly id: number;
  readonly spec: CounterSpec;
  users = 0;
  /** The namespace that first needed it. It counts nothing until one does. */
  payer?: string;
  readonly placed = new Counts<string>();
  /** Held pods count against a maximum but meet no minimum, since they may never arrive. */
  readonly held = new Counts<string>();
  readonly guards = new Set<Guard>();
  /** How many domains have each count. Only topology spread needs it. */
  private readonly domainsByCount = new Counts<number>();

  constructor(key: string, id: number, spec: CounterSpec) {
    this.key = key;
    this.id = id;
    this.spec = spec;
  }

  get isEmpty(): boolean {
    return this.placed.size + this.held.size === 0;
  }

  /** The smallest count, given how many domains there are. */
  lowest(domains: number): number {
    return this.placed.size < domains || domains === 0 ? 0 : Math.min(...this.domainsByCount.keys());
  }

  add({ node, status }: Seat, change: 1 | -1): void {
    const { topology, eligible } = this.spec;
    const domain = node.partition && topology.domainOf(node);
    if (domain === undefined || (eligible && !eligible.has(node))) return;
    const count = (status === "held" ? this.held : this.placed).add(domain, change);
    if (!eligible || status === "held") return;
    if (count - change > 0) this.domainsByCount.add(count - change, -1);
    if (count > 0) this.domainsByCount.add(count, 1);
  }
}

export interface GuardSpec {
  readonly label: RuleLabel;
  /** The most counted pods that a holder's domain may have, a newcomer included. */
  readonly max: number;
  /** Only newcomers of this namespace are held to it, so that one tenant cannot fence off another. */
  readonly onlyNamespace?: string;
  /** Set on a preference. */
  readonly weight?: number;
  /** A preference for the holders' domains, rather than against them. */
  readonly attracts?: boolean;
}

/** The other direction of a bound: where the pods that hold it are, so that a newcomer does not break it. */
export interface Guard extends GuardSpec, Pooled {
  readonly counter: Counter;
  readonly holders: Counts<string>;
}
