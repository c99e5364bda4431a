import { setTimeout as sleep } from "node:timers/promises";
import type { Api, Manifest } from "../rig/api.ts";
import { pod, times } from "../rig/objects.ts";
import { eventually, inParallel } from "../rig/waiting.ts";
import type { Dice } from "../rig/dice.ts";
import { drawJob } from "./jobs.ts";
import { budgetStatus } from "./objects.ts";
import { NODE_CPUS, type Scene } from "./scene.ts";

const MEAN_POD_CPUS = 1;
const WAVE_MS = 40_000;
const EDIT_EVERY_MS = 2000;

/** Retries through a restart of the API server. An object that is gone, or is there already, needs nothing more. */
export const persist = (write: () => Promise<unknown>) =>
  eventually(
    () => write().catch((error) => (error.code === 404 || error.code === 409 ? undefined : Promise.reject(error))),
    { timeout: 120_000, interval: 500 },
  );

const referenceTo = ({ metadata }: Manifest) => [metadata.namespace, metadata.name].filter(Boolean).join("/");

/** Submits jobs, replaces their evicted pods as a controller would, and ends each in one of the ways that pods end. */
export class Jobs {
  created = 0;
  #drawn = 0;
  readonly #api: Api;
  /** For each job, the call that ends it. */
  readonly #running = new Set<() => Promise<void>>();
  readonly #replacers = new Map<string, () => void>();
  /** Names are used again, as a StatefulSet's are. */
  readonly #freeNames: string[] = [];
  /** Jobs that outlive the submissions stay until `endAll`, so that the cluster comes to rest full. */
  #isSubmitting = false;

  constructor(api: Api) {
    this.#api = api;
  }

  /** Demand swings between half of the cluster and twice the whole, and ends high. */
  async submit(dice: Dice, { nodes }: Scene, pods: number, durationMs: number) {
    this.#isSubmitting = true;
    const began = performance.now();
    const fillingLifeMs = (nodes.length * NODE_CPUS * durationMs) / (MEAN_POD_CPUS * pods);
    for (let submitted = 0; submitted < pods; ) {
      const dueMs = (submitted / pods) * durationMs;
      await sleep(Math.max(0, began + dueMs - performance.now()));
      const job = drawJob(dice, `job-${this.#drawn++}`);
      const demand = 1.25 + 0.75 * Math.cos((2 * Math.PI * (durationMs - dueMs)) / WAVE_MS);
      const lifeMs = 2 * dice.fraction() * fillingLifeMs * demand;
      const ending = dice.pick("deleted", "deleted", "terminated", "Succeeded", "Failed");
      this.#start(job, lifeMs, ending);
      submitted += job.size;
    }
    this.#isSubmitting = false;
  }

  onEviction(reference: string) {
    this.#replacers.get(reference)?.();
  }

  /** A few at a time: the controllers' proxies share this process, and a flood would cost the leader its Lease. */
  async endAll() {
    await inParallel([...this.#running], (end) => end(), 8);
  }

  #start({ size, namespace, options }: ReturnType<typeof drawJob>, lifeMs: number, ending: string) {
    const references: string[] = [];
    const creations: Promise<unknown>[] = [];
    const add = () => {
      const serial = this.created++;
      const reference = `${namespace}/${this.#freeNames.pop() ?? `pod-${serial}`}`;
      references.push(reference);
      this.#replacers.set(reference, add);
      creations.push(persist(() => this.#api.create(pod(reference, options))));
    };
    times(size, add);

    const finish = async () => {
      clearTimeout(timer);
      for (const reference of references) this.#replacers.delete(reference);
      await Promise.all(creations);
      await Promise.all(references.map((reference) => this.#end(reference, ending)));
      this.#running.delete(end);
    };
    let finishing: Promise<void> | undefined;
    const end = () => (finishing ??= finish());
    const timer = setTimeout(() => this.#isSubmitting && end(), lifeMs);
    this.#running.add(end);
  }

  async #end(reference: string, ending: string) {
    if (ending === "Succeeded" || ending === "Failed") {
      await persist(() => this.#api.patch("Pod", reference, { status: { phase: ending } }, { subresource: "status" }));
      await sleep(500);
    }
    const gracePeriodSeconds = ending === "terminated" ? 30 : 0;
    await persist(() => this.#api.delete("Pod", reference, { gracePeriodSeconds }));
    if (ending === "deleted") this.#freeNames.push(reference.split("/")[1]);
  }
}

/** Edits nodes, queues, partitions, policies and a budget for a while, and undoes each edit a few seconds later. */
export async function editObjects(api: Api, { pick, between }: Dice, scene: Scene, durationMs: number) {
  type Edit = [object: Manifest, change: () => Promise<unknown>, undo: () => Promise<unknown>];
  const remove = (object: Manifest): Edit => [
    object,
    () => api.delete(object.kind, referenceTo(object)),
    () => (object.kind === "Node" ? api.create(object) : api.apply(object)),
  ];
  const patch = (object: Manifest, changed: object, original: object, subresource?: string): Edit => [
    object,
    () => api.patch(object.kind, referenceTo(object), changed, { subresource }),
    () => api.patch(object.kind, referenceTo(object), original, { subresource }),
  ];
  const edited = new Map<string, Promise<unknown>>();
  for (let elapsedMs = 0; elapsedMs < durationMs - 2 * EDIT_EVERY_MS; elapsedMs += EDIT_EVERY_MS) {
    const node = pick(...scene.unsteadyNodes);
    const versions = pick(...scene.editable);
    const version = pick(...(versions.length > 1 ? versions.slice(1) : versions));
    const replace: Edit = [version, () => api.apply(version), () => api.apply(versions[0])];
    const [object, change, undo] = pick(
      patch(node, { spec: { unschedulable: true } }, { spec: { unschedulable: null } }),
      patch(node, { metadata: { labels: { pool: pick("none", "lend", "gpu") } } }, { metadata: node.metadata }),
      patch(node, { status: { allocatable: { cpu: "3" } } }, { status: node.status }, "status"),
      patch(node, { spec: { taints: [{ key: "repair", effect: "NoSchedule" }] } }, { spec: { taints: null } }),
      patch(node, { status: { conditions: [{ type: "Ready", status: "False" }] } }, { status: node.status }, "status"),
      patch(scene.budgets[0], budgetStatus(3), budgetStatus(0), "status"),
      remove(node),
      remove(pick(...scene.deletable)),
      replace,
      replace,
      replace,
    );
    const lastsMs = between(0, 3 * EDIT_EVERY_MS);
    const key = `${object.kind} ${object.metadata.name}`;
    const makeAndUndo = async (earlier?: Promise<unknown>) => {
      await earlier;
      await persist(change);
      await sleep(lastsMs);
      await persist(undo);
    };
    edited.set(key, makeAndUndo(edited.get(key)));
    await sleep(EDIT_EVERY_MS);
  }
  await Promise.all(edited.values());
}
