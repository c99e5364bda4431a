import { SetMap, store } from "../model/collections.ts";
import { DEFAULT_QUEUE, parentPath, ROOT_QUEUE } from "../model/names.ts";
import { nearestPath } from "../model/nearest.ts";
import type { QueueFacts } from "../model/queue.ts";
import { Mappings } from "./mapping.ts";
import { Queue } from "./queue.ts";

/** A guess reads every path, for every refused pod. `explain` has the time to guess among more. */
const MAX_QUEUES_TO_GUESS_AMONG = 200;

/** The Queue objects. What they imply is worked out when asked for, so an edit costs nothing until then. */
export class QueueTree {
  readonly facts = new Map<string, QueueFacts>();
  /** Rises with every edit. */
  version = 0;
  mappings = new Mappings();
  private readonly childPaths = new SetMap<string, string>();
  private readonly resolved = new Map<string, Queue>();

  /** Returns whether anything changed. */
  set(path: string, facts: QueueFacts | undefined): boolean {
    if (!store(this.facts, path, facts)) return false;
    const parent = parentPath(path);
    if (parent === undefined) this.mappings = new Mappings(facts?.spec.mappings);
    else this.childPaths[facts ? "add" : "remove"](parent, path);
    this.resolved.clear();
    this.version++;
    return true;
  }

  get root(): Queue {
    return this.get(ROOT_QUEUE)!;
  }

  get(path: string): Queue | undefined {
    let queue = this.resolved.get(path);
    if (queue) return queue;
    const facts = this.facts.get(path);
    if (!facts && path !== ROOT_QUEUE && path !== DEFAULT_QUEUE) return undefined;
    const hasChildren = !!facts && this.childPaths.has(path);
    queue = new Queue(path, facts, this.parentOf(path), { autoCreated: !!facts?.autoCreated, hasChildren });
    this.resolved.set(path, queue);
    return queue;
  }

  /** The leaf that its parent would create at this path, which must be free. */
  prospect(path: string): Queue | undefined {
    const parent = this.parentOf(path);
    if (!parent?.spec.autoCreate) return undefined;
    return new Queue(path, undefined, parent, { autoCreated: true, hasChildren: false });
  }

  /** The queue that an unknown path most likely stands for. Auto-created leaves come and go, so they are left out. */
  guess(path: string): string | undefined {
    if (this.facts.size > MAX_QUEUES_TO_GUESS_AMONG) return undefined;
    const declared = [...this.facts.values()].filter(({ autoCreated }) => !autoCreated).map((each) => each.path);
    return nearestPath(path, declared.sort());
  }

  hasChildren({ path }: Queue): boolean {
    return this.childPaths.has(path);
  }

  /** Those that have an object. */
  childrenOf({ path }: Queue): Queue[] {
    return Array.from(this.childPaths.of(path), (child) => this.get(child)!);
  }

  private parentOf(path: string): Queue | undefined {
    const parent = parentPath(path);
    // The built-in `default` is always a leaf.
    return parent !== undefined && (parent === ROOT_QUEUE || this.facts.has(parent)) ? this.get(parent) : undefined;
  }
}
