import { randomInt } from "node:crypto";
import { backoffMs, pause } from "./backoff.ts";
import type { KubeClient } from "./client.ts";
import { hasStatus } from "./errors.ts";
import { listPages, type Selectors } from "./list.ts";
import type { KubeObject, Target } from "./resources.ts";
import { type Consumer, type Snapshot, Store } from "./store.ts";

interface ReflectorOptions<Raw, Value> extends Consumer<Raw, Value>, Selectors {
  target: Target;
  /** The resource's CRD may be absent, which reads as no objects, and may come and go. */
  optional?: boolean;
  /** About how long one watch lasts, and so how soon a silent connection or a new CRD is noticed. */
  watchSeconds?: number;
}

/** Minutes are usual, but resuming costs one small request, and a dead watch stops all scheduling. */
const WATCH_SECONDS = 15;
const LONGEST_BACKOFF_MS = 10_000;
/** A watch that ends sooner counts as a failure, however it ends, so that nothing can cause a storm of them. */
const HEALTHY_WATCH_MS = 900;
/** Up to this many objects, a fresh list is quicker than waiting for a bookmark. */
const QUICK_LIST_SIZE = 1000;
/** The shortest watch that gets a bookmark, which the server sends about 2 s before the end. */
const BOOKMARK_WATCH_SECONDS = 3;

/** Within one resource, versions are ordered as integers. */
const isAtLeast = (version: string, other: string): boolean => BigInt(version) >= BigInt(other);

/** Mirrors one resource: lists it, then watches from there, and lists again whenever the history has gone. */
export class Reflector<Raw extends KubeObject, Value> {
  readonly #client: KubeClient;
  readonly #options: ReflectorOptions<Raw, Value>;
  readonly #target: Target;
  readonly #selectors: Selectors;
  readonly #store: Store<Raw, Value>;
  /** Where the next watch resumes. Without one, the next step is a list. */
  #version: string | undefined;
  #lastChange = "0";
  #synced = false;
  #lastHeard = performance.now();
  /** In a row. Expiries are counted apart, or the one that follows an outage would wait as long again as the outage. */
  #failures = 0;
  #expiries = 0;
  #stopped = false;
  /** Aborts the current list, watch or pause. */
  #step = new AbortController();
  readonly #awaitingList: (() => void)[] = [];
  /** Set while catching up. */
  #goal: { version: string; reach: () => void } | undefined;

  constructor(client: KubeClient, options: ReflectorOptions<Raw, Value>) {
    this.#client = client;
    this.#options = options;
    this.#target = { ...options.target, mayBeAbsent: options.optional };
    this.#selectors = { labelSelector: options.labelSelector, fieldSelector: options.fieldSelector };
    this.#store = new Store(options);
  }

  /** Whether the consumer has a whole picture: false before the first list, and while a later one is being applied. */
  get synced(): boolean {
    return this.#synced;
  }

  /** Another mirror that has reached this version has seen all that this one has. Bookmarks do not raise it. */
  get lastChange(): string {
    return this.#lastChange;
  }

  get size(): number {
    return this.#store.size;
  }

  get(name: string, namespace?: string): Value | undefined {
    return this.#store.get(name, namespace);
  }

  values(): Iterable<Value> {
    return this.#store.values();
  }

  /** Time since the server last showed the mirror to be live. On a quiet resource it rises to one watch's length. */
  stalenessMs(): number {
    return performance.now() - this.#lastHeard;
  }

  /** Resolves once the first whole list has been applied, however many attempts that takes. */
  start(): Promise<void> {
    const listed = this.relist();
    void this.#run();
    return listed;
  }

  /** Resolves once a list begun after this call has been applied. It never does if the reflector is stopped first. */
  relist(): Promise<void> {
    this.#version = undefined;
    this.#step.abort();
    return new Promise((resolve) => this.#awaitingList.push(resolve));
  }

  /**
   * Resolves once the mirror holds everything up to `version` or, without one, everything written before this call.
   * Silence proves nothing, as the server's watch cache may lag: it takes an event or a bookmark that new, or a list.
   */
  async catchUp(version?: string): Promise<void> {
    if (this.size <= QUICK_LIST_SIZE) return this.relist();
    const goal = version ?? (await this.#serverVersion());
    if (goal === undefined || this.#version === undefined) return this.relist();
    // The present watch may be a dead one.
    this.#step.abort();
    if (isAtLeast(this.#version, goal)) return;
    await new Promise<void>((reach) => (this.#goal = { version: goal, reach }));
    this.#goal = undefined;
  }

  stop(): void {
    this.#stopped = true;
    this.#step.abort();
  }

  async #serverVersion(): Promise<string | undefined> {
    const head = await this.#client.get<KubeObject>(this.#target, { limit: "1" }).catch(() => undefined);
    return head?.metadata.resourceVersion;
  }

  async #run(): Promise<void> {
    while (!this.#stopped) {
      this.#step = new AbortController();
      const { signal } = this.#step;
      try {
        await (this.#version === undefined ? this.#list(signal) : this.#watch(signal));
      } catch (error) {
        if (!signal.aborted) await this.#recover(error, signal);
      }
    }
  }

  async #recover(error: unknown, signal: AbortSignal): Promise<void> {
    const routine = hasStatus(error, 410) || this.#isAbsence(error);
    const aheadOfServer = hasStatus(error, 504) && error.causes.includes("ResourceVersionTooLarge");
    const hasExpired = routine || aheadOfServer;
    if (hasExpired) this.#version = undefined;
    if (!routine) this.#options.onError(error);
    await pause(backoffMs(hasExpired ? ++this.#expiries : ++this.#failures, LONGEST_BACKOFF_MS, error), signal);
  }

  async #list(signal: AbortSignal): Promise<void> {
    const snapshot: Snapshot<Value> = new Map();
    let version: string | undefined;
    let newest = "0";
    try {
      for await (const page of listPages<Raw>(this.#client, this.#target, this.#selectors, signal)) {
        signal.throwIfAborted();
        for (const item of page.items) {
          this.#store.stage(snapshot, item);
          if (isAtLeast(item.metadata.resourceVersion, newest)) newest = item.metadata.resourceVersion;
        }
        version = page.metadata.resourceVersion;
      }
    } catch (error) {
      if (!this.#isAbsence(error) || version !== undefined) throw error;
    }
    // A later list may show deletions, whose versions are not known.
    this.#lastChange = this.size > 0 ? (version ?? newest) : newest;
    this.#synced = false;
    await this.#store.replace(snapshot, signal);
    signal.throwIfAborted();
    this.#version = version;
    this.#synced = true;
    this.#failures = 0;
    this.#lastHeard = performance.now();
    for (const resolve of this.#awaitingList.splice(0)) resolve();
    this.#goal?.reach();
    // The CRD is absent, so there is nothing to watch until a later list finds it.
    if (version === undefined) await pause(this.#watchSeconds() * 1000, signal);
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const query = { ...this.#selectors, resourceVersion: this.#version };
    const began = performance.now();
    const lasted = (): boolean => performance.now() - began >= HEALTHY_WATCH_MS;
    const goal = this.#goal;
    const changeBefore = this.#lastChange;
    try {
      await this.#client.watch<Raw>(
        this.#target,
        { query, seconds: goal ? BOOKMARK_WATCH_SECONDS : this.#watchSeconds(), signal },
        (event) => {
          this.#version = event.object.metadata.resourceVersion;
          this.#lastHeard = performance.now();
          if (event.type !== "BOOKMARK") this.#lastChange = this.#version;
          if (event.type === "DELETED") this.#store.delete(event.object);
          else if (event.type !== "BOOKMARK") this.#store.upsert(event.object);
          if (goal && isAtLeast(this.#version, goal.version)) goal.reach();
        },
      );
    } finally {
      if (lasted() && this.#lastHeard > began) this.#failures = this.#expiries = 0;
    }
    // With an older Kubernetes or etcd, the cache of a quiet resource may stay behind for minutes, as do its bookmarks.
    if (this.#goal && this.#lastChange === changeBefore) this.#version = undefined;
    if (lasted()) {
      this.#failures = this.#expiries = 0;
      this.#lastHeard = performance.now();
    } else {
      await pause(backoffMs(++this.#failures, LONGEST_BACKOFF_MS), signal);
    }
  }

  #isAbsence(error: unknown): boolean {
    return this.#options.optional === true && hasStatus(error, 404);
  }

  /** Varied, so that the watches of several resources do not all end together. */
  #watchSeconds(): number {
    const { watchSeconds = WATCH_SECONDS } = this.#options;
    return watchSeconds + randomInt(Math.floor(watchSeconds / 3) + 1);
  }
}
