import type { Decision } from "../core/model/decision.ts";
import { Binder } from "./binder.ts";
import type { Context } from "./context.ts";
import { createDescribers } from "./describers.ts";
import { evict } from "./evictor.ts";
import type { OwnKind, OwnObject } from "./kept.ts";
import { createLeaf, deleteLeaf } from "./leaves.ts";
import type { Loop } from "./loop.ts";
import { markNode } from "./node-marks.ts";
import { failPod, reportWait } from "./pod-status.ts";
import { StatusWriter } from "./statuses.ts";
import { prepareVolumes } from "./volumes.ts";

/** Everything that writes. It exists only once this process holds the Lease and has a fresh, whole picture. */
export class Leader {
  readonly #context: Context;
  readonly #binder: Binder;
  readonly #statusWriters = new Map<string, StatusWriter>();

  constructor(context: Context, loop: Loop) {
    this.#context = context;
    this.#binder = new Binder(context, () => loop.wake());
    for (const [kind, describer] of Object.entries(createDescribers(context))) {
      const writer = new StatusWriter(context, loop, kind as OwnKind, describer);
      this.#statusWriters.set(kind, writer);
      void writer.run();
    }
  }

  get room(): number {
    return this.#binder.room;
  }

  noteEdit(kind: OwnKind, object: OwnObject): void {
    this.#statusWriters.get(kind)?.noteEdit(object);
  }

  carryOut(decision: Decision): void {
    const context = this.#context;
    switch (decision.kind) {
      case "bind":
        return void this.#binder.bind(decision);
      case "prepareVolumes":
        return prepareVolumes(context, decision);
      case "wait":
        return reportWait(context, decision);
      case "fail":
        return failPod(context, decision);
      case "evict":
        return void evict(context, decision);
      case "markNode":
        return markNode(context, decision.node);
      case "createQueue":
        return createLeaf(context, decision.path);
      case "deleteQueue":
        return deleteLeaf(context, decision.path);
    }
  }
}
