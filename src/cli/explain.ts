import type { V1Pod } from "@kubernetes/client-node";
import { someOf } from "../core/explain/conditions.ts";
import type { Explanation } from "../core/explain/explanation.ts";
import { counted } from "../core/explain/figures.ts";
import { hasStatus } from "../kube/errors.ts";
import type { Input } from "../manifests/manifest.ts";
import { idOf, type ObjectOf } from "../sim/objects.ts";
import type { Scenario } from "../sim/scenario.ts";
import { gateOf, type PodResult, type SimulationResult } from "../sim/simulate.ts";
import { namespacedName, uidOf } from "../translate/object.ts";
import { describeExplanation } from "./explanation-text.ts";
import { resolve } from "./listings/listing.ts";
import { buildScenario, readInput, readSource, reportInput } from "./load.ts";
import { paragraphs, printData, printLines, printNote } from "./output.ts";
import { findPod, type PodReference, readPodReference } from "./pod-reference.ts";
import { play, type QuestionFlags } from "./simulate.ts";

const MAX_EXPLAINED = 5;
const RULE = "-".repeat(80);

interface ExplainFlags extends QuestionFlags {
  readonly node?: string;
}

/** For a pod that the engine has nothing to say about, or that the caller may see only the status of. */
interface Remark {
  readonly pod: { readonly namespace: string; readonly name: string };
  readonly outcome: { readonly kind: "reported"; readonly reason?: string; readonly message: string };
}

export async function runExplain(words: readonly string[], flags: ExplainFlags): Promise<void> {
  if (words.length === 0 && !flags.filename)
    throw new Error('Name a pod, or give manifests with -f. "simulate --cluster" lists the pods that wait.');
  const reference = words.length > 0 ? readPodReference(words) : undefined;
  const input = await readInput(flags);
  reportInput(input);
  const options = { ...flags, cluster: flags.cluster ?? (await needsCluster(input, flags)) };
  const source = await readSource(input, options).catch((error: unknown) => {
    if (hasStatus(error, 403) && !flags.filename) return undefined;
    throw error;
  });
  if (!source) return print(await readOwnDiagnosis(reference!, flags), flags);

  const scenario = buildScenario(source);
  const { cluster, entries } = scenario;
  const nodes = cluster.list("Node").map(({ metadata }) => metadata.name);
  const node = flags.node === undefined ? undefined : resolve("node", flags.node, nodes, String);
  const result = entries.length > 0 ? play(scenario, { manifestsOnly: !reference }) : undefined;
  if (reference) {
    const pod = findPod(podsAfter(scenario, result), reference, flags.namespace, source.namespace);
    return print(evictionOf(pod, result) ?? answerFor(scenario, pod, node), flags, result);
  }
  const answers = choosePods(scenario, result).map((pod) => answerFor(scenario, pod, node));
  if (flags.output) return printData({ explanations: answers }, flags.output);
  printLines(paragraphs(answers.flatMap((answer, index) => [index > 0 ? [RULE] : [], describe(answer, result)])));
}

/** A pod's manifest alone is meant for the cluster, if there is one. Files with nodes are a cluster of their own. */
async function needsCluster({ manifests }: Input, flags: ExplainFlags): Promise<boolean> {
  if (!flags.filename || manifests.some(({ object }) => object.kind === "Node" || object.kind === "Snapshot"))
    return false;
  if (flags.kubeconfig ?? flags.context) return true;
  const { findContext } = await import("../kube/kubeconfig.ts");
  try {
    findContext({});
    return true;
  } catch {
    return false;
  }
}

/** With those that are yet to be created, and the victims that have left by the end of a simulation. */
function podsAfter({ cluster, followers }: Scenario, result: SimulationResult | undefined): ObjectOf<V1Pod>[] {
  const gone = (result?.evictions ?? [])
    .filter(({ name, namespace }) => !cluster.get("Pod", name, namespace))
    .map(({ name, namespace }) => ({ apiVersion: "v1", kind: "Pod", metadata: { name, namespace } }));
  return [...cluster.list<V1Pod>("Pod"), ...followers.values(), ...gone];
}

function evictionOf(pod: ObjectOf<V1Pod>, result: SimulationResult | undefined): Remark | undefined {
  const eviction = result?.evictions.find((each) => namespacedName(each) === namespacedName(pod.metadata));
  return eviction && remark(pod, `would be evicted from node ${eviction.node}. ${eviction.message}`);
}

/** Of the manifests' pods, one for each way of waiting or, if none waits, one for each manifest. */
function choosePods({ cluster, origins }: Scenario, result: SimulationResult | undefined): ObjectOf<V1Pod>[] {
  const idOfResult = (pod: PodResult): string => idOf({ kind: "Pod", metadata: pod });
  const own = (result?.pods ?? []).filter((pod) => cluster.objects.has(idOfResult(pod)));
  if (own.length === 0) {
    cluster.engine.prepare(cluster.now, Infinity);
    const waiting = cluster.engine.reports.waiting().map(({ pod }) => namespacedName(pod));
    const advice = waiting.length > 0 ? ` Name one of those that wait: ${someOf(waiting)}.` : "";
    throw new Error(`The files have no new pod for Sennit.${advice}`);
  }
  const waiting = own.filter(({ node }) => !node);
  const chosen = new Map<unknown, PodResult>();
  for (const pod of waiting.length > 0 ? waiting : own) {
    const kind = pod.node ? origins.get(idOfResult(pod)) : `${pod.queue} ${pod.message}`;
    if (!chosen.has(kind)) chosen.set(kind, pod);
  }
  const left = [...chosen.values()].slice(MAX_EXPLAINED).map(namespacedName);
  if (left.length > 0) printNote(`${counted(left.length, "more pod")} can be explained by name: ${someOf(left)}.`);
  return [...chosen.values()]
    .slice(0, MAX_EXPLAINED)
    .map(({ name, namespace }) => cluster.get<V1Pod>("Pod", name, namespace)!);
}

function answerFor(
  { cluster, followers }: Scenario,
  pod: ObjectOf<V1Pod>,
  node: string | undefined,
): Explanation | Remark {
  const explanation = cluster.engine.explain(uidOf(pod.metadata), cluster.now, { node });
  if (explanation) return explanation;
  const awaited = [...followers].find(([, follower]) => follower === pod)?.[0];
  if (awaited) return remark(pod, `does not exist yet: its StatefulSet creates it once ${awaited} runs`);
  const { schedulerName = "default-scheduler" } = pod.spec ?? {};
  if (cluster.setup.schedulerNames.includes(schedulerName)) return remarkFromStatus(pod);
  return remark(pod, `is not Sennit's: its spec.schedulerName is ${schedulerName}`);
}

async function readOwnDiagnosis(reference: PodReference, flags: ExplainFlags): Promise<Remark> {
  const pod = await (await import("./live.ts")).readOwnPod(reference, flags);
  printNote("You may not read the whole cluster, so this is what the scheduler has written on the pod.");
  return remarkFromStatus(pod);
}

function remarkFromStatus(pod: ObjectOf<V1Pod>): Remark {
  const { metadata, spec, status } = pod;
  if (status?.phase === "Succeeded" || status?.phase === "Failed") return remark(pod, `has ended: ${status.phase}`);
  if (spec?.nodeName) return remark(pod, `is on node ${spec.nodeName}`);
  if (metadata.deletionTimestamp) return remark(pod, "is being deleted");
  const wait = gateOf(pod) ?? status?.conditions?.find(({ type }) => type === "PodScheduled");
  if (wait?.reason) return remark(pod, wait.message ?? "", wait.reason);
  return remark(pod, `waits, and its scheduler, ${spec?.schedulerName}, has not said why: check that it is running`);
}

function remark({ metadata: { namespace, name } }: ObjectOf<V1Pod>, message: string, reason?: string): Remark {
  return { pod: { namespace: namespace!, name }, outcome: { kind: "reported", reason, message } };
}

async function print(answer: Explanation | Remark, { output }: ExplainFlags, result?: SimulationResult): Promise<void> {
  if (output) await printData(answer, output);
  else printLines(describe(answer, result));
}

function describe(answer: Explanation | Remark, result: SimulationResult | undefined): string[] {
  const pod = namespacedName(answer.pod);
  if (!("fixes" in answer)) {
    const { reason, message } = answer.outcome;
    return reason ? [`Pod ${pod} waits: ${reason}`, `  ${message}`] : [`Pod ${pod} ${message}.`];
  }
  const simulated = result?.pods.some((each) => namespacedName(each) === pod);
  const victims = result?.evictions.filter(({ claimant }) => claimant === pod).map(namespacedName) ?? [];
  const lines = describeExplanation(answer, { simulated });
  return victims.length > 0 ? lines.toSpliced(1, 0, `  It would evict ${someOf(victims)}.`) : lines;
}
