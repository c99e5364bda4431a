import fc from "fast-check";
import { expect, test } from "vitest";
import type { KubeObject } from "../../src/kube/resources.ts";
import { Store } from "../../src/kube/store.ts";

type Metadata = KubeObject["metadata"];

const object = fc
  .tuple(fc.constantFrom("a", "b", "c"), fc.nat(1), fc.nat(2))
  .map(([name, life, version]) => ({ metadata: { name, uid: `${name}${life}`, resourceVersion: String(version) } }));
const step = fc.oneof(
  fc.record({ upsert: object }),
  fc.record({ delete: object }),
  fc.record({ list: fc.uniqueArray(object, { selector: ({ metadata }) => metadata.name, maxLength: 3 }) }),
);

test("a consumer that tracks objects by UID always ends with what the server last said", async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30 }), async (steps) => {
    const byUid = new Map<string, Metadata>();
    const store = new Store<KubeObject, Metadata>({
      convert: ({ metadata }) => metadata,
      onUpsert(value) {
        expect(value).not.toEqual(byUid.get(value.uid));
        byUid.set(value.uid, value);
      },
      onDelete: ({ uid }) => expect(byUid.delete(uid)).toBe(true),
      onError(error) {
        throw error;
      },
    });
    let truth = new Map<string, Metadata>();
    for (const next of steps) {
      if ("upsert" in next) {
        store.upsert(next.upsert);
        truth.set(next.upsert.metadata.name, next.upsert.metadata);
      } else if ("delete" in next) {
        store.delete(next.delete);
        truth.delete(next.delete.metadata.name);
      } else {
        const snapshot = new Map();
        for (const item of next.list) store.stage(snapshot, item);
        await store.replace(snapshot, new AbortController().signal);
        truth = new Map(next.list.map(({ metadata }) => [metadata.name, metadata]));
      }
      expect(new Set(byUid.values())).toEqual(new Set(truth.values()));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
