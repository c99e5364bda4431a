import { expect, test } from "vitest";
import { skip, skippable } from "../controller/instruments.ts";
import { observe } from "../controller/scenes.ts";
import { startController } from "../rig/controller.ts";
import { node } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { job, jobs } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits, placements, nodeOf } = observe(cluster);

test("a large pod starts within six completions of its delay, and one that can never fit blocks nobody", async () => {
  await api.create([node("ash", { cpu: 8 }), ...jobs(8, "small")]);
  const proxy = await startProxy(cluster);
  const controller = await startController(cluster, { proxy, nodeArgs: skippable("Date") });
  await expect.poll(placements).toHaveLength(8);
  const finish = (name) => api.patch("Pod", name, { status: { phase: "Succeeded" } }, { subresource: "status" });

  await api.create([job("leviathan", { cpu: 64 }), job("whale", { cpu: 6 })]);
  await Promise.all([waits("leviathan", "Unschedulable"), waits("whale", "Unschedulable")]);
  await skip(controller, 30);
  for (let i = 0; i < 6; i++) {
    expect(await nodeOf("whale")).toBeUndefined();
    await finish(`small-${i}`);
    await api.create(job(`late-${i}`));
    await waits(`late-${i}`, "Unschedulable");
  }
  await bound("whale");

  await finish("whale");
  for (let i = 0; i < 6; i++) await bound(`late-${i}`);
  expect(proxy.requests({ resource: "pods/eviction" })).toEqual([]);
});
