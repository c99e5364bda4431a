import { expect, test } from "vitest";
import { runSennit, startController } from "../rig/controller.ts";
import { node, pod, sennitObject } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { launchBrowser, startUi } from "./browser.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const open = await launchBrowser();

test("the page follows the cluster without a reload, writes nothing, and says when it is out of date", async () => {
  await api.create(node("ash"));
  await startController(cluster);
  const proxy = await startProxy(cluster);
  const ui = await startUi(["--kubeconfig", cluster.writeKubeconfig({ server: proxy.server })]);
  const { page, shows } = await open(ui.url);
  await shows("#status").toEqual([`Live ${proxy.server}`]);
  await shows("#waiting").toEqual(["No pod is waiting."]);

  await api.create(pod("big", { cpu: 6, sennit: { queue: "apps" } }));
  await shows(".pod").toEqual([expect.stringContaining("InvalidRequest")]);
  await api.create(sennitObject("Queue", "apps"));
  await shows(".pod").toEqual([expect.stringMatching(/^default\/big Unschedulable .*insufficient cpu/)]);
  await page.click(".pod");
  await shows("dialog").toEqual([expect.stringContaining("insufficient cpu")]);

  await api.create(node("birch", { cpu: 8 }));
  await shows("tbody tr").toContain("apps 6 12 12 1 0");
  await shows("#waiting").toEqual(["No pod is waiting."]);
  expect(proxy.writes()).toEqual([]);

  proxy.inject({ resource: "pods" }, { status: 503 });
  proxy.cutWatches({ resource: "pods" });
  await shows("#status").toEqual([expect.stringMatching(/^Out of date .*pods/)]);
  expect(await ui.stop("SIGTERM")).toMatchObject({ code: 0 });
  await shows("#status").toEqual([expect.stringContaining("does not answer")]);
});

test("a caller who may not read the cluster is told so at once", async () => {
  const args = ["ui", "--port", "0", "--kubeconfig", cluster.user("carol").kubeconfig];
  expect(await runSennit(args, { allowFailure: true })).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/User "carol" cannot list.*sennit-inspector/s),
  });
});
