import { expect, test } from "vitest";
import { startController } from "../rig/controller.ts";
import { namespace, node, pod } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { eventually } from "../rig/waiting.ts";
import { skip, skippable } from "./instruments.ts";
import { observe } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { nodeOf } = observe(cluster);

const watched = (proxy): string[] =>
  proxy
    .openWatches()
    .map(({ resource }) => resource)
    .sort();
const SLOWLY = { timeout: 90_000 };

test("after each of five restarts of the API server a pod binds, and one watch per resource remains", async () => {
  await api.create(node("ash"));
  const proxy = await startProxy(cluster);
  let controller = await startController(cluster, { proxy });
  const resources = (await controller.metrics())
    .flatMap(({ name, labels }) => (name === "sennit_watch_staleness_seconds" ? labels.resource : []))
    .filter((resource) => resource !== "podgroups")
    .sort();
  expect(resources).toContain("pods");

  for (let restart = 0; restart < 5; restart++) {
    proxy.clearLog();
    const began = performance.now();
    await cluster.restartApiServer();
    const outageMs = performance.now() - began;
    await api.create(pod(`after-${restart}`));
    await eventually(async () => {
      // On a loaded machine a restart can outlast the Lease. The leader must then exit, and a kubelet would replace it.
      if (!controller.running() && outageMs > 5000 && controller.output().includes("Lost the Lease")) {
        await api.delete("Lease", "sennit-system/sennit");
        controller = await startController(cluster, { proxy });
      }
      return (await nodeOf(`after-${restart}`)) ?? false;
    }, SLOWLY);
    const attempts = proxy.requests({ resource: "pods" }).length;
    expect(attempts).toBeLessThan(12 + (performance.now() - began) / 5000);
  }
  await eventually(() => expect(watched(proxy)).toEqual(resources), SLOWLY);
  await controller.ready();
}, 600_000);

test("a watch that stays out shows in readiness and in the metrics, but not in liveness, until it is back", async () => {
  // A leader would give up its Lease when its clock skips.
  const spec = { holderIdentity: "another", leaseDurationSeconds: 3600 };
  const lease = { kind: "Lease", metadata: { namespace: "sennit-system", name: "sennit" }, spec };
  await api.create([namespace("sennit-system"), lease]);
  const proxy = await startProxy(cluster);
  const outage = proxy.inject({ verb: "watch", resource: "pods" }, { status: 503 });
  const standby = await startController(cluster, { proxy, nodeArgs: skippable("performance") });
  await eventually(() => outage.hits() > 0);
  await skip(standby, 60);
  expect(await standby.get("/readyz")).toEqual({ status: 503, text: expect.stringMatching(/^stale: .*pods \d+s/) });
  expect(await standby.metric("sennit_watch_staleness_seconds", { resource: "pods" })).toBeGreaterThan(60);
  expect(await standby.metric("sennit_api_errors_total", { resource: "pods", code: "503" })).toBeGreaterThan(0);
  expect((await standby.get("/healthz")).status).toBe(200);

  outage.remove();
  await api.create(pod("heard"));
  await eventually(async () => !/\bpods\b/.test((await standby.get("/readyz")).text));
});
