import { isDeepStrictEqual } from "node:util";
import { API_VERSION, AUTO_CREATED_LABEL } from "../api/keys.ts";
import type { Queue } from "../api/queue.ts";
import { parentPath } from "../core/model/names.ts";
import { hasStatus, isWorthRedoing } from "../kube/errors.ts";
import { resourceOf } from "../translate/kinds.ts";
import type { Context } from "./context.ts";
import type { QueueObject } from "./kept.ts";
import { messageOf } from "./log.ts";

const QUEUES = resourceOf("queue");

/** What the server makes of an empty spec. */
const EMPTY_SPEC: Queue["spec"] = { ordering: "Fifo", state: "Running" };

export function createLeaf(context: Context, path: string): void {
  writeLeaf(context, path, async () => {
    const spec = templateFor(context, path);
    if (!spec) throw new Error(`${parentPath(path)} no longer creates queues`);
    const metadata = { name: path, labels: { [AUTO_CREATED_LABEL]: "true" } };
    await context.client.create(QUEUES, { apiVersion: API_VERSION, kind: "Queue", metadata, spec }).then(
      () => context.log.info({ queue: path }, "Created a queue"),
      // It exists, and the watch will show it.
      (error: unknown) => (hasStatus(error, 409) ? undefined : Promise.reject(error)),
    );
  });
}

export function deleteLeaf(context: Context, path: string): void {
  const idle = context.mirror.get("queue", path);
  writeLeaf(context, path, async () => {
    const leaf = context.mirror.get("queue", path);
    if (!leaf) return;
    const isSame = leaf.autoCreated && leaf.uid === idle?.uid && leaf.generation === idle.generation;
    if (!isSame) throw new Error(`The queue ${path} changed as it was being deleted, and is kept`);
    // Adoption changes the version, so a queue adopted a moment ago survives.
    const preconditions = { uid: leaf.uid, resourceVersion: leaf.resourceVersion };
    await context.client.delete({ ...QUEUES, name: path }, { preconditions }).then(
      () => context.log.info({ queue: path }, "Deleted an idle queue"),
      (error: unknown) => (hasStatus(error, 404) ? undefined : Promise.reject(error)),
    );
  });
}

function writeLeaf({ writes, log, setBack }: Context, path: string, write: () => Promise<void>): void {
  writes.side.add("leaf", path, () =>
    write().catch((error: unknown) => {
      if (isWorthRedoing(error)) throw error;
      log.trouble("queue write", messageOf(error));
      setBack({ kind: "queueRefused", key: path, message: messageOf(error) });
    }),
  );
}

/** Brings an auto-created leaf's spec back to its parent's template, by which it is scheduled in any case. */
export function followTemplate(context: Context, queue: QueueObject): void {
  if (!driftedSpec(context, queue)) return;
  const { name } = queue;
  context.writes.main.add("label", `queue/${name}`, async () => {
    const leaf = context.mirror.get("queue", name);
    const spec = leaf && driftedSpec(context, leaf);
    if (!spec) return;
    const patch = [
      { op: "replace", path: "/metadata/resourceVersion", value: leaf.resourceVersion },
      { op: "add", path: "/spec", value: spec },
    ];
    await context.client.patch({ ...QUEUES, name }, patch, "json");
  });
}

function driftedSpec(context: Context, { name, autoCreated, spec }: QueueObject): Queue["spec"] | undefined {
  const template = autoCreated ? templateFor(context, name) : undefined;
  return isDeepStrictEqual(template, spec) ? undefined : template;
}

function templateFor({ mirror }: Context, path: string): Queue["spec"] | undefined {
  const parent = parentPath(path);
  const autoCreate = parent === undefined ? undefined : mirror.get("queue", parent)?.spec.autoCreate;
  return autoCreate && (autoCreate.template ?? EMPTY_SPEC);
}
