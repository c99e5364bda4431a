import { setTimeout as sleep } from "node:timers/promises";
import { GROUP } from "../api/keys.ts";
import type { Change, FactsByKind } from "../core/model/event.ts";
import type { PodRef } from "../core/model/pod.ts";
import type { KubeClient } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { Reflector } from "../kube/reflector.ts";
import type { Resource } from "../kube/resources.ts";
import { type DaemonSetFacts, daemonSetFacts } from "../translate/daemon-sets.ts";
import { resourceOf, type TranslateOptions, toChange, WATCHED_KINDS, WATCHED_NAMES } from "../translate/kinds.ts";
import { KEEP, type KeptByKind, type OwnKind, type OwnObject, type Stored, type WaitingPod } from "./kept.ts";
import { type Log, messageOf } from "./log.ts";

export const SYNC_POLL_MS = 20;
/** Twice what a healthy watch reaches on a quiet resource. */
export const STALE_AFTER_MS = 50_000;
const VITAL_KINDS = ["pod", "node", "namespace", "partition", "attribute", "queue", "policy"] as const;
const DAEMON_SETS: Resource = { apiVersion: "apps/v1", plural: "daemonsets" };

interface Entry {
  readonly key: string;
  readonly kept: unknown;
  /** Held only until the engine has it. */
  change: Change | undefined;
}

interface Listeners {
  onChange(change: Change): void;
  /** An object of the four kinds has a spec that its status does not describe yet. */
  onEdit(kind: OwnKind, object: OwnObject): void;
  onDaemonSetChange(): void;
}

/** The watches of everything that the controller reads. */
export class Mirror {
  readonly #byKind = new Map<keyof FactsByKind, Reflector<Stored, Entry>>();
  readonly #daemonSets: Reflector<Stored, DaemonSetFacts>;
  readonly #byResource = new Map<string, Reflector<Stored, Entry> | Reflector<Stored, DaemonSetFacts>>();

  constructor(client: KubeClient, options: TranslateOptions, log: Log, listeners: Listeners) {
    for (const kind of WATCHED_NAMES) {
      const { plural, optional, fieldSelector } = WATCHED_KINDS[kind];
      const target = resourceOf(kind);
      const reflector = new Reflector<Stored, Entry>(client, {
        target,
        optional,
        fieldSelector,
        convert(object) {
          const change = toChange(kind, object, options);
          if (!change.facts) throw new Error("It cannot be read");
          return { key: change.key, kept: KEEP[kind]?.(object as never, change.facts as never), change };
        },
        onUpsert(entry) {
          listeners.onChange(entry.change!);
          entry.change = undefined;
          const own = entry.kept as OwnObject;
          if (isOwnKind(kind) && own.generation !== own.status?.observedGeneration) listeners.onEdit(kind, own);
        },
        onDelete: ({ key }) => listeners.onChange({ kind, key }),
        onError: (error, object) => reportError(log, target, error, object),
      });
      this.#byKind.set(kind, reflector);
      this.#byResource.set(plural, reflector);
    }
    this.#daemonSets = new Reflector<Stored, DaemonSetFacts>(client, {
      target: DAEMON_SETS,
      convert: (object) => daemonSetFacts(object as never),
      onUpsert: () => listeners.onDaemonSetChange(),
      onDelete: () => listeners.onDaemonSetChange(),
      onError: (error, object) => reportError(log, DAEMON_SETS, error, object),
    });
    this.#byResource.set(DAEMON_SETS.plural, this.#daemonSets);
  }

  /** Resolves when every list has loaded. */
  async start(): Promise<void> {
    await Promise.all([...this.#byResource.values()].map((reflector) => reflector.start()));
  }

  /** How far this mirror has come, as `kind=version` pairs for another's `catchUp`. */
  position(): string {
    return [...this.#byKind].map(([kind, { lastChange }]) => `${kind}=${lastChange}`).join();
  }

  /**
   * Resolves when the engine has been told of everything up to that position or, without one, of every pod up to this
   * call. Pods show the only writes that must not be missed: a leader's others are safe to make twice.
   */
  async catchUp(position = ""): Promise<void> {
    const versions = new Map([...position.matchAll(/(\w+)=(\d+)/g)].map(([, kind, version]) => [kind, version]));
    const goalOf = (kind: string): string | undefined => versions.get(kind) ?? (kind === "pod" ? undefined : "0");
    await Promise.all([...this.#byKind].map(([kind, reflector]) => reflector.catchUp(goalOf(kind))));
  }

  stop(): void {
    for (const reflector of this.#byResource.values()) reflector.stop();
  }

  /** Whether the picture is whole. A partial one would show full nodes as empty and partitions as deleted. */
  get synced(): boolean {
    for (const reflector of this.#byResource.values()) if (!reflector.synced) return false;
    return true;
  }

  /** Whether a watch that every placement depends on has been out for too long to decide without it. */
  get isStale(): boolean {
    return VITAL_KINDS.some((kind) => this.#byKind.get(kind)!.stalenessMs() > STALE_AFTER_MS);
  }

  async whenSynced(): Promise<void> {
    while (!this.synced) await sleep(SYNC_POLL_MS);
  }

  watches(): { resource: string; synced: boolean; stalenessMs: number }[] {
    return [...this.#byResource].map(([resource, reflector]) => ({
      resource,
      synced: reflector.synced,
      stalenessMs: reflector.stalenessMs(),
    }));
  }

  get<Kind extends OwnKind | "node">(kind: Kind, name: string, namespace?: string): KeptByKind[Kind] | undefined {
    return this.#byKind.get(kind)!.get(name, namespace)?.kept as KeptByKind[Kind] | undefined;
  }

  *all<Kind extends OwnKind>(kind: Kind): Generator<KeptByKind[Kind]> {
    for (const { kept } of this.#byKind.get(kind)!.values()) yield kept as KeptByKind[Kind];
  }

  /** Nothing once that very pod is bound, terminating or gone. */
  waitingPod(pod: PodRef): WaitingPod | undefined {
    return this.#podEntry(pod)?.kept as WaitingPod | undefined;
  }

  hasPod(pod: PodRef): boolean {
    return this.#podEntry(pod) !== undefined;
  }

  #podEntry({ uid, namespace, name }: PodRef): Entry | undefined {
    const entry = this.#byKind.get("pod")!.get(name, namespace);
    return entry?.key === uid ? entry : undefined;
  }

  daemonSets(): DaemonSetFacts[] {
    return [...this.#daemonSets.values()];
  }
}

function isOwnKind(kind: keyof FactsByKind): kind is OwnKind {
  return WATCHED_KINDS[kind].apiVersion.startsWith(GROUP);
}

function reportError(log: Log, { apiVersion, plural }: Resource, error: unknown, object: string | undefined): void {
  if (object !== undefined) {
    log.error({ err: error, resource: plural, object }, "An object could not be taken in");
  } else if (hasStatus(error, 404) && apiVersion.startsWith(GROUP)) {
    log.trouble(
      plural,
      `Waiting for the CRD ${plural}.${GROUP}. Install it with the chart or "kubectl apply -f crds/"`,
    );
  } else {
    log.trouble(plural, messageOf(error));
  }
}
