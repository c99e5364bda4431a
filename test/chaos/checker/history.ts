// A watch through the API server loses events when that restarts, and orders no kind against another. So the history
// is read one step earlier, from the etcd watch that feeds the API server's own.
import { createInterface } from "node:readline";
import { Client } from "undici";
import type { Manifest } from "../../rig/api.ts";
import { type Cluster, startCluster } from "../../rig/cluster.ts";
import { eventually } from "../../rig/waiting.ts";

const base64 = (text: string) => Buffer.from(text).toString("base64");
const text = (encoded: string) => Buffer.from(encoded, "base64").toString();
const wanted = /^\/registry\/(pods|minions|persistentvolume\w+|poddisruptionbudgets|sennit\.dev\/\w+)\//;

/** A cluster whose history can be read, as it stores JSON. */
export const startRecordedCluster = () => startCluster({ apiServerArgs: ["--storage-media-type=application/json"] });

/** Reports every change to the kinds that the checker reads from now on, in the order that they were stored. */
export async function followHistory({ etcd, attach }: Cluster, onChange: (object: Manifest, gone: boolean) => void) {
  let revision = await etcd.revision();
  // Every key, so that no revision goes by unseen.
  const range = { key: base64("\0"), range_end: base64("\0"), start_revision: revision + 1 };
  const client = new Client(etcd.url, { bodyTimeout: 0 });
  const { body } = await client.request({
    method: "POST",
    path: "/v3/watch",
    body: JSON.stringify({ create_request: range }),
  });
  attach(() => client.destroy());

  const stored = new Map<string, Manifest>();
  async function read() {
    for await (const line of createInterface({ input: body })) {
      for (const { type, kv } of JSON.parse(line).result.events ?? []) {
        revision = Number(kv.mod_revision);
        const key = text(kv.key);
        if (!wanted.test(key)) continue;
        const gone = type === "DELETE";
        const object = gone ? stored.get(key) : JSON.parse(text(kv.value));
        if (gone) stored.delete(key);
        else stored.set(key, object);
        onChange(object, gone);
      }
    }
  }
  let failure: unknown;
  read().catch((error) => (failure = error));

  /** Resolves once everything stored so far has been reported. */
  return async function caughtUp() {
    const latest = await etcd.revision();
    await eventually(() => failure !== undefined || revision >= latest);
    if (failure) throw failure;
  };
}
