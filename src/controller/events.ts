import { GROUP, SCHEDULER_NAME } from "../api/keys.ts";
import type { PodRef } from "../core/model/pod.ts";
import { hasStatus } from "../kube/errors.ts";
import { microTime, type Resource } from "../kube/resources.ts";
import type { Context } from "./context.ts";

const EVENTS: Resource = { apiVersion: "events.k8s.io/v1", plural: "events" };
const MAX_NOTE_BYTES = 1024;

/** kube-scheduler's words, which people's tools already look for. */
const ACTIONS = { Scheduled: "Binding", FailedScheduling: "Scheduling", Preempted: "Preempting" };

let lastSerial = 0;

export function recordEvent(
  { client, writes, identity }: Context,
  pod: PodRef,
  reason: keyof typeof ACTIONS,
  note: string,
  related?: PodRef,
): void {
  const time = Date.now();
  // The name is fixed now, so that a retry after a lost answer cannot record the event twice.
  const serial = (lastSerial = Math.max(lastSerial + 1, time * 1000));
  const { uid, namespace, name } = pod;
  writes.main.add(reason === "Scheduled" ? "scheduled" : "warning", String(serial), async () => {
    const event = {
      metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, "")}.${serial.toString(16)}` },
      eventTime: microTime(new Date(time)),
      type: reason === "Scheduled" ? "Normal" : "Warning",
      reason,
      action: ACTIONS[reason],
      note: shorten(note),
      regarding: referenceTo({ uid, namespace, name }),
      related: related && referenceTo(related),
      reportingController: `${GROUP}/${SCHEDULER_NAME}`,
      reportingInstance: identity,
    };
    await client.create({ ...EVENTS, namespace }, event).catch((error: unknown) => {
      const isTooLate = hasStatus(error, 403) && error.causes.includes("NamespaceTerminating");
      if (!hasStatus(error, 409) && !isTooLate) throw error;
    });
  });
}

function referenceTo({ uid, namespace, name }: PodRef): object {
  return { apiVersion: "v1", kind: "Pod", namespace, name, uid };
}

function shorten(note: string): string {
  if (Buffer.byteLength(note) <= MAX_NOTE_BYTES) return note;
  const { read } = new TextEncoder().encodeInto(note, new Uint8Array(MAX_NOTE_BYTES - "...".length));
  return `${note.slice(0, read)}...`;
}
