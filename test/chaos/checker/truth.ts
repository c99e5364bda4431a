import type { Manifest } from "../../rig/api.ts";
import { hasLabels, isReady, parentOf, type Pod, readPod } from "./reading.ts";

/** Stands for the partition of a node that does not exist. */
export const NOWHERE = "";

/** What the cluster holds, and what it held recently enough that a scheduler's watches may still show it. */
export class Truth {
  readonly pods = new Map<string, Pod>();
  readonly lagMs: number;
  /** By kind and name, oldest first. A version with no object is a time when there was none. */
  readonly #versions = new Map<string, Map<string, { object?: Manifest; until: number }[]>>();
  readonly #partitions = new Map<string, string[]>();

  constructor(lagMs: number) {
    this.lagMs = lagMs;
  }

  recordObject(object: Manifest, gone: boolean) {
    const { apiVersion, kind, metadata } = object;
    const byName = this.#versions.get(kind) ?? new Map();
    const name = metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;
    const versions = byName.get(name) ?? [{}];
    const last = versions.at(-1);
    const isNewStatusOnly =
      !gone && apiVersion.startsWith("sennit.dev/") && last.object?.metadata.generation === metadata.generation;
    if (isNewStatusOnly) last.object = object;
    else {
      last.until = performance.now();
      versions.push({ object: gone ? undefined : object, until: Infinity });
    }
    this.#versions.set(kind, byName.set(name, versions));
    this.#partitions.clear();
  }

  recordPod(object: Manifest, gone: boolean) {
    const { metadata, spec, status } = object;
    const now = performance.now();
    const pod = this.pods.get(metadata.uid) ?? readPod(object, now);
    this.pods.set(metadata.uid, pod);
    pod.object = object;
    pod.node = spec.nodeName;
    pod.borrowed = metadata.annotations?.["sennit.dev/borrowed"] === "true";
    pod.wasNominated ||= Boolean(status.nominatedNodeName);
    pod.isLeaving = Boolean(metadata.deletionTimestamp);
    if (isReady(object)) pod.readyAt = Math.min(pod.readyAt, now);
    pod.succeeded = !gone && status.phase === "Succeeded";
    if (gone || status.phase === "Succeeded" || status.phase === "Failed") pod.leftAt = Math.min(pod.leftAt, now);
    if (pod.node || pod.isLeaving || pod.leftAt <= now) pod.waitedUntil = Math.min(pod.waitedUntil, now);
    return pod;
  }

  /** Drops what ended before this time. */
  forget(before: number) {
    for (const [uid, pod] of this.pods) if (pod.leftAt < before && !pod.succeeded) this.pods.delete(uid);
    for (const byName of this.#versions.values()) {
      for (const versions of byName.values()) while (versions[0].until < before) versions.shift();
    }
    this.#partitions.clear();
  }

  /** The same pods, and only the objects that exist now. */
  present() {
    const now = new Truth(0);
    for (const [uid, pod] of this.pods) now.pods.set(uid, pod);
    for (const [kind, byName] of this.#versions) {
      const latest = [...byName].map(([name, versions]) => [name, versions.slice(-1)] as const);
      now.#versions.set(kind, new Map(latest.filter(([, [{ object }]]) => object)));
    }
    return now;
  }

  names(kind: string) {
    return [...(this.#versions.get(kind)?.keys() ?? [])];
  }

  versions(kind: string, name: string): (Manifest | undefined)[] {
    return (this.#versions.get(kind)?.get(name) ?? [{ object: undefined }]).map(({ object }) => object);
  }

  /** Every partition that the node may be taken to be in. */
  partitionsOf(name: string): string[] {
    const found = this.#partitions.get(name) ?? [
      ...new Set(this.versions("Node", name).flatMap((node) => (node ? this.#claiming(node) : NOWHERE))),
    ];
    this.#partitions.set(name, found);
    return found;
  }

  #claiming(node: Manifest) {
    const selects = (partition?: Manifest) => partition && hasLabels(node, partition.spec.nodeSelector.matchLabels);
    const claiming = this.names("NodePartition").filter((name) => this.versions("NodePartition", name).some(selects));
    const isClaimed = claiming.some((name) => this.versions("NodePartition", name).every(selects));
    return isClaimed ? claiming : [...claiming, "default"];
  }

  /** A node is taken never to change a label that makes domains. */
  domainOf(node: string, key: string): string | undefined {
    return this.versions("Node", node).find(Boolean)?.metadata.labels[key];
  }

  /** No leaf is taken to have been adopted. */
  isAutoCreated(queue: string) {
    return this.versions("Queue", parentOf(queue)).some((parent) => parent?.spec.autoCreate);
  }

  /** The settings that a queue has had. An auto-created leaf's are its template's, whatever was written to it. */
  specsOf(queue: string): Manifest[] {
    if (!this.isAutoCreated(queue)) return this.versions("Queue", queue).map((each) => each?.spec ?? {});
    return this.versions("Queue", parentOf(queue)).map((parent) => parent?.spec.autoCreate?.template ?? {});
  }

  queueOf(pod: Pod) {
    return pod.namedQueue ?? this.mappedQueue(pod);
  }

  /** Where the root's one mapping, by namespace, sends a pod. */
  mappedQueue({ namespace }: Pod): string {
    const rule = this.versions("Queue", "root").at(-1)?.spec.mappings[0].rule ?? "default";
    return rule.replace("ns:%namespace:", "").replace("%namespace", namespace);
  }
}
