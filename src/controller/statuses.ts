import { isDeepStrictEqual } from "node:util";
import { pause } from "../kube/backoff.ts";
import { resourceOf } from "../translate/kinds.ts";
import { type StatusDraft, stamp } from "../translate/status.ts";
import type { Context } from "./context.ts";
import type { OwnKind, OwnObject } from "./kept.ts";
import type { Loop } from "./loop.ts";
import { Slices } from "./slices.ts";

const SHORTEST_ROUND_MS = 500;
/** Rounds are spaced so that one kind's statuses take at most this share of the thread. */
const THREAD_SHARE = 0.05;
/** At most 100 writes a second for a kind, however many of its objects change. */
const WRITE_GAP_MS = 10;
/** Behind a burst of binds the round waits, rather than pile up statuses that would be old when written. */
const MAX_UNSENT = 4;

/** Begins a round, and returns what gives each object's status in it. */
export type Describer = (slices: Slices) => Promise<(object: OwnObject) => StatusDraft | undefined>;

/** Keeps the statuses of one kind current: after any change it goes round the objects, and writes those that differ. */
export class StatusWriter {
  readonly #context: Context;
  readonly #loop: Loop;
  readonly #kind: OwnKind;
  readonly #describer: Describer;
  /** Someone is likely to be waiting for these, so they do not wait for their turn in a long round. */
  readonly #edited = new Set<OwnObject>();
  readonly #unsent = new Set<string>();

  constructor(context: Context, loop: Loop, kind: OwnKind, describer: Describer) {
    this.#context = context;
    this.#loop = loop;
    this.#kind = kind;
    this.#describer = describer;
  }

  noteEdit(object: OwnObject): void {
    this.#edited.add(object);
  }

  async run(): Promise<void> {
    const { stopping } = this.#context;
    let revision = -1;
    while (!stopping.aborted) {
      const slices = new Slices();
      if (revision !== this.#loop.revision) {
        revision = this.#loop.revision;
        await this.#round(slices);
        await slices.rest();
      }
      await pause(Math.max(SHORTEST_ROUND_MS, slices.busyMs / THREAD_SHARE), stopping);
    }
  }

  async #round(slices: Slices): Promise<void> {
    const { mirror, stopping } = this.#context;
    const isSettled = (): boolean => stopping.aborted || (this.#unsent.size < MAX_UNSENT && this.#loop.digest());
    this.#edited.clear();
    const objects = [...mirror.all(this.#kind)];
    if (objects.length === 0) return;
    while (!isSettled()) await slices.rest(pause(WRITE_GAP_MS, stopping));
    const describe = await this.#describer(slices);

    for (const object of this.#editedFirst(objects)) {
      if (slices.isOver) await slices.rest();
      while (!isSettled()) await slices.rest(pause(WRITE_GAP_MS, stopping));
      if (stopping.aborted) return;
      // A later version has raised the revision, and gets the next round.
      if (mirror.get(this.#kind, object.name, object.namespace) !== object) continue;
      const draft = describe(object);
      if (draft && this.#update(object, draft)) await slices.rest(pause(WRITE_GAP_MS, stopping));
    }
  }

  *#editedFirst(objects: readonly OwnObject[]): Generator<OwnObject> {
    for (const object of objects) {
      const [edited] = this.#edited;
      if (edited && this.#edited.delete(edited)) yield edited;
      yield object;
    }
  }

  /** Returns whether a write was needed. */
  #update(object: OwnObject, draft: StatusDraft): boolean {
    const { client, writes } = this.#context;
    const { uid, name, namespace, generation } = object;
    const status = stamp(draft, generation, object.status, new Date());
    if (isDeepStrictEqual(status, object.status)) return false;
    // The write is retried until it is made, so it need not be asked for again.
    object.status = status;
    this.#unsent.add(uid);
    writes.main.add("status", uid, () => {
      this.#unsent.delete(uid);
      // A merge patch would leave behind the resources that are no longer in use.
      const patch = [{ op: "add", path: "/status", value: status }];
      return client.patch({ ...resourceOf(this.#kind), namespace, name, subresource: "status" }, patch, "json");
    });
    return true;
  }
}
