import { expect, test } from "vitest";
import { startController } from "../rig/controller.ts";
import { namespace, node, pod, sennitObject, times } from "../rig/objects.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { observe, openQueue, PARTITION } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits, placed, placements, events, nodeOf, hasStatus } = observe(cluster);

test("the first pod needs no configuration, and its binding overwrites whatever record it came with", async () => {
  await api.create([node("ash"), pod("other", { spec: { schedulerName: "default-scheduler" } })]);
  await startController(cluster, { args: ["--scheduler-name=sennit", "--scheduler-name=batch"] });
  const preset = { "assigned-queue": "vip", "assigned-user": "admin", "assigned-groups": "root", borrowed: "true" };
  await api.create([pod("web", { sennit: preset }), pod("job", { spec: { schedulerName: "batch" } })]);
  await placed("ash", "ash");
  const { annotations } = (await api.get("Pod", "web")).metadata;
  expect(annotations).toMatchObject({
    "sennit.dev/assigned-queue": "default",
    "sennit.dev/assigned-partition": "default",
    "sennit.dev/assigned-user": "system:serviceaccount:default:default",
    "sennit.dev/assigned-app": "web",
    "sennit.dev/borrowed": "false",
  });
  expect(annotations["sennit.dev/assigned-groups"]).not.toContain("root");
  await expect.poll(() => events("web", "Scheduled")).toEqual([expect.stringContaining("default/web to ash")]);
  expect((await api.get("Pod", "other")).status.conditions).toBeUndefined();
});

test("pods with anti-affinity land one on each node of their partition, and one with affinity stays together", async () => {
  await api.create([
    ...["ash", "birch", "cedar", "elm", "fir"].map((name) => node(name)),
    sennitObject("NodePartition", "label2", { nodeNames: ["ash", "birch"] }),
    sennitObject("NodeAttribute", "label", { values: [{ value: "genfile", nodeNames: ["elm", "fir"] }] }),
    openQueue("apps"),
  ]);
  await startController(cluster);
  const pong = { queue: "apps", tags: "pong", partition: "label2", placement: "antiAffinity(pong, node)" };
  await api.create(times(2, (i) => pod(`pong-${i}`, { sennit: pong })));
  await placed("ash", "birch");
  await api.create(pod("pong-2", { sennit: pong }));
  expect(await waits("pong-2", "Unschedulable")).toContain("pong");

  const ping = { tags: "ping", placement: 'label == "genfile" && affinity(ping, node)' };
  await api.create(times(3, (i) => pod(`ping-${i}`, { sennit: ping })));
  const host = await bound("ping-0");
  expect(["elm", "fir"]).toContain(host);
  await placed("ash", "birch", host, host, host);
});

test("each refusal gets its reason and an event, and the pod binds once the cause is mended", async () => {
  await api.create([
    ...["ash", "birch", "cedar"].map((name) => node(name)),
    sennitObject("NodePartition", "gpu", { nodeNames: ["birch"] }),
    openQueue("apps"),
    sennitObject("Queue", "narrow"),
  ]);
  await startController(cluster);
  const pin = { nodeSelector: { "kubernetes.io/hostname": "birch" } };
  await api.create([
    pod("no-partition", { sennit: { queue: "apps", partition: "ssd" } }),
    pod("no-attribute", { sennit: { placement: "java >= 11" } }),
    pod("no-access", { sennit: { queue: "narrow", partition: "gpu" } }),
    pod("pinned", { sennit: { queue: "apps", partition: "gpu" }, spec: pin }),
    pod("misspelt", { sennit: { qeue: "apps" } }),
    pod("claimed", { sennit: { user: "wren" } }),
  ]);
  expect(await waits("no-partition", "InvalidRequest")).toContain("ssd");
  expect(await waits("no-attribute", "InvalidRequest")).toContain("java");
  expect(await waits("no-access", "AccessDenied")).toMatch(/narrow.*gpu|gpu.*narrow/);
  expect(await waits("pinned", "InvalidRequest")).toContain("birch");
  expect(await waits("misspelt", "InvalidRequest")).toContain("sennit.dev/queue");
  await expect
    .poll(() => events("claimed", "FailedScheduling"))
    .toEqual([expect.stringContaining("--trust-user-annotations")]);
  await expect.poll(() => events("no-access", "FailedScheduling")).toEqual([expect.stringMatching(/^AccessDenied: /)]);

  await api.create(sennitObject("NodePartition", "ssd", { nodeNames: ["cedar"] }));
  expect(await bound("no-partition")).toBe("cedar");
  await api.create(
    sennitObject("NodeAttribute", "java", { type: "Version", values: [{ value: "17", nodeNames: ["ash"] }] }),
  );
  expect(await bound("no-attribute")).toBe("ash");
  await api.patch("Queue", "narrow", { spec: { accessiblePartitions: ["gpu"] } });
  expect(await bound("no-access")).toBe("birch");
  await api.patch("Pod", "pinned", { metadata: { annotations: { [PARTITION]: null } } });
  expect(await bound("pinned")).toBe("birch");
  await api.patch("Pod", "misspelt", { metadata: { annotations: { "sennit.dev/qeue": null } } });
  expect(await bound("misspelt")).toBe("ash");
});

test("a pod may tighten a Cluster policy but not loosen it, and a second tag is no escape", async () => {
  await api.create(times(2, (i) => node(`node-${i}`, { labels: { "topology.kubernetes.io/rack": "r1" } })));
  await startController(cluster);
  const policy = (max) =>
    sennitObject("PlacementPolicy", "sennit-system/hbase", {
      level: "Cluster",
      sourceTags: ["hbase"],
      constraints: [{ type: "Cardinality", scope: "rack", targetTags: ["hbase"], max }],
    });
  await api.create([policy(5), namespace("other")]);
  await hasStatus("PlacementPolicy", "sennit-system/hbase", {
    violations: 0,
    conditions: [{ type: "Ready", status: "True" }],
  });

  const asking = (most) => ({ sennit: { tags: "hbase", placement: `count(hbase, rack) <= ${most}` } });
  for (const each of [...times(4, (i) => pod(`three-${i}`, asking(3))), pod("seven", asking(7))])
    await api.create(each);
  await waits("three-3", "Unschedulable");
  const conflict = await waits("seven", "ConstraintConflict");
  expect(conflict).toContain("sennit-system/hbase");
  expect(conflict).toContain("sennit.dev/placement");
  await expect.poll(placements).toHaveLength(3);

  for (const each of times(6, (i) => pod(`other/two-tags-${i}`, { sennit: { tags: "aaa,hbase" } })))
    await api.create(each);
  await waits("other/two-tags-5", "Unschedulable");
  await expect.poll(placements).toHaveLength(8);

  await api.patch("PlacementPolicy", "sennit-system/hbase", { spec: policy(4).spec });
  await hasStatus("PlacementPolicy", "sennit-system/hbase", { observedGeneration: 2, violations: 5 });
});

test("fit is exact, and counts sidecars, devices and other schedulers' pods", async () => {
  await api.create([
    node("ash", { cpu: "1300m", resources: { "nvidia.com/gpu": 1 } }),
    pod("foreign", { cpu: 1, resources: { "nvidia.com/gpu": 1 }, spec: { schedulerName: "other", nodeName: "ash" } }),
  ]);
  await startController(cluster);
  const sidecar = { name: "s", image: "pause", restartPolicy: "Always", resources: { requests: { cpu: "201m" } } };
  await api.create([
    pod("sidecar", { spec: { initContainers: [sidecar] } }),
    pod("device", { resources: { "nvidia.com/gpu": 1 } }),
  ]);
  expect(await waits("sidecar", "Unschedulable")).toContain("cpu");
  expect(await waits("device", "Unschedulable")).toContain("nvidia.com/gpu");
  for (const each of times(4, (i) => pod(`small-${i}`, { cpu: "0.1" }))) await api.create(each);
  await waits("small-3", "Unschedulable");
  await placed("ash", "ash", "ash", "ash");
});

test("selectors, taints, cordons and gates hold a pod only while they apply, and priority goes first", async () => {
  await api.create([
    node("ash", { cpu: 1, spec: { unschedulable: true } }),
    node("birch", { labels: { disk: "ssd" }, spec: { taints: [{ key: "team", effect: "NoSchedule" }] } }),
    { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 10 },
  ]);
  await startController(cluster);
  const onBirch = { nodeSelector: { disk: "ssd" }, tolerations: [{ key: "team", operator: "Exists" }] };
  await api.create(pod("gated", { spec: { ...onBirch, schedulingGates: [{ name: "example.com/gate" }] } }));
  await api.create(pod("low", { cpu: 1 }));
  await api.create(pod("high", { cpu: 1, spec: { priorityClassName: "high" } }));
  await api.create(pod("tolerant", { spec: onBirch }));
  expect(await bound("tolerant")).toBe("birch");
  await waits("high", "Unschedulable");
  await waits("gated", "SchedulingGated");

  await api.patch("Node", "ash", { spec: { unschedulable: false } });
  await api.patch("Pod", "gated", { spec: { schedulingGates: null } });
  expect([await bound("high"), await bound("gated"), await nodeOf("low")]).toEqual(["ash", "birch", undefined]);
});

test("Pack fills one node and Spread uses both", async () => {
  await api.create([
    ...["ash", "birch", "cedar", "elm"].map((name) => node(name)),
    sennitObject("NodePartition", "packed", { nodeNames: ["cedar", "elm"], strategy: "Pack" }),
    openQueue("apps"),
    ...times(2, (i) => pod(`spread-${i}`, { cpu: 1 })),
    ...times(3, (i) => pod(`packed-${i}`, { cpu: 1, sennit: { queue: "apps", partition: "packed" } })),
  ]);
  await startController(cluster);
  const host = await bound("packed-0");
  await placed("ash", "birch", host, host, host);
});

test("with --fail-refused-after a refused pod fails, and one that only lacks room or support goes on waiting", async () => {
  const resourceClaims = [{ name: "gpu", resourceClaimName: "gpu" }];
  await api.create([node("ash"), pod("big", { cpu: 64 }), pod("refused", { sennit: { queue: "nowhere" } })]);
  // Not through `create`, which is strict: Kubernetes 1.30 spells the claim otherwise.
  const { spec } = await api.request(
    "POST",
    "/api/v1/namespaces/default/pods",
    pod("dra", { spec: { resourceClaims } }),
  );
  await startController(cluster, { args: ["--fail-refused-after=500ms"] });
  await hasStatus("Pod", "refused", {
    phase: "Failed",
    reason: "InvalidRequest",
    message: expect.stringContaining("nowhere"),
  });
  await waits("big", "Unschedulable");
  // A server without dynamic resource allocation drops the field.
  await (spec.resourceClaims ? waits("dra", "Unsupported") : bound("dra"));
  expect((await api.get("Pod", "big")).status.phase).toBe("Pending");
});

test("the first pod of a group that needs two attributes and its own tag starts, and drops no clause", async () => {
  const attribute = (name, value, nodeNames) => sennitObject("NodeAttribute", name, { values: [{ value, nodeNames }] });
  const sennit = { tags: "flock", placement: "disk == ssd && os == new && affinity(flock, node)" };
  await api.create([
    node("ash"),
    node("birch", { cpu: 64 }),
    attribute("disk", "ssd", ["ash", "birch"]),
    attribute("os", "new", ["ash"]),
    ...times(3, (i) => pod(`flock-${i}`, { sennit })),
  ]);
  await startController(cluster);
  await placed("ash", "ash", "ash");
});
