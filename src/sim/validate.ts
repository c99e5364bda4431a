import { POD_KEYS } from "../api/keys.ts";
import { contradictionIn, describeContradiction, neverFits } from "../core/explain/impossible.ts";
import { getOrCreate } from "../core/model/collections.ts";
import type { FieldPath } from "../core/model/field-path.ts";
import { compareText } from "../core/model/names.ts";
import { problemWith } from "../core/rules/attributes.ts";
import { gangSize } from "../core/schedule/gang-size.ts";
import type { Gang, Pod } from "../core/state/pod.ts";
import type { InputProblem } from "../manifests/manifest.ts";
import { namespacedName, uidOf } from "../translate/object.ts";
import { conditionTroubles } from "./caveats.ts";
import { locate } from "./locate.ts";
import { type Entry, problemAt, Scenario, type Source } from "./scenario.ts";
import { ignoredKeys, templateRefusals } from "./template-checks.ts";
import { fieldAt, replicasOf, startsInOrder, templatePathOf } from "./workloads.ts";

type Severity = "error" | "warning";

export interface Finding extends InputProblem {
  readonly severity: Severity;
}

/** The engine's words for a reference to nothing, by the kind that is missing. */
const MISSING: Readonly<Record<string, RegExp>> = {
  Queue: /unknown queue|has no parent/,
  NodePartition: /unknown partition|partition "[^"]*",? (which )?does not exist/i,
  NodeAttribute: /unknown attribute/,
};

/** In the order of the files. `unreadable` is what was found as they were read. */
export function validate(source: Source, unreadable: readonly InputProblem[]): Finding[] {
  const findings = [
    ...unreadable.map((problem): Finding => ({ severity: "error", ...problem })),
    ...new Validation(source).run(),
  ];
  return findings.sort((a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0));
}

class Validation {
  private readonly scenario: Scenario;
  private readonly findings: Finding[] = [];
  private readonly said = new Map<string, string>();
  /** Kept for like pods, since finding out looks at every node. */
  private readonly hopeless = new Map<object, string | undefined>();
  /** The kinds of which every object is known, so that a reference to another is surely wrong. */
  private readonly completeKinds: ReadonlySet<string>;

  constructor(source: Source) {
    this.scenario = new Scenario(source, { samples: true });
    // Files with a kind are taken to have all of it, except for a team's own subtree of queues.
    const defined = this.scenario.entries
      .filter(({ object }) => object.kind !== "Queue" || !object.metadata.name.includes("."))
      .map(({ object }) => object.kind);
    this.completeKinds = new Set(source.state ? Object.keys(MISSING) : defined);
  }

  run(): Finding[] {
    const { cluster, problems, warnings, origins, entries } = this.scenario;
    const { engine } = cluster;
    engine.prepare(cluster.now, Infinity);
    for (const problem of warnings) this.add("warning", problem);
    for (const { condition, problem } of conditionTroubles(this.scenario))
      this.add(
        condition.type === "Ready" && !["Overlap", "InvalidValue"].includes(condition.reason) ? "error" : "warning",
        problem,
      );
    for (const entry of entries) if (entry.object.kind === "PlacementPolicy") this.checkPolicy(entry);

    const gangs = new Map<Gang, [Entry, Pod][]>();
    for (const [id, entry] of origins) {
      const pod = engine.scheduler.context.state.pods.get(uidOf(cluster.objects.get(id)!.metadata));
      this.checkTemplate(entry);
      if (pod?.request.ours && !pod.seat) this.checkPod(entry, pod);
      if (pod?.gang) getOrCreate(gangs, pod.gang, () => []).push([entry, pod]);
    }
    for (const [gang, members] of gangs) this.checkGang(gang, members);
    for (const problem of problems) this.add("error", problem);
    return this.findings;
  }

  private checkPolicy(entry: Entry): void {
    const { state, rulebooks } = this.scenario.cluster.engine.scheduler.context;
    const { constraints } = rulebooks.policies.byKey.get(namespacedName(entry.object.metadata))!;
    const sound = constraints.filter(({ expression }) => !problemWith(state, expression));
    const clash = contradictionIn(state, sound);
    if (clash) this.add("error", problemAt(entry, ["spec", "constraints"], describeContradiction(clash)));
  }

  private checkTemplate(entry: Entry): void {
    const { cluster } = this.scenario;
    this.scenario.guarded(entry, () => {
      for (const { path, message } of templateRefusals(entry.object, cluster))
        this.add("error", problemAt(entry, path, message));
      for (const { path, message } of ignoredKeys(entry.object, cluster))
        this.add("warning", problemAt(entry, path, message));
    });
  }

  /** Admission stops at the first refusal, so the later ones are read from where it would find them. */
  private checkPod(entry: Entry, pod: Pod): void {
    const { context, room } = this.scenario.cluster.engine.scheduler;
    const waiter = room.waiters.get(pod)!;
    const rulebook = context.rulebooks.of(pod)!;
    // A faulty policy is reported once, on the policy.
    const ofPolicies = (message: string): boolean => /^(Cluster|Application) policy /.test(message);
    const refusals = [pod.request.refusal, waiter.refusal, rulebook.refusal].flatMap(
      (refusal) => refusal?.message ?? [],
    );
    for (const message of new Set(refusals)) if (!ofPolicies(message)) this.addAtPod("error", entry, message);
    if (rulebook.refusal) return;

    const clash = contradictionIn(context.state, rulebook.constraints);
    const isOnePolicy = clash?.every(({ source }) => source.level !== "Pod" && source.name === clash[0]!.source.name);
    if (clash && !isOnePolicy) this.addAtPod("error", entry, describeContradiction(clash));
    if (clash || !waiter.shape) return;
    // A gang's members share a shape though they may differ.
    const like = waiter.shape.gang ? waiter : waiter.shape;
    if (!this.hopeless.has(like)) this.hopeless.set(like, neverFits(context, waiter));
    const hopeless = this.hopeless.get(like);
    if (hopeless) this.addAtPod("warning", entry, hopeless, ["spec"]);
  }

  private checkGang(gang: Gang, members: readonly [Entry, Pod][]): void {
    const { state } = this.scenario.cluster.engine.scheduler.context;
    const sizes = new Set(members.map(([, pod]) => gangSize(state, pod)));
    const [size] = sizes;
    const atSize = (severity: Severity, entry: Entry, message: string): void => {
      const at = templatePathOf(entry.object)!;
      this.add(
        severity,
        problemAt(entry, [...at, ...(locate(fieldAt(entry.object, at), POD_KEYS.gangSize) ?? ["metadata"])], message),
      );
    };
    if (sizes.size > 1)
      return atSize(
        "error",
        members.at(-1)![0],
        `the members of gang ${gang.key} must agree on its size, but have ${[...sizes].join(" and ")}`,
      );
    if (size === undefined)
      return atSize(
        "warning",
        members[0]![0],
        `gang ${gang.key} waits for a PodGroup of that name, and none is in sight`,
      );

    const others = gang.members.size - members.length;
    const total = (count: (entry: Entry) => number): number =>
      members.reduce((sum, [entry]) => sum + count(entry), others);
    const inAll = total(({ object }) => replicasOf(object));
    const atOnce = total(({ object }) => Math.min(replicasOf(object), startsInOrder(object) ? 1 : Infinity));
    if (atOnce >= size || inAll === 0) return;
    const [ordered] = members.find(([{ object }]) => startsInOrder(object) && replicasOf(object) > 1) ?? [];
    const needs = `gang ${gang.key} needs ${size} members at once`;
    if (ordered) {
      const why = "an OrderedReady StatefulSet creates each pod only once the one before it runs; set it to Parallel";
      return this.add("error", problemAt(ordered, ["spec", "podManagementPolicy"], `${needs}, but ${why}`));
    }
    // Bare pods may well have fellows in other files, or come from an operator.
    const severity = members.every(([{ object }]) => object.kind === "Pod") ? "warning" : "error";
    atSize(severity, members[0]![0], `${needs}, but only ${atOnce} would exist together`);
  }

  private addAtPod(severity: Severity, entry: Entry, message: string, field?: FieldPath): void {
    const at = templatePathOf(entry.object)!;
    const template = fieldAt(entry.object, at);
    const found =
      field ?? locate(template, message) ?? (message.includes("queue") ? locate(template, POD_KEYS.queue) : undefined);
    this.add(severity, problemAt(entry, [...at, ...(found ?? ["metadata"])], message));
  }

  private add(severity: Severity, problem: InputProblem): void {
    // The API server and the controller may both have something to say of one mistake.
    const place = `${problem.file} ${problem.line} ${problem.object} ${problem.field}`;
    const said = this.said.get(place);
    if (said !== undefined && problem.message.includes(said)) return;
    this.said.set(place, problem.message);
    const missing = Object.keys(MISSING).find((kind) => MISSING[kind]!.test(problem.message));
    if (missing === undefined || this.completeKinds.has(missing)) this.findings.push({ severity, ...problem });
    else {
      const message = `${problem.message} (it may be in the cluster: add --cluster to check)`;
      this.findings.push({ severity: "warning", ...problem, message });
    }
  }
}
