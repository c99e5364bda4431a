import type { FieldPath } from "../model/field-path.ts";
import type { Taint } from "../model/node.ts";
import type { Limit } from "../model/obstacle.ts";
import type { PodRef } from "../model/pod.ts";
import type { Level } from "../model/policy.ts";
import type { Identity } from "../model/queue.ts";
import type { Resources } from "../model/resources.ts";
import type { Wait } from "../model/wait.ts";

/** Why one pod is where it is, as plain data. Unlike a status message it holds figures that move with the cluster. */
export interface Explanation {
  readonly pod: PodRef;
  readonly outcome: Outcome;
  readonly requests: Resources;
  readonly identity: Identity;
  /** Absent when a mapping rejects the pod. */
  readonly route?: Route;
  /** In order of preference. Empty for a pod that is refused or placed. */
  readonly partitions: readonly PartitionVerdict[];
  readonly gang?: GangStanding;
  readonly line?: PlaceInLine;
  /** Highest level first. */
  readonly constraints: readonly StatedConstraint[];
  readonly share?: ShareStanding;
  readonly preemption?: PreemptionOutlook;
  /** The smallest first. Each is enough by itself. */
  readonly fixes: readonly Fix[];
  /** Only when one node was asked about. */
  readonly node?: NodeVerdict;
}

export type Outcome =
  | { readonly kind: "placed"; readonly node: string; readonly partition?: string; readonly borrowed: boolean }
  /** Room is kept for it until other pods have left. */
  | { readonly kind: "held"; readonly node: string }
  /** It has only to get its turn. A gang's spare member has no node yet. */
  | { readonly kind: "fits"; readonly node?: string }
  | ({ readonly kind: "waits"; readonly waitedMs: number } & Wait);

export interface Route {
  readonly queue: string;
  /** `binding` is a placed pod's record, where today's rules would send it elsewhere. */
  readonly via: "named" | "mapping" | "fallback" | "default" | "owner" | "binding";
  /** The mapping rule that decided, and its position from 1. */
  readonly mapping?: { readonly rule: string; readonly position: number };
  /** Rules that match the pod but give no leaf. */
  readonly skipped: readonly string[];
}

export interface PartitionVerdict {
  readonly partition: string;
  readonly borrowed: boolean;
  readonly nodes: number;
  readonly limit?: Limit;
  /** Each node is under the first rule that it fails. The largest group comes first. */
  readonly rejections: readonly RejectedNodes[];
}

export interface RejectedNodes {
  readonly rule: string;
  readonly count: number;
  /** The first few, the closest to passing first. */
  readonly nodes: readonly string[];
  /** How the closest one stands, such as `has 2 free`. */
  readonly closest?: string;
}

export interface GangStanding {
  readonly name: string;
  readonly size?: number;
  readonly running: number;
  readonly waiting: number;
  /** The waiting members that admission has refused. */
  readonly refused: readonly string[];
  /** The member that found no node once the others had theirs. The rejections are then its own. */
  readonly stuckMember?: string;
}

export interface PlaceInLine {
  /** From 1, among the pods that wait in its queue for the same partition. */
  readonly position: number;
  readonly waiting: number;
  readonly ordering: "Fifo" | "Fair";
}

export interface StatedConstraint {
  readonly level: Level;
  readonly rule: string;
  readonly source: string;
  /** Set on a preference. */
  readonly weight?: number;
}

/** Who has the resource that the pod lacks most. */
export interface ShareStanding {
  readonly partition: string;
  readonly resource: string;
  readonly capacity: number;
  /** The pod's queue and its ancestors, then the other leaves that use most. */
  readonly queues: readonly QueueStanding[];
  /** The largest users under the limit that holds the pod, or else in the partition. */
  readonly holders: readonly Holder[];
}

export interface QueueStanding {
  readonly queue: string;
  readonly used: number;
  readonly guaranteed: number;
  readonly maximum: number;
}

export interface Holder {
  /** `namespace/name`. */
  readonly application: string;
  readonly queue: string;
  readonly user: string;
  readonly pods: number;
  readonly used: number;
}

export type PreemptionOutlook =
  | { readonly kind: "planned"; readonly inMs: number; readonly victims: readonly string[] }
  | { readonly kind: "none"; readonly why: string };

export interface NodeVerdict {
  readonly name: string;
  /** Every rule that it fails, not only the first. Empty if it can take the pod. */
  readonly objections: readonly string[];
}

/** Changes that a trial placement has shown to be enough, were no other waiting pod to take the room first. */
export interface Fix {
  readonly steps: readonly Step[];
  /** Where the trial put the pod. */
  readonly node?: string;
}

/** A change to the pod is a change to each waiting member of its gang. Where a `value` is absent, remove the field. */
export type Step = { readonly text: string } & (
  | { readonly kind: "lowerRequest"; readonly resource: string; readonly value: string }
  | { readonly kind: "tolerate"; readonly taint: Taint }
  | { readonly kind: "setPodKey"; readonly key: string; readonly value?: string }
  | { readonly kind: "removePodField"; readonly field: FieldPath }
  | { readonly kind: "removeHostPort"; readonly port: number }
  | {
      readonly kind: "editObject";
      readonly object: "Queue" | "PlacementPolicy";
      /** With its namespace, for a policy. */
      readonly name: string;
      /** Below `spec`. Empty for the whole object. */
      readonly field: FieldPath;
      readonly value?: unknown;
    }
  | { readonly kind: "restoreNode"; readonly node: string }
  | { readonly kind: "addNodes"; readonly like: string; readonly count: number }
  | { readonly kind: "awaitPods"; readonly pods: readonly string[] }
);
