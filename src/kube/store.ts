import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { KubeObject } from "./resources.ts";

export interface Consumer<Raw, Value> {
  /** Keeps what is needed of an object; the raw one is dropped. It must have no effects, as a list may be abandoned. */
  convert: (raw: Raw) => Value;
  /** A new object under an old name comes after a delete of the old one. */
  onUpsert: (value: Value) => void;
  onDelete: (value: Value) => void;
  /** A failed request, or what one of the functions above threw for the object with this key. */
  onError: (error: unknown, objectKey?: string) => void;
}

interface Entry<Value> {
  uid: string;
  resourceVersion: string;
  value: Value;
}

export type Snapshot<Value> = Map<string, Entry<Value>>;

const SLICE_MS = 20;

const keyOf = (name: string, namespace: string | undefined): string => (namespace ? `${namespace}/${name}` : name);

/** The converted objects of one resource. It tells the consumer of each change, and outlives any that throws. */
export class Store<Raw extends KubeObject, Value> {
  readonly #consumer: Consumer<Raw, Value>;
  readonly #entries: Snapshot<Value> = new Map();

  constructor(consumer: Consumer<Raw, Value>) {
    this.#consumer = consumer;
  }

  get size(): number {
    return this.#entries.size;
  }

  get(name: string, namespace?: string): Value | undefined {
    return this.#entries.get(keyOf(name, namespace))?.value;
  }

  *values(): Generator<Value> {
    for (const { value } of this.#entries.values()) yield value;
  }

  upsert(raw: Raw): void {
    const key = keyOf(raw.metadata.name, raw.metadata.namespace);
    const entry = this.#convert(key, raw);
    if (entry) this.#put(key, entry);
    else this.#remove(key);
  }

  delete(raw: Raw): void {
    this.#remove(keyOf(raw.metadata.name, raw.metadata.namespace));
  }

  /** Adds a listed object to a snapshot in the making, unseen by the consumer. */
  stage(snapshot: Snapshot<Value>, raw: Raw): void {
    const key = keyOf(raw.metadata.name, raw.metadata.namespace);
    const entry = this.#convert(key, raw);
    if (entry) snapshot.set(key, entry);
  }

  /** Applies the difference from a whole snapshot, in slices so that Lease renewals and other watches go on. */
  async replace(snapshot: Snapshot<Value>, signal: AbortSignal): Promise<void> {
    let sliceEnd = performance.now() + SLICE_MS;
    const breathe = async (): Promise<void> => {
      await yieldToEventLoop(undefined, { signal });
      sliceEnd = performance.now() + SLICE_MS;
    };
    for (const key of this.#entries.keys()) {
      if (!snapshot.has(key)) this.#remove(key);
      if (performance.now() > sliceEnd) await breathe();
    }
    for (const [key, entry] of snapshot) {
      this.#put(key, entry);
      if (performance.now() > sliceEnd) await breathe();
    }
  }

  /** An object that cannot be converted keeps its last good value, so that a bound pod never stops counting. */
  #convert(key: string, raw: Raw): Entry<Value> | undefined {
    const { uid, resourceVersion } = raw.metadata;
    const named = this.#entries.get(key);
    const known = named?.uid === uid ? named : undefined;
    if (known?.resourceVersion === resourceVersion) return known;
    try {
      return { uid, resourceVersion, value: this.#consumer.convert(raw) };
    } catch (error) {
      this.#consumer.onError(error, key);
      return known;
    }
  }

  #put(key: string, entry: Entry<Value>): void {
    const previous = this.#entries.get(key);
    if (previous === entry) return;
    if (previous && previous.uid !== entry.uid) this.#remove(key);
    this.#entries.set(key, entry);
    try {
      this.#consumer.onUpsert(entry.value);
    } catch (error) {
      this.#consumer.onError(error, key);
    }
  }

  #remove(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    try {
      this.#consumer.onDelete(entry.value);
    } catch (error) {
      this.#consumer.onError(error, key);
    }
  }
}
