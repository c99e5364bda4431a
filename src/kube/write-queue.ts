import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs } from "./backoff.ts";
import { ApiError } from "./errors.ts";

/** It may run more than once, so it should read the current state each time rather than capture it. */
type Write = () => Promise<unknown>;

interface LaneOptions {
  /** Past this many keys the oldest waiting write is dropped. Without it, the number of objects bounds the lane. */
  capacity?: number;
  /** Which failures to try again. The default is transient API errors. */
  retries?: (error: unknown) => boolean;
}

interface WriteQueueOptions<Name extends string> {
  /** The most urgent first. */
  lanes: Record<Name, LaneOptions>;
  concurrency?: number;
  /** A write has failed and will not be tried again. */
  onFailure: (error: unknown, lane: Name, key: string) => void;
  onDrop?: (lane: Name, key: string) => void;
}

/** A key is in one place at a time: ready, in flight, or backing off. */
interface Job {
  key: string;
  /** The write still to be made. It is unset while the latest one is in flight. */
  write: Write | undefined;
  failures: number;
  cancelled: boolean;
  backoff: NodeJS.Timeout | undefined;
}

class Lane<Name> {
  readonly name: Name;
  readonly options: LaneOptions;
  readonly jobs = new Map<string, Job>();
  readonly ready = new Set<Job>();
  /** Turns given to more urgent lanes since this one was last served. */
  passedOver = 0;
  // A new iterator would step over every deleted entry again, which makes draining a long lane quadratic.
  readonly #cursor = this.ready.values();

  constructor(name: Name, options: LaneOptions) {
    this.name = name;
    this.options = options;
  }

  /** Only when one is ready: an iterator that has once run out stays that way. */
  takeOldest(): Job {
    const job = this.#cursor.next().value as Job;
    this.ready.delete(job);
    return job;
  }
}

/** Each slot is a connection, and costs a TLS handshake. More than this did not raise the rate of binds. */
const CONCURRENCY = 32;
/** A waiting lane gets one turn after this many have gone to more urgent ones. */
const PATIENCE = 400;
const LONGEST_BACKOFF_MS = 30_000;
/** A failed write keeps its slot this long, or an outage would race through every waiting key. */
const FAILURE_PAUSE_MS = 100;

const isTransient = (error: unknown): boolean => error instanceof ApiError && error.transient;

/** Runs writes side by side, by urgency and then by age. For each key only the latest is made, one at a time. */
export class WriteQueue<Name extends string> {
  readonly #options: WriteQueueOptions<Name>;
  readonly #lanes: Lane<Name>[];
  readonly #concurrency: number;
  #inFlight = 0;
  #backgroundInFlight = 0;
  #stopped = false;
  readonly #awaitingIdle: (() => void)[] = [];

  constructor(options: WriteQueueOptions<Name>) {
    this.#options = options;
    this.#lanes = (Object.keys(options.lanes) as Name[]).map((name) => new Lane(name, options.lanes[name]));
    this.#concurrency = options.concurrency ?? CONCURRENCY;
  }

  add(name: Name, key: string, write: Write): void {
    if (this.#stopped) return;
    const lane = this.#lane(name);
    const known = lane.jobs.get(key);
    if (known) {
      known.write = write;
      return;
    }
    const job: Job = { key, write, failures: 0, cancelled: false, backoff: undefined };
    lane.jobs.set(key, job);
    lane.ready.add(job);
    if (lane.jobs.size > (lane.options.capacity ?? Infinity)) {
      const oldest = lane.takeOldest();
      lane.jobs.delete(oldest.key);
      this.#options.onDrop?.(name, oldest.key);
    }
    this.#pump();
  }

  /** A write already in flight cannot be recalled, but it will not be retried. */
  cancel(name: Name, key: string): void {
    const lane = this.#lane(name);
    const job = lane.jobs.get(key);
    if (!job) return;
    job.write = undefined;
    job.cancelled = true;
    clearTimeout(job.backoff);
    if (lane.ready.delete(job) || job.backoff) lane.jobs.delete(key);
    this.#announceIdle();
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#awaitingIdle.push(resolve);
      this.#announceIdle();
    });
  }

  /** Drops what is waiting, and resolves when what is in flight has ended. */
  stop(): Promise<void> {
    this.#stopped = true;
    for (const { name, jobs } of this.#lanes) for (const key of jobs.keys()) this.cancel(name, key);
    return this.idle();
  }

  #lane(name: Name): Lane<Name> {
    return this.#lanes.find((lane) => lane.name === name) as Lane<Name>;
  }

  #pump(): void {
    while (this.#inFlight < this.#concurrency) {
      const lane = this.#nextLane();
      if (!lane) return;
      void this.#run(lane, lane.takeOldest());
    }
  }

  /** The later lanes share half of the slots, so an urgent write never waits for one of theirs to end. */
  #nextLane(): Lane<Name> | undefined {
    const backgroundHasRoom = this.#backgroundInFlight < this.#concurrency / 2;
    const waiting = this.#lanes.filter((lane, rank) => lane.ready.size > 0 && (rank === 0 || backgroundHasRoom));
    const chosen = waiting.find((lane) => lane.passedOver >= PATIENCE) ?? waiting[0];
    for (const lane of waiting) lane.passedOver = lane === chosen ? 0 : lane.passedOver + 1;
    return chosen;
  }

  async #run(lane: Lane<Name>, job: Job): Promise<void> {
    const background = lane === this.#lanes[0] ? 0 : 1;
    this.#inFlight++;
    this.#backgroundInFlight += background;
    const delayMs = await this.#attempt(lane, job);
    this.#inFlight--;
    this.#backgroundInFlight -= background;

    if (!job.write) {
      lane.jobs.delete(job.key);
    } else if (delayMs === 0) {
      lane.ready.add(job);
    } else {
      job.backoff = setTimeout(() => {
        job.backoff = undefined;
        lane.ready.add(job);
        this.#pump();
      }, delayMs);
    }
    this.#pump();
    this.#announceIdle();
  }

  /** Returns how long the key must rest before its next write. */
  async #attempt(lane: Lane<Name>, job: Job): Promise<number> {
    const write = job.write as Write;
    job.write = undefined;
    job.cancelled = false;
    try {
      await write();
      job.failures = 0;
      return 0;
    } catch (error) {
      if (!(lane.options.retries ?? isTransient)(error)) {
        this.#options.onFailure(error, lane.name, job.key);
        return 0;
      }
      if (!job.cancelled) job.write ??= write;
      await sleep(FAILURE_PAUSE_MS);
      return backoffMs(++job.failures, LONGEST_BACKOFF_MS, error);
    }
  }

  #announceIdle(): void {
    if (this.#awaitingIdle.length === 0 || this.#lanes.some((lane) => lane.jobs.size > 0)) return;
    for (const resolve of this.#awaitingIdle.splice(0)) resolve();
  }
}
