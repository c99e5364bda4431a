import type { Manifest } from "../../rig/api.ts";
import { lineage, type Pod, total } from "./reading.ts";
import { NOWHERE, type Truth } from "./truth.ts";

type Quantifier = <T>(items: T[], test: (item: T) => unknown) => boolean;
const some: Quantifier = (items, test) => items.some(test);
const every: Quantifier = (items, test) => items.every(test);

/** A pod on a node, among the other pods that take room. */
export interface Placement {
  pod: Pod;
  node: string;
  others: Pod[];
}

/**
 * Watches lag, so there is more than one picture that a scheduler may fairly have had. A lenient view allows what any
 * of them allows, and a strict one only what all of them do.
 */
export class View {
  readonly truth: Truth;
  readonly isLenient: boolean;
  /** The pods that count against a placement. */
  readonly seated: Pod[];
  /** The pods that count in its favour, as an affinity's partners do. */
  readonly partners: Pod[];
  /** Over the versions of something: whether it allows a placement, and whether it counts against one. */
  readonly allows: Quantifier;
  readonly counts: Quantifier;
  readonly #since: number;

  /** The pictures are those of pods since this time, and of other objects as far back as the truth goes. */
  constructor(truth: Truth, temper: "lenient" | "strict", since: number) {
    const ever = [...truth.pods.values()].filter(({ node, leftAt }) => node && leftAt >= since);
    const still = ever.filter(({ leftAt }) => leftAt === Infinity);
    this.truth = truth;
    this.#since = since;
    this.isLenient = temper === "lenient";
    this.seated = this.isLenient ? still : ever;
    this.partners = this.isLenient ? ever : still.filter((pod) => pod.waitedUntil <= since && !pod.isLeaving);
    [this.allows, this.counts] = this.isLenient ? [some, every] : [every, some];
  }

  /** Sennit's pods that any picture may show waiting. */
  waiting() {
    return [...this.truth.pods.values()].filter((pod) => pod.isOurs && pod.waitedUntil >= this.#since);
  }

  /** Of the values that a limit has had, the one to judge by. */
  limit(values: number[]) {
    return this.isLenient ? Math.max(...values) : Math.min(...values);
  }

  /** Of the values that something set against a limit has had, the one to judge by. */
  load(values: number[]) {
    return this.isLenient ? Math.min(...values) : Math.max(...values);
  }

  /** Pods on a deleted node count nowhere. */
  countsAgainst({ node }: Pod) {
    return this.counts(this.truth.partitionsOf(node!), (each) => each !== NOWHERE);
  }

  countsFor({ node }: Pod) {
    return this.allows(this.truth.partitionsOf(node!), (each) => each !== NOWHERE);
  }

  ofQueue(name: string, test: (spec: Manifest) => unknown) {
    return this.allows(this.truth.specsOf(name), test);
  }

  /** Those of these pods that a queue is charged for in a partition. A loan is charged in `default` as well. */
  charged(pods: Pod[], queue: string, partition: string) {
    return pods.filter(
      (pod) =>
        pod.isOurs &&
        (queue === "root" || lineage(this.truth.queueOf(pod)).includes(queue)) &&
        this.counts(
          this.truth.partitionsOf(pod.node!),
          (each) => each === partition || (each !== NOWHERE && pod.borrowed && partition === "default"),
        ),
    );
  }

  usage(pods: Pod[], queue: string, partition: string, resource: string) {
    return total(this.charged(pods, queue, partition), resource);
  }
}
