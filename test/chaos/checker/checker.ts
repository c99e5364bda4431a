// Holds a scheduler to Sennit's promises, knowing only what the cluster stored. Nothing here imports from src/.
import type { Manifest } from "../../rig/api.ts";
import type { Cluster } from "../../rig/cluster.ts";
import { condition } from "../../rig/objects.ts";
import { isGuarded, weighEviction } from "./evictions.ts";
import { followHistory } from "./history.ts";
import { isAllowed, objections } from "./judge.ts";
import { lineage, PARTITION_KEY, type Pod } from "./reading.ts";
import { Truth } from "./truth.ts";
import { View } from "./view.ts";

const isWaiting = (pod: Pod) => pod.isOurs && pod.waitedUntil === Infinity;
const isRunning = (pod: Pod) => pod.node && pod.leftAt === Infinity && !pod.isLeaving;

/** `lagMs` is how old the scheduler's picture of others' changes may be. Its own writes it must always know. */
export async function startChecker(cluster: Cluster, lagMs: number, onEviction?: (pod: string) => void) {
  const truth = new Truth(lagMs);
  const suspicions: { text: string; isCleared?: () => boolean }[] = [];
  const checked = { binds: 0, evictions: 0 };
  const pods = () => [...truth.pods.values()];
  const gangOf = (pod: Pod) => pods().filter(({ gang }) => gang === pod.gang);
  let forgottenAt = 0;

  function suspect(text: string, isCleared?: () => boolean) {
    if (!isCleared?.()) suspicions.push({ text, isCleared });
  }

  function checkBind(pod: Pod) {
    checked.binds++;
    const view = new View(truth, "lenient", performance.now() - lagMs);
    const broken = objections(view, { pod, node: pod.node!, others: view.seated.filter((other) => other !== pod) });
    if (pod.gang && gangOf(pod).length < pod.gangSize) broken.push("gang");
    if (pod.object.metadata.annotations?.["sennit.dev/assigned-queue"] !== truth.queueOf(pod)) broken.push("charge");
    for (const promise of broken) suspect(`${promise}: ${pod.name} was bound to ${pod.node}`);
  }

  function checkEviction(pod: Pod) {
    checked.evictions++;
    if (isGuarded(truth, pod, performance.now())) suspect(`budget: ${pod.name} was evicted against its budget`);
    suspect(`eviction: ${pod.name} was evicted from ${pod.node} for nothing`, weighEviction(truth, pod));
    pod.evicted = true;
    onEviction?.(pod.name);
  }

  function onChange(object: Manifest, gone: boolean) {
    if (performance.now() > forgottenAt + 1000) truth.forget((forgottenAt = performance.now()) - lagMs);
    if (object.kind !== "Pod") return truth.recordObject(object, gone);
    const known = truth.pods.get(object.metadata.uid);
    const wasUnbound = known && !known.node;
    const pod = truth.recordPod(object, gone);
    if (!pod.node || pod.leftAt < Infinity) return;
    if (wasUnbound && pod.isOurs) checkBind(pod);
    if (!pod.evicted && condition(object, "DisruptionTarget")?.status === "True") checkEviction(pod);
  }

  const caughtUp = await followHistory(cluster, onChange);

  /** The present alone, with no allowance for lag. */
  const present = () => new View(truth.present(), "strict", performance.now());

  const missing = (pod: Pod) => pod.gangSize - gangOf(pod).filter((each) => isRunning(each) || each.succeeded).length;

  /** Whether the pod could start now, with as many of its gang as must start with it. Those are taken to be alike. */
  function fits(pod: Pod, view: View) {
    const needed = pod.gang ? Math.max(1, missing(pod)) : 1;
    if (pod.gang && gangOf(pod).filter(isWaiting).length < needed) return false;
    const others = [...view.seated];
    for (let count = 0; count < needed; count++) {
      const node = view.truth.names("Node").find((name) => isAllowed(view, { pod, node: name, others }));
      if (!node) return false;
      others.push({ ...pod, node });
    }
    return true;
  }

  return {
    violations: () => suspicions.filter(({ isCleared }) => !isCleared?.()).map(({ text }) => text),
    checked,
    caughtUp,

    /** For when no scheduler has started yet: none can then have seen what came before. */
    async forgetPast() {
      await caughtUp();
      truth.forget(performance.now());
    },

    /** The waiting pods, by whether they could start now. */
    async waiting() {
      await caughtUp();
      const view = present();
      const all = pods().filter(isWaiting);
      const fitting = all.filter((pod) => fits(pod, view));
      const names = (list: Pod[]) => list.map(({ name }) => name);
      return { fitting: names(fitting), blocked: names(all.filter((pod) => !fitting.includes(pod))) };
    },

    /** What must not last once the cluster is at rest, other than a waiting pod that fits. */
    async unfinished() {
      await caughtUp();
      const { truth: now, seated } = present();
      const findings: string[] = [];
      for (const pod of pods().filter(isWaiting)) {
        if (!condition(pod.object, "PodScheduled")) findings.push(`reason: ${pod.name} waits and is not told why`);
        if (pod.gang && missing(pod) > 0 && gangOf(pod).some(isRunning)) findings.push(`gang: ${pod.gang} runs short`);
      }
      for (const name of now.names("Node")) {
        const [{ metadata, spec }] = now.versions("Node", name) as Manifest[];
        const [partition] = now.partitionsOf(name);
        const label = metadata.labels[PARTITION_KEY];
        const taint = spec.taints?.find(({ key }) => key === PARTITION_KEY)?.value;
        if (label !== partition) findings.push(`label: node ${name} says ${label}`);
        if ((taint ?? "default") !== partition) findings.push(`taint: node ${name} says ${taint}`);
      }
      const charged = seated.filter((pod) => pod.isOurs && now.names("Node").includes(pod.node!));
      for (const name of now.names("Queue").filter((each) => each !== "root")) {
        const count = charged.filter((pod) => lineage(now.queueOf(pod)).includes(name)).length;
        const reported = now.versions("Queue", name)[0]?.status?.runningPods;
        if (reported !== count) findings.push(`status: queue ${name} reports ${reported} running pods of ${count}`);
      }
      const inUse = new Set([...seated, ...pods().filter(isWaiting)].map((pod) => now.queueOf(pod)));
      for (const name of now.names("Queue").filter((each) => now.isAutoCreated(each) && !inUse.has(each)))
        findings.push(`leaf: ${name} outlives its pods`);
      return [...new Set(findings)];
    },
  };
}

export type Checker = Awaited<ReturnType<typeof startChecker>>;
