import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Attempt } from "../../../src/core/schedule/attempt.ts";
import { WATCHED_KINDS } from "../../../src/translate/kinds.ts";
import { World } from "../../engine/world.ts";
import type { Manifest } from "../../rig/api.ts";
import { sharedCluster } from "../../rig/shared-cluster.ts";
import { eventually, inParallel } from "../../rig/waiting.ts";
import { diceOf } from "../../rig/dice.ts";
import { claim } from "../objects.ts";
import { startJudge } from "./kube-scheduler.ts";
import { randomScene, type Scene } from "./random-cluster.ts";

const PODS = Number(process.env.DIFFERENTIAL_PODS ?? 400);
const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const PODS_PER_CLUSTER = 50;
/** kube-scheduler's caches may lag, so a cluster with a disagreement is judged again after a longer pause. */
const PAUSES_MS = [100, 1000, 5000];

const cluster = await sharedCluster();
const { api } = cluster;
const minor = Number.parseInt((await api.request("GET", "/version")).minor);
const referenceTo = ({ metadata }: Manifest) => [metadata.namespace, metadata.name].filter(Boolean).join("/");
const setStatus = (object: Manifest, status: object) =>
  api.patch(object.kind, referenceTo(object), { status }, { subresource: "status" });

test("Sennit and kube-scheduler find the same nodes for random pods", { timeout: 120_000 + 200 * PODS }, async () => {
  const judge = await startJudge(cluster);
  const empty = await cluster.etcd.revision();
  const verdicts: Manifest[] = [];
  for (let seed = FIRST_SEED; verdicts.length < PODS; seed++) {
    let latest: Manifest[] = [];
    for (const pause of PAUSES_MS) {
      await cluster.etcd.removeCreatedAfter(empty);
      const scene = randomScene(seed, PODS_PER_CLUSTER, minor);
      await build(scene, seed);
      await sleep(pause);
      const candidates = await inParallel(scene.candidates, (candidate) => submit(candidate, pause));
      const theirs = await Promise.all(candidates.map(judge));
      const world = await copyOfCluster();
      latest = candidates.map((pod, i) => ({ seed, pod, theirs: theirs[i], ours: sennitsVerdict(world, pod) }));
      if (latest.every(agrees)) break;
    }
    verdicts.push(...latest);
  }

  const fitting = verdicts.filter(({ theirs }) => theirs.nodes.length > 0).length;
  const disagreements = verdicts.filter((verdict) => !agrees(verdict));
  if (process.env.DIFFERENTIAL_PODS)
    console.log({ pods: verdicts.length, fitting, disagreements: disagreements.length });
  expect(disagreements.map(({ pod, ...rest }) => JSON.stringify({ ...rest, pod: referenceTo(pod) }))).toEqual([]);
  expect(fitting / verdicts.length).toBeGreaterThan(0.3);
  expect(fitting / verdicts.length).toBeLessThan(0.7);
});

function agrees({ ours, theirs }: Manifest) {
  const isChoiceRight = ours.chosen ? theirs.nodes.includes(ours.chosen) : theirs.nodes.length === 0;
  return isChoiceRight && ours.nodes.join() === theirs.nodes.join();
}

/** Creates the scene, and takes some of its objects into the states that no manifest can state. */
async function build({ objects, residents }: Scene, seed: number) {
  const { chance, pick } = diceOf(-seed);
  await api.create(objects);
  await inParallel(residents, createPod);
  const changes = [...objects, ...residents].map((object) => {
    const remove = () => api.delete(object.kind, referenceTo(object), { gracePeriodSeconds: 600 });
    const become = (status: object) => () => setStatus(object, status);
    if (object.kind === "PersistentVolume")
      return [chance(0.9) && become({ phase: "Available" }), chance(0.05) && remove];
    if (object.kind === "PersistentVolumeClaim") return [chance(0.03) && pick(become({ phase: "Lost" }), remove)];
    if (object.kind !== "Pod") return [];
    const resized = { name: "c0", resources: { requests: { cpu: "2" } }, allocatedResources: { cpu: pick("1", "3") } };
    const infeasible = { type: "PodResizePending", status: "True", reason: "Infeasible" };
    const resize = { containerStatuses: [resized], conditions: pick([], [infeasible]) };
    return [chance(0.3) && pick(remove, remove, become({ phase: "Succeeded" }), minor >= 34 && become(resize))];
  });
  await inParallel(changes, async (steps) => {
    for (const step of steps) if (step) await step();
  });
}

/** Admission may not have seen the RuntimeClass yet. */
function createPod(pod: Manifest) {
  return eventually(() => api.create(pod), { timeout: 10_000 });
}

/** An ephemeral volume's claim needs the pod's UID, so such a pod is gated until the claim exists. */
async function submit(candidate: Manifest, pause: number) {
  const templates = candidate.spec.volumes?.filter(({ ephemeral }) => ephemeral) ?? [];
  if (templates.length === 0) return createPod(candidate);
  const gated = await createPod({ ...candidate, spec: { ...candidate.spec, schedulingGates: [{ name: "claims" }] } });
  const { namespace, name, uid } = gated.metadata;
  for (const template of templates) {
    const owner = { apiVersion: "v1", kind: "Pod", name, uid: name.endsWith("7") ? "another" : uid, controller: true };
    const metadata = { namespace, ownerReferences: [owner] };
    await api.create(claim(`${name}-${template.name}`, { ...template.ephemeral.volumeClaimTemplate.spec, metadata }));
  }
  await sleep(pause);
  return api.patch("Pod", referenceTo(gated), { spec: { schedulingGates: null } });
}

async function copyOfCluster() {
  const world = new World();
  world.onDecision = (decision) => !("pod" in decision);
  for (const { apiVersion, kind, optional } of Object.values(WATCHED_KINDS)) {
    if (!optional) world.put((await api.list(kind)).map((object) => ({ ...object, apiVersion, kind })));
  }
  return world.run();
}

/** The nodes that pass every rule, and the one that the search picks. */
function sennitsVerdict(world: World, pod: Manifest) {
  const { engine, decisions } = world;
  const { context, room } = engine.scheduler;
  world.put({ ...pod, spec: { ...pod.spec, schedulerName: "sennit" } });
  engine.prepare(world.now, Infinity);
  const [waiter] = room.waiters.values();
  const probe = waiter.ticket && new Attempt(context, waiter, waiter.ticket.options[0]).probe();
  const nodes = [...context.state.nodes.values()].filter((node) => probe && !probe.obstacleAt(node));
  decisions.length = 0;
  world.run();
  const { node: chosen, wait } = decisions[0] as Manifest;
  world.remove("Pod", referenceTo(pod));
  return { nodes: nodes.map(({ name }) => name).sort(), chosen, message: wait?.message };
}
