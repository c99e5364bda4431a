import { getOrCreate } from "../model/collections.ts";
import { Heap, type HeapItem } from "../model/heap.ts";
import { compareText, parentPath, ROOT_QUEUE } from "../model/names.ts";
import { dominantFraction, turnRank } from "../queues/standing.ts";
import { applicationKey, type Charge } from "../state/pod.ts";
import type { Context } from "./context.ts";
import { byAge, type Option, type Shape } from "./waiter.ts";

const NEVER = Number.MAX_VALUE;

/** A queue, an application in a Fair leaf, or a shape. The lowest rank is served first. */
interface Place extends HeapItem {
  readonly key: string;
  readonly line: Line;
  readonly parent?: Place;
  readonly children?: Heap<Place>;
  readonly shape?: Shape;
  readonly measure: () => number;
  rank: number;
  /** Of the pod whose age breaks a tie, copied here since ties are many. A parent queue has no such pod. */
  createdAt: number;
  sequence: number;
}

/** The shapes that are ready for a turn in one partition, as owners or as borrowers, in a tree of their queues. */
interface Line {
  readonly partition: string;
  readonly borrowed: boolean;
  readonly places: Map<string, Place>;
  /** The shares that the ranks were measured against. */
  version: string;
}

/** Whose turn it is. Only queues with a shape that is ready take part, so idle ones cost nothing. */
export class Lines {
  private readonly context: Context;
  private readonly owners = new Map<string, Line>();
  private readonly borrowers = new Map<string, Line>();
  /** Gangs that are partly bound. They go before everything else. */
  private readonly repairs = new Set<Shape>();
  private readonly placeOf = new Map<Shape, Place>();
  private turns = 0;

  constructor(context: Context) {
    this.context = context;
  }

  get isEmpty(): boolean {
    return this.repairs.size + this.owners.size + this.borrowers.size === 0;
  }

  get hasRepairs(): boolean {
    return this.repairs.size > 0;
  }

  /** Partitions take turns. No borrower has one while an owner is ready anywhere. */
  next(): Shape | undefined {
    if (this.hasRepairs) return this.repairs.values().next().value;
    const lines = [...(this.owners.size > 0 ? this.owners : this.borrowers).values()];
    const root = lines[this.turns++ % lines.length]?.places.get(ROOT_QUEUE);
    return root && firstIn(root).shape;
  }

  enter(shape: Shape): void {
    if (shape.gang && shape.gang.running.size > 0) {
      this.repairs.add(shape);
      return;
    }
    const { queue, identity, options } = shape.head.ticket!;
    const line = this.lineFor(options[shape.turn]!);
    let parent = this.queuePlace(line, queue);
    if (this.isFair(queue)) parent = this.applicationPlace(parent, applicationKey(identity));
    const measure = (): number => -shape.head.pod.request.priority;
    const place = newPlace(shape.key, line, parent, measure, shape);
    remeasure(place);
    this.placeOf.set(shape, place);
    parent.children!.push(place);
    this.rerank(parent);
  }

  leave(shape: Shape): void {
    this.repairs.delete(shape);
    let place = this.placeOf.get(shape);
    if (!place) return;
    this.placeOf.delete(shape);
    const { line } = place;
    for (; place && !place.children?.size; place = place.parent) {
      place.parent?.children!.remove(place);
      if (!place.shape) line.places.delete(place.key);
    }
    if (place) this.rerank(place);
    else (line.borrowed ? this.borrowers : this.owners).delete(line.partition);
  }

  /** The shape has another oldest pod. */
  headChanged(shape: Shape): void {
    const place = this.placeOf.get(shape);
    if (!place) return;
    const parent = place.parent!;
    remeasure(place);
    parent.children!.reorder(place);
    // A leaf or an application ranks by its first shape when shares tie, so it may move too.
    copyAge(parent);
    parent.parent?.children!.reorder(parent);
  }

  /** A pod with this charge came to the partition or left it. */
  usageChanged(partition: string, { queue, borrowed, identity }: Charge): void {
    const places = (borrowed ? this.borrowers : this.owners).get(partition)?.places;
    if (!places) return;
    let place = this.isFair(queue) ? places.get(`${queue} ${applicationKey(identity)}`) : undefined;
    for (let path: string | undefined = queue; !place && path !== undefined; path = parentPath(path))
      place = places.get(path);
    this.rerank(place);
  }

  /** Ranks every place again in the lines whose shares have moved. */
  refresh(): void {
    for (const line of [...this.owners.values(), ...this.borrowers.values()]) {
      const version = this.versionOf(line.partition);
      if (line.version === version) continue;
      line.version = version;
      // A place is opened before those below it, and its rank depends on which of them is first.
      for (const place of [...line.places.values()].reverse()) {
        place.children!.reorderAll();
        remeasure(place);
      }
      this.context.state.work += line.places.size;
    }
  }

  /** The place and all above it. */
  private rerank(lowest: Place | undefined): void {
    for (let place = lowest; place?.parent; place = place.parent) {
      remeasure(place);
      place.parent.children!.reorder(place);
    }
  }

  private isFair(queue: string): boolean {
    return this.context.queues.get(queue)?.spec.ordering === "Fair";
  }

  private versionOf(partition: string): string {
    return `${this.context.queues.version} ${this.context.state.partitions.get(partition)?.capacityVersion}`;
  }

  private lineFor({ partition, borrowed }: Option): Line {
    const create = (): Line => ({ partition, borrowed, places: new Map(), version: this.versionOf(partition) });
    return getOrCreate(borrowed ? this.borrowers : this.owners, partition, create);
  }

  private queuePlace(line: Line, path: string): Place {
    const existing = line.places.get(path);
    if (existing) return existing;
    const { state, shares, queues } = this.context;
    const above = parentPath(path);
    const account = state.ledger.of(path).accountIn(line.partition);
    const place: Place = this.open(line, path, above === undefined ? undefined : this.queuePlace(line, above), () => {
      const partition = state.partitions.get(line.partition);
      if (!partition) return 0;
      if (line.borrowed) return dominantFraction(account.borrowed, partition.capacity);
      const { guaranteed } = shares.of(queues.get(path), partition);
      return turnRank(account, guaranteed, partition.capacity, firstIn(place).shape!.head.pod.request.resources);
    });
    return place;
  }

  private applicationPlace(leaf: Place, application: string): Place {
    const { state } = this.context;
    const { line } = leaf;
    const key = `${leaf.key} ${application}`;
    const measure = (): number => {
      const used = state.ledger.of(leaf.key).accountIn(line.partition).byApplication.get(application);
      const capacity = state.partitions.get(line.partition)?.capacity;
      return capacity ? dominantFraction(used, capacity) : 0;
    };
    return line.places.get(key) ?? this.open(line, key, leaf, measure);
  }

  /** It is ranked once it has a shape. */
  private open(line: Line, key: string, parent: Place | undefined, measure: () => number): Place {
    const place = newPlace(key, line, parent, measure);
    line.places.set(key, place);
    parent?.children!.push(place);
    return place;
  }
}

/** The place of the shape whose turn is next at or below this one. */
function firstIn(place: Place): Place {
  return place.children ? firstIn(place.children.first!) : place;
}

function newPlace(key: string, line: Line, parent: Place | undefined, measure: () => number, shape?: Shape): Place {
  const children = shape ? undefined : new Heap(comparePlaces);
  return { key, line, parent, children, shape, measure, rank: Infinity, createdAt: NEVER, sequence: 0, heapIndex: -1 };
}

function remeasure(place: Place): void {
  place.rank = place.measure();
  copyAge(place);
}

function copyAge(place: Place): void {
  const head = (place.shape ?? place.children!.first?.shape)?.head;
  place.createdAt = head?.createdAt ?? NEVER;
  place.sequence = head?.sequence ?? 0;
}

function comparePlaces(a: Place, b: Place): number {
  return a.rank === b.rank ? byAge(a, b) || compareText(a.key, b.key) : a.rank - b.rank;
}
