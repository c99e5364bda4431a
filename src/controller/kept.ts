import type { Queue } from "../api/queue.ts";
import type { FactsByKind } from "../core/model/event.ts";
import type { PodFacts } from "../core/model/pod.ts";
import type { Wait } from "../core/model/wait.ts";
import type { KubeObject } from "../kube/resources.ts";
import type { MarkedNode, RawNode } from "../translate/node.ts";
import type { Raw } from "../translate/object.ts";
import { isAutoCreated } from "../translate/own-kinds.ts";
import type { Status } from "../translate/status.ts";

export type OwnKind = "partition" | "attribute" | "queue" | "policy";

export interface WaitingPod {
  readonly resourceVersion: string;
  readonly reported: Wait | undefined;
}

export interface OwnObject {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation: number | undefined;
  status: Status | undefined;
}

export interface QueueObject extends OwnObject {
  readonly autoCreated: boolean;
  readonly spec: Queue["spec"];
}

/** What the writers need to know of an object, beyond the facts that the engine keeps. */
export interface KeptByKind extends Record<keyof FactsByKind, unknown> {
  pod: WaitingPod | undefined;
  node: MarkedNode;
  partition: OwnObject;
  attribute: OwnObject;
  queue: QueueObject;
  policy: OwnObject;
}

export type Stored<Object = unknown> = Object & KubeObject & Raw<{ status?: Status }>;

export const KEEP: { [Kind in keyof FactsByKind]?: (object: never, facts: never) => KeptByKind[Kind] } = {
  pod: ({ metadata }: Stored, { node, deletedAt, reported }: PodFacts) =>
    node || deletedAt ? undefined : { resourceVersion: metadata.resourceVersion, reported },
  node: ({ metadata: { name, resourceVersion, labels, annotations }, spec }: RawNode) => ({
    metadata: { name, resourceVersion, labels, annotations },
    spec: { taints: spec?.taints },
  }),
  partition: keepOwn,
  attribute: keepOwn,
  policy: keepOwn,
  queue: (queue: Stored<Queue>) => ({
    ...keepOwn(queue),
    autoCreated: isAutoCreated(queue.metadata),
    spec: queue.spec,
  }),
};

function keepOwn({ metadata: { name, namespace, uid, resourceVersion, generation }, status }: Stored): OwnObject {
  return { name, namespace, uid, resourceVersion, generation, status };
}
