import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../rig/cluster.ts";
import { diceOf } from "../rig/dice.ts";
import { startKubelet } from "../rig/kubelet.ts";
import { eventually, inParallel } from "../rig/waiting.ts";
import { type Checker, startChecker } from "./checker/checker.ts";
import { editObjects, Jobs, persist } from "./churn.ts";
import { createFaults } from "./faults.ts";
import { createSpentBudget } from "./objects.ts";
import { type Replicas, startReplicas } from "./replicas.ts";
import { createScene } from "./scene.ts";

/** The controller decides nothing on watches older than 50 s, and a write may be retried for a little longer. */
const LAG_MS = 60_000;
/** A bind of unknown outcome keeps its place for a minute. */
const PATIENCE = { timeout: 150_000, interval: 250 };

export interface ChaosOptions {
  seed: number;
  durationMs: number;
  pods: number;
  /** The time, pods and faults are split among this many rounds, each of which ends with every job gone. */
  rounds?: number;
  /** The names of the faults to inject, at even intervals, given those that there are. */
  plan: (mild: string[], harsh: string[]) => string[];
  /** How long nothing but the Lease must be written for the cluster to be at rest. */
  restMs: number;
  onFault?: (name: string, replicas: Replicas) => unknown;
  onEmpty?: (replicas: Replicas) => unknown;
}

/** Churn and faults under the checker; then rest with the cluster full; then an end to every job. */
export async function runChaos(cluster: Cluster, options: ChaosOptions) {
  const { seed, durationMs, pods, rounds = 1, plan, restMs, onFault, onEmpty } = options;
  const { api } = cluster;
  const jobs = new Jobs(api);
  const checker = await startChecker(cluster, LAG_MS, (pod) => jobs.onEviction(pod));
  const podsPerSecond = (pods / durationMs) * 1000;
  const scene = createScene(30 * Math.ceil(podsPerSecond / 25));
  await api.create([...scene.nodes, ...scene.fixed]);
  await api.apply(scene.editable.map(([first]) => first));
  for (const budget of scene.budgets) await createSpentBudget(api, budget);
  await checker.forgetPast();
  await startKubelet(cluster);
  const replicas = await startReplicas(cluster);
  const faults: string[] = [];
  const unmet: string[] = [];

  /** Notes what is still wrong when patience runs out, and goes on. */
  const waitFor = (findings: () => Promise<string[]>) =>
    eventually(async () => (await findings()).length === 0, PATIENCE).catch(async () =>
      unmet.push(...(await findings())),
    );

  // Each source of chaos has dice of its own, so that its choices follow from the seed whatever the timing.
  const [jobDice, editDice, faultDice] = ["jobs", "edits", "faults"].map((name) => diceOf(`${seed} ${name}`));
  const { mild, harsh } = createFaults(cluster, faultDice);
  const planned = plan(faultDice.shuffled(Object.keys(mild)), faultDice.shuffled(Object.keys(harsh)));
  const roundMs = durationMs / rounds;

  async function injectFaults(names: string[]) {
    const began = performance.now();
    for (const [index, name] of names.entries()) {
      await sleep(Math.max(0, began + ((index + 0.5) / names.length) * roundMs - performance.now()));
      const leader = await replicas.leader();
      await onFault?.(name, replicas);
      for (const { proxy } of replicas.all) proxy.clearLog();
      await (mild[name] ?? harsh[name])(leader, replicas.all.find((each) => each !== leader)!);
      faults.push(name);
    }
  }

  const churn = (round: number) =>
    Promise.all([
      jobs.submit(jobDice, scene, pods / rounds, roundMs),
      editObjects(api, editDice, scene, roundMs),
      injectFaults(planned.filter((_, index) => Math.ceil(((index + 1) * rounds) / planned.length) === round)),
    ]);

  async function writing() {
    await replicas.leader();
    return performance.now() - replicas.lastWriteAt() > restMs ? [] : ["writes: the controller does not come to rest"];
  }

  async function rest() {
    await waitFor(async () => [...(await writing()), ...(await checker.unfinished())]);
    const restBegan = performance.now();
    await sleep(restMs / 2);
    const writesAtRest = replicas.all
      .flatMap(({ proxy }) => proxy.writes())
      .filter(({ at }) => at > restBegan)
      .map(({ verb, resource, name = "", body }) => `write: ${verb} ${resource} ${name} ${body.slice(0, 300)}`);
    const { fitting, blocked } = await checker.waiting();
    await waitFor(() => leftWaiting(cluster, checker));
    return { writesAtRest, waitingAtRest: fitting.length + blocked.length };
  }

  async function empty(seriesAtStart: string[]) {
    await jobs.endAll();
    await waitFor(async () => {
      const now = await series(replicas);
      return [
        ...now.filter((name) => !seriesAtStart.includes(name)).map((name) => `series: ${name} outlived its object`),
        ...seriesAtStart.filter((name) => !now.includes(name)).map((name) => `series: ${name} has gone`),
        ...(await checker.unfinished()),
      ];
    });
    await onEmpty?.(replicas);
  }

  try {
    const seriesAtStart = await series(replicas);
    for (let round = 1; round < rounds; round++) {
      await churn(round);
      await empty(seriesAtStart);
    }
    await churn(rounds);
    const atRest = await rest();
    await empty(seriesAtStart);
    return {
      violations: [...checker.violations(), ...unmet, ...replicas.crashes().map((text) => `crash: ${text}`)],
      created: jobs.created,
      ...checker.checked,
      faults,
      ...atRest,
      series: { start: seriesAtStart.length, end: (await series(replicas)).length },
    };
  } finally {
    replicas.stopRestarting();
  }
}

/** A pod that fits may be behind another's reservation. So the pods that could hold one are taken away, and no other. */
async function leftWaiting({ api }: Cluster, checker: Checker) {
  const { fitting, blocked } = await checker.waiting();
  if (fitting.length > 0) await inParallel(blocked, (name) => persist(() => api.delete("Pod", name)));
  return fitting.map((name) => `waiting: ${name} fits`);
}

/** The leader's series, but for the counts of API errors, which are few and are meant to stay. */
async function series(replicas: Replicas) {
  const samples = await eventually(async () => (await replicas.leader()).process.metrics(), PATIENCE);
  return samples
    .filter(({ name }) => name.startsWith("sennit_") && name !== "sennit_api_errors_total")
    .map(({ name, labels }) => name + JSON.stringify(labels));
}
