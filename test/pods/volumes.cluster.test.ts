import { expect, test } from "vitest";
import { observe } from "../controller/scenes.ts";
import { startController } from "../rig/controller.ts";
import { node, pod } from "../rig/objects.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { attachment, bindClaim, claim, csiNode, using, volume } from "./objects.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits } = observe(cluster);

test("a volume counts against its node's attach limit until it is detached, and once if a pod uses it again", async () => {
  await api.create([
    node("ash"),
    csiNode("ash", "disks", 2),
    ...["a", "b", "c"].flatMap((name) => bindClaim(claim(name), volume(name))),
    ...["a", "b"].map((name) => attachment(name, "ash", "disks")),
    pod("new", { spec: using("c") }),
    pod("back", { spec: using("a") }),
  ]);
  await startController(cluster);
  await bound("back");
  expect(await waits("new", "Unschedulable")).toContain("driver disks can attach no more volumes");
  await api.delete("VolumeAttachment", "b-ash");
  await bound("new");
});
