import type { Engine } from "../core/engine.ts";
import type { KubeconfigChoice } from "../kube/kubeconfig.ts";
import { describeProblem, type Input, type InputProblem } from "../manifests/manifest.ts";
import type { ApiObject } from "../sim/objects.ts";
import { Scenario, type Source } from "../sim/scenario.ts";
import { DEFAULT_SETUP, type Setup } from "../sim/setup.ts";
import { readSnapshot, type Snapshot } from "../sim/snapshot.ts";
import { detectSetup, overriddenBy, type SetupFlags } from "./controller-setup.ts";
import { printNote } from "./output.ts";

export interface SourceFlags extends KubeconfigChoice, SetupFlags {
  readonly filename?: readonly string[];
  readonly recursive?: boolean;
  /** Read the cluster as well as the files. */
  readonly cluster?: boolean;
  readonly namespace?: string;
}

export interface Loaded {
  /** Prepared: its reports are current, and it has placed nothing. */
  readonly engine: Engine;
  /** The objects that the engine was given. */
  readonly objects: readonly ApiObject[];
  readonly setup: Setup;
  /** The time of the state: now, or when the snapshot was taken. */
  readonly now: number;
}

/** The state in the `-f` files or, without any, the cluster's. */
export async function loadEngine(flags: SourceFlags): Promise<Loaded> {
  const input = await readInput(flags);
  reportInput(input);
  const { engine, objects, setup, now } = buildScenario(await readSource(input, flags)).cluster;
  engine.prepare(now, Infinity);
  return { engine, objects: [...objects.values()], setup, now };
}

export async function readInput({ filename, recursive }: SourceFlags): Promise<Input> {
  if (!filename) return { manifests: [], problems: [] };
  const { readManifests } = await import("../manifests/read.ts");
  const input = await readManifests(filename, { recursive });
  // A failed export leaves an empty file, which must not read as an empty cluster.
  if (input.manifests.length + input.problems.length === 0)
    throw new Error(`There are no objects in ${filename.join(", ")}.`);
  return input;
}

/** As with `kubectl apply`, a bad object is left out and fails the command, and the rest still counts. */
export function reportInput({ manifests, problems }: Input): void {
  if (manifests.length === 0 && problems.length > 0) throw new Error(problems.map(describeProblem).join("\nerror: "));
  reportProblems(problems);
}

/** What exists comes from the cluster if that is asked for or there are no files, or else from a snapshot among them. */
export async function readSource({ manifests }: Input, flags: SourceFlags): Promise<Source> {
  const { snapshot, rest } = readSnapshot(manifests);
  if (snapshot && flags.cluster) throw new Error("A snapshot stands in for the cluster, so leave out --cluster.");
  const live = flags.cluster || !flags.filename ? await readCluster(flags) : undefined;
  const { state, setup, now } = live ?? snapshot ?? { setup: DEFAULT_SETUP, now: Date.now() };
  const namespace = flags.namespace ?? live?.namespace ?? "default";
  return { state, manifests: rest, namespace, setup: overriddenBy(setup, flags), now };
}

export function buildScenario(source: Source): Scenario {
  const scenario = new Scenario(source);
  reportProblems(scenario.problems);
  for (const warning of scenario.warnings) printNote(`warning: ${describeProblem(warning)}`);
  return scenario;
}

async function readCluster(flags: SourceFlags): Promise<Snapshot & { readonly namespace?: string }> {
  const { listState, withClient } = await import("./live.ts");
  return withClient(flags, async (client) => {
    const state = await listState(client);
    return {
      state,
      setup: detectSetup(state, flags.controllerNamespace),
      now: Date.now(),
      namespace: client.namespace,
    };
  });
}

function reportProblems(problems: readonly InputProblem[]): void {
  for (const problem of problems) printNote(`error: ${describeProblem(problem)}`);
  if (problems.length > 0) process.exitCode = 1;
}
