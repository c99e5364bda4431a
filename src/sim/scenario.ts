import type { V1Node, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import type { Counts } from "../core/model/collections.ts";
import { type FieldPath, formatPath } from "../core/model/field-path.ts";
import type { InputProblem, Manifest } from "../manifests/manifest.ts";
import { toChange, watchedNameOf } from "../translate/kinds.ts";
import { controllerOf } from "../translate/object.ts";
import { asRegistered, lacksStatus, PodAdmission, withBudgetStatus } from "./defaults.ts";
import { knownKindOf, nearMissOf, schedulerFieldOf } from "./kinds.ts";
import { misspellingIn } from "./misspellings.ts";
import { type ApiObject, idOf, isStored, type ObjectOf } from "./objects.ts";
import type { Setup } from "./setup.ts";
import { VirtualCluster } from "./virtual-cluster.ts";
import { VolumeBinder } from "./volumes.ts";
import {
  claimsFor,
  countReplicas,
  fieldAt,
  firstOrdinalOf,
  replica,
  replicasOf,
  startsInOrder,
  templatePathOf,
} from "./workloads.ts";

const MAX_PODS = 150_000;

/** What exists, and the manifests to apply on top of it. */
export interface Source {
  /** A whole cluster's objects, live or from a snapshot. Absent when there are only files. */
  readonly state?: readonly ApiObject[];
  readonly manifests: readonly Manifest[];
  /** For manifests that name none. */
  readonly namespace: string;
  readonly setup: Setup;
  readonly now: number;
}

/** A manifest, with its name and namespace settled. */
export interface Entry {
  readonly object: ApiObject;
  readonly manifest: Manifest;
}

export function problemAt({ object, manifest }: Entry, path: FieldPath, message: string): InputProblem {
  const title = `${object.kind}/${object.metadata.name}`;
  return { file: manifest.file, line: manifest.lineOf(path), object: title, field: formatPath(path), message };
}

/** A virtual cluster with the source in it, as `kubectl apply` and Kubernetes' controllers would leave it. */
export class Scenario {
  readonly cluster: VirtualCluster;
  /** The manifests of the kinds that bear on scheduling. */
  readonly entries: Entry[] = [];
  /** What the cluster would refuse, and is left out. */
  readonly problems: InputProblem[] = [];
  /** Where the scenario may differ from what was meant. */
  readonly warnings: InputProblem[] = [];
  /** The entry that each pod comes from, by its `idOf`. */
  readonly origins = new Map<string, Entry>();
  /** Pods that a StatefulSet creates only once another runs, by that one's `idOf`. */
  readonly followers = new Map<string, ObjectOf<V1Pod>>();
  readonly volumes: VolumeBinder;
  readonly admission: PodAdmission;
  private readonly source: Source;
  private readonly createdAt: string;
  private replicas?: Counts<string>;

  /** With `samples`, each workload gets one pod, whatever its replicas. */
  constructor(source: Source, { samples = false } = {}) {
    this.source = source;
    this.createdAt = new Date(source.now).toISOString();
    const cluster = (this.cluster = new VirtualCluster(source.setup, source.now));
    this.loadState(source.state ?? []);
    this.readEntries();

    // Each of these reads those before it, so the order of the files does not matter.
    const isNew = ({ object }: Entry, kind: string): boolean => object.kind === kind && !isStored(object);
    const makesPods = (entry: Entry): boolean => isNew(entry, "Pod") || !!templatePathOf(entry.object)?.length;
    const claims = this.entries.filter((entry) => isNew(entry, "PersistentVolumeClaim"));
    const budgets = this.entries.filter((entry) => isNew(entry, "PodDisruptionBudget") && lacksStatus(entry.object));
    const later = new Set([...claims, ...budgets]);
    for (const entry of this.entries) if (!later.has(entry) && !makesPods(entry)) this.apply(entry);
    this.volumes = new VolumeBinder(cluster, source.state !== undefined);
    this.admission = new PodAdmission(cluster);
    for (const { object } of claims) this.createClaim(object);
    const ids = new Set(this.entries.map(({ object }) => idOf(object)));
    for (const entry of this.entries) if (makesPods(entry)) this.guarded(entry, () => this.expand(entry, ids, samples));
    if (budgets.length > 0) this.applyBudgets(budgets);
  }

  /** Pods go last, since a node that settles takes each of its pods out of every count and puts it back. */
  private loadState(state: readonly ApiObject[]): void {
    const { cluster } = this;
    for (const object of state) if (object.kind !== "Pod") cluster.put(object);
    cluster.engine.prepare(cluster.now, Infinity);
    for (const object of state) if (object.kind === "Pod") cluster.put(object);
  }

  private readEntries(): void {
    const byId = new Map<string, Entry>();
    for (const [index, manifest] of this.source.manifests.entries()) {
      const written = manifest.object as ApiObject;
      const known = knownKindOf(written);
      if (!known) {
        const slip = nearMissOf(written);
        const asks = schedulerFieldOf(written, this.source.setup.schedulerNames);
        if (slip) this.refuse({ object: written, manifest }, slip.path, slip.message);
        else if (asks)
          this.warn(
            { object: written, manifest },
            asks,
            `the pods of a ${written.kind} are neither simulated nor checked`,
          );
        continue;
      }
      const { name = `${String(manifest.object.metadata.generateName)}${index}`, namespace } = manifest.object.metadata;
      const metadata = {
        ...written.metadata,
        name,
        namespace: known.namespaced ? namespace || this.source.namespace : undefined,
      };
      const entry = { object: { ...written, metadata }, manifest };
      const earlier = byId.get(idOf(entry.object))?.manifest;
      if (earlier) this.warn(entry, [], `replaces the one at ${earlier.file}:${earlier.lineOf()}`);
      byId.set(idOf(entry.object), entry);
    }
    for (const entry of byId.values()) this.entries.push(entry);
  }

  /** An object that exists keeps its age, its status, and the labels and annotations that the manifest does not set. */
  private apply(entry: Entry): void {
    const { cluster } = this;
    const { metadata } = entry.object;
    const old = cluster.objects.get(idOf(entry.object));
    let object: ApiObject = {
      ...old,
      ...entry.object,
      metadata: {
        ...old?.metadata,
        ...metadata,
        creationTimestamp: old?.metadata.creationTimestamp ?? metadata.creationTimestamp ?? this.createdAt,
        labels: { ...old?.metadata.labels, ...metadata.labels },
        annotations: { ...old?.metadata.annotations, ...metadata.annotations },
      },
    };
    if (object.kind === "Node" && !isStored(object)) object = asRegistered(object as ObjectOf<V1Node>);
    if (object.kind === "Pod") {
      if (old) cluster.drop(old);
      this.origins.set(idOf(object), entry);
    } else if (watchedNameOf(object)) {
      const onProblem = (_: string, message: string): number => this.problems.push(problemAt(entry, [], message));
      toChange(watchedNameOf(object)!, object, { ...cluster.setup, onProblem });
    }
    cluster.put(object);
  }

  private applyBudgets(entries: readonly Entry[]): void {
    const pods = this.cluster.byNamespace<V1Pod>("Pod");
    for (const entry of entries) {
      const { object } = entry;
      // It may replace one that exists, and a status counts only for the generation that the two then have.
      const { generation } = (this.cluster.objects.get(idOf(object)) ?? object).metadata;
      const budget = { ...object, metadata: { ...object.metadata, generation } };
      const neighbours = pods.of(object.metadata.namespace);
      this.guarded(entry, () => this.apply({ ...entry, object: withBudgetStatus(budget, neighbours) }));
    }
  }

  private createClaim(claim: ApiObject): void {
    if (!this.cluster.objects.has(idOf(claim))) this.volumes.create(claim);
  }

  private expand(entry: Entry, ids: ReadonlySet<string>, samples: boolean): void {
    const { object: workload } = entry;
    const path = templatePathOf(workload)!;
    const slip = misspellingIn(workload, path);
    if (slip) return this.refuse(entry, slip.path, slip.message);
    const spec = fieldAt<V1PodSpec>(workload, [...path, "spec"]);
    if (!Array.isArray(spec?.containers) || spec.containers.length === 0)
      return this.refuse(entry, [...path, "spec", "containers"], "must be a list of one container or more");
    const missing = this.admission.missingClass(spec);
    if (missing && this.source.state) return this.refuse(entry, [...path, ...missing.path], missing.message);
    if (missing)
      this.warn(entry, [...path, ...missing.path], `${missing.message} in these files, so it counts for nothing`);

    if (workload.kind === "Pod") return this.createPod(entry, workload as ObjectOf<V1Pod>);
    const replicas = replicasOf(workload);
    const field = ["spec", workload.kind === "Job" ? "parallelism" : "replicas"];
    if (!Number.isInteger(replicas) || replicas < 0)
      return this.refuse(entry, field, "must be a whole number, 0 or more");
    const { name, namespace } = workload.metadata;
    if (samples) return this.createPod(entry, replica(workload, `${name} (${workload.kind})`, 0));
    if (workload.kind === "DaemonSet" || workload.kind === "CronJob")
      return isStored(workload) ? undefined : this.warn(entry, [], `the pods of a ${workload.kind} are not simulated`);
    if (workload.kind === "ReplicaSet" && controllerOf(workload.metadata)) return;
    if (this.origins.size + replicas > MAX_PODS)
      return this.refuse(entry, field, `would take the simulation past its limit of ${MAX_PODS} pods`);

    const present = (this.replicas ??= countReplicas(this.cluster.list<V1Pod>("Pod"))).of(idOf(workload));
    if (present > 0 && !isStored(workload)) this.warn(entry, [], `its ${present} present pods are kept as they are`);
    if (workload.kind === "StatefulSet") return this.expandStatefulSet(entry, replicas);
    // A StatefulSet must have its own names, so others of the same name make way.
    const hasNamesake = ids.has(idOf({ kind: "StatefulSet", metadata: workload.metadata }));
    const prefix = hasNamesake ? `${name}-${workload.kind.toLowerCase()}` : name;
    for (let index = 0, count = present; count < replicas; index++) {
      const id = idOf({ kind: "Pod", metadata: { namespace, name: `${prefix}-${index}` } });
      if (ids.has(id) || this.cluster.objects.has(id)) continue;
      this.createPod(entry, replica(workload, `${prefix}-${index}`, count++));
    }
  }

  private expandStatefulSet(entry: Entry, replicas: number): void {
    const { object: workload } = entry;
    const first = firstOrdinalOf(workload);
    let awaited: ApiObject | undefined;
    for (let ordinal = first; ordinal < first + replicas; ordinal++) {
      const pod = replica(workload, `${workload.metadata.name}-${ordinal}`, ordinal);
      const present = this.cluster.objects.get(idOf(pod)) as ObjectOf<V1Pod> | undefined;
      if (!present) this.createPod(entry, pod, awaited);
      if (startsInOrder(workload) && !(present ?? pod).spec?.nodeName) awaited = pod;
    }
  }

  private createPod(entry: Entry, written: ObjectOf<V1Pod>, after?: ApiObject): void {
    const { metadata } = written;
    const creationTimestamp = metadata.creationTimestamp ?? this.createdAt;
    const pod = this.admission.admit({ ...written, metadata: { ...metadata, creationTimestamp } });
    for (const claim of claimsFor(entry.object, pod)) this.createClaim(claim);
    const old = this.cluster.objects.get(idOf(pod));
    if (old) this.cluster.drop(old);
    this.origins.set(idOf(pod), entry);
    if (after) this.followers.set(idOf(after), pod);
    else this.cluster.put(pod);
  }

  /** Of Kubernetes' own kinds only the commonest mistakes are checked beforehand, and another must cost one object. */
  guarded(entry: Entry, work: () => void): void {
    try {
      work();
    } catch (error) {
      const message = error instanceof TypeError ? "a field does not have the right shape" : (error as Error).message;
      this.refuse(entry, ["spec"], message);
    }
  }

  private refuse(entry: Entry, path: FieldPath, message: string): void {
    this.problems.push(problemAt(entry, path, message));
  }

  private warn(entry: Entry, path: FieldPath, message: string): void {
    this.warnings.push(problemAt(entry, path, message));
  }
}
