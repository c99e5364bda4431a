import { expect, test } from "vitest";
import { observe, PARTITION } from "../controller/scenes.ts";
import { startController } from "../rig/controller.ts";
import { startKubelet } from "../rig/kubelet.ts";
import { node, pod, times } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { eventually } from "../rig/waiting.ts";
import { gang, member } from "./objects.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, events, hasMarks, waits } = observe(cluster);
const boundPods = async () =>
  (await api.list("Pod")).flatMap(({ metadata, spec }) => (spec.nodeName ? metadata.name : []));
const membersOf = (name: string) => times(4, (i) => `${name}-${i}`);

test("interleaved gangs take turns, also when the controller is killed between two binds", async () => {
  await api.create([node("ash", { cpu: 3 }), node("birch", { cpu: 3 }), member("ghost-0", 3), member("ghost-1", 3)]);
  const proxy = await startProxy(cluster);
  proxy.inject({ resource: "pods/binding" }, { times: 2 });
  proxy.inject({ resource: "pods/binding" }, { delay: new Promise(() => {}) });
  const first = await startController(cluster, { proxy });
  // Blue has the older members, so only its being half-bound puts red first after the restart.
  for (let i = 0; i < 3; i++) for (const name of ["blue", "red"]) await api.create(member(`${name}-${i}`, 4));
  await api.create(member("red-3", 4));
  await expect.poll(boundPods).toHaveLength(2);
  await first.stop("SIGKILL");
  await api.create(member("blue-3", 4));
  await api.delete("Lease", "sennit-system/sennit");

  await startController(cluster);
  await expect.poll(boundPods).toEqual(membersOf("red"));
  await waits("blue-3", "Unschedulable");
  await waits("ghost-0", "WaitingForGang");
  await api.delete("Pod", membersOf("red"));
  await expect.poll(boundPods).toEqual(membersOf("blue"));
});

test("a gang whose third bind is denied is released after the timeout, and each member is told why", async () => {
  await api.create([node("ash"), ...gang("job", 4)]);
  await startKubelet(cluster);
  const proxy = await startProxy(cluster);
  proxy.inject({ resource: "pods/binding", name: "job-2" }, { status: 403 });
  await startController(cluster, { proxy, args: ["--gang-timeout=2s"] });
  await eventually(async () => expect(await api.list("Pod")).toMatchObject([{ metadata: { name: "job-2" } }]));
  for (const name of ["job-0", "job-1", "job-3"]) {
    await expect
      .poll(() => events(name, "Preempted"))
      .toEqual([expect.stringMatching(/gang default\/job.*GangReleased/)]);
  }
  await api.create(pod("next", { cpu: 4 }));
  await bound("next");
});

test("a gang's replaced member goes before an older pod, and counts succeeded members after a restart", async () => {
  await api.create([...times(4, (i) => node(`node-${i}`, { cpu: 1 })), ...gang("job", 4)]);
  const first = await startController(cluster);
  await expect.poll(boundPods).toEqual(membersOf("job"));
  const host = await bound("job-0");
  await api.patch("Node", host, { spec: { unschedulable: true } });
  // Nodes have a watch of their own, and a new one's label shows that it has passed the cordon.
  await api.create(node("marker", { cpu: "1m" }));
  await hasMarks("marker", { [PARTITION]: "default" });
  await api.create(pod("lone", { cpu: 1 }));
  await waits("lone", "Unschedulable");
  await api.delete("Pod", "job-0");
  await api.create(member("job-4", 4));
  await waits("job-4", "Unschedulable");
  await api.patch("Node", host, { spec: { unschedulable: false } });
  expect(await bound("job-4")).toBe(host);

  await first.stop("SIGTERM");
  for (const name of ["job-1", "job-2"]) {
    await api.patch("Pod", name, { status: { phase: "Succeeded" } }, { subresource: "status" });
  }
  await api.delete("Pod", "job-3");
  await api.create(member("job-5", 4));
  await startController(cluster);
  await bound("job-5");
});
