import type { V1Node, V1Pod } from "@kubernetes/client-node";
import { API_VERSION, AUTO_CREATED_LABEL } from "../api/keys.ts";
import { Engine } from "../core/engine.ts";
import { SetMap } from "../core/model/collections.ts";
import type { Decision } from "../core/model/decision.ts";
import { bindingAnnotations } from "../translate/binding.ts";
import { keyOf, toChange, type TranslateOptions, watchedNameOf } from "../translate/kinds.ts";
import { marksPatch } from "../translate/node.ts";
import { type ApiObject, idOf, type ObjectOf } from "./objects.ts";
import type { Setup } from "./setup.ts";

const DEFAULT_GRACE_SECONDS = 30;

type PodDecision = Extract<Decision, { pod: unknown }>;

/** The engine among objects, on a clock that the caller moves. A decision is carried out as soon as it is made. */
export class VirtualCluster {
  /** By `idOf`. An object is never changed, only replaced. */
  readonly objects = new Map<string, ApiObject>();
  readonly setup: Setup & TranslateOptions;
  engine: Engine;
  now: number;
  /** When the engine asked to be woken. */
  wakeAt?: number;
  /** Sees each decision first. If it returns false, the decision is left unanswered. */
  onDecision: (decision: Decision) => boolean | void = () => true;

  constructor(setup: Setup & TranslateOptions, now: number) {
    this.setup = setup;
    this.engine = new Engine(setup);
    this.now = now;
  }

  get<Kind>(kind: string, name: string, namespace?: string): ObjectOf<Kind> | undefined {
    return this.objects.get(idOf({ kind, metadata: { name, namespace } })) as ObjectOf<Kind> | undefined;
  }

  list<Kind>(kind: string): ObjectOf<Kind>[] {
    return [...this.objects.values()].filter((object) => object.kind === kind) as ObjectOf<Kind>[];
  }

  byNamespace<Kind>(kind: string): SetMap<string | undefined, ObjectOf<Kind>> {
    const grouped = new SetMap<string | undefined, ObjectOf<Kind>>();
    for (const object of this.list<Kind>(kind)) grouped.add(object.metadata.namespace, object);
    return grouped;
  }

  /** Creates or replaces it. */
  put(object: ApiObject): void {
    this.objects.set(idOf(object), object);
    this.tellEngine(object);
  }

  drop(object: ApiObject): void {
    this.objects.delete(idOf(object));
    const kind = watchedNameOf(object);
    if (kind) this.engine.apply({ kind, key: keyOf(kind, object.metadata) });
  }

  /** Returns whether more can happen without the clock moving. */
  step(work: number): boolean {
    const { decisions, more, wakeAt } = this.engine.step(this.now, { work, binds: Infinity });
    this.wakeAt = wakeAt;
    for (const decision of decisions) if (this.onDecision(decision) !== false) this.carryOut(decision);
    return more || decisions.length > 0 || (wakeAt !== undefined && wakeAt <= this.now);
  }

  protected tellEngine(object: ApiObject): void {
    const kind = watchedNameOf(object);
    if (kind) this.engine.apply(toChange(kind, object, this.setup));
  }

  private carryOut(decision: Decision): void {
    if (decision.kind === "markNode") return this.mark(this.get<V1Node>("Node", decision.node)!);
    if (decision.kind === "deleteQueue") return this.drop(this.get("Queue", decision.path)!);
    const time = new Date(this.now).toISOString();
    if ("pod" in decision) {
      const pod = this.get<V1Pod>("Pod", decision.pod.name, decision.pod.namespace)!;
      return this.put({ ...pod, ...this.changeOf(pod, decision, time) });
    }
    const metadata = { name: decision.path, creationTimestamp: time, labels: { [AUTO_CREATED_LABEL]: "true" } };
    this.put({ apiVersion: API_VERSION, kind: "Queue", metadata, spec: {} });
  }

  /** What the API server, and then the kubelet, would make of the decision. */
  private changeOf({ metadata, spec, status }: ObjectOf<V1Pod>, decision: PodDecision, time: string): object {
    switch (decision.kind) {
      case "bind":
        return {
          metadata: {
            ...metadata,
            annotations: { ...metadata.annotations, ...bindingAnnotations(decision.assignment) },
          },
          spec: { ...spec, nodeName: decision.node },
          status: {
            phase: "Running",
            conditions: [{ type: "PodScheduled", status: "True", lastTransitionTime: time }],
          },
        };
      case "wait": {
        const conditions = [{ type: "PodScheduled", status: "False", ...decision.wait }];
        return { status: { phase: "Pending", conditions, nominatedNodeName: decision.nominatedNode } };
      }
      case "evict": {
        const goneAt = this.now + 1000 * (spec?.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS);
        return { metadata: { ...metadata, deletionTimestamp: new Date(goneAt).toISOString() } };
      }
      case "fail":
        return { status: { ...status, phase: "Failed" } };
      case "prepareVolumes":
        return {};
    }
  }

  private mark(node: ObjectOf<V1Node>): void {
    const { metadata, spec } = node;
    const patch = marksPatch(node, this.engine.marks(metadata.name)!, this.setup.taintKey);
    const labels = merged(metadata.labels, patch?.metadata.labels);
    const annotations = merged(metadata.annotations, patch?.metadata.annotations);
    this.put({ ...node, metadata: { ...metadata, labels, annotations }, spec: { ...spec, ...patch?.spec } });
  }
}

function merged(present: object | undefined, patch: object | undefined): Record<string, string> {
  const entries = Object.entries<string | null>({ ...present, ...patch });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}
