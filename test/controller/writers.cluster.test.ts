import { expect, test } from "vitest";
import { startController } from "../rig/controller.ts";
import { startKubelet } from "../rig/kubelet.ts";
import { namespace, node, pod, sennitObject, times } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { eventually } from "../rig/waiting.ts";
import { observe } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, events, hasStatus, placements } = observe(cluster);
const AUTO_CREATED = "sennit.dev/auto-created";

test("in a burst the binds go first, and then every pod gets its event", async () => {
  await api.create([node("ash", { cpu: 100, pods: 1000 }), ...times(600, (i) => pod(`web-${i}`))]);
  const proxy = await startProxy(cluster);
  await startController(cluster, { proxy });
  await eventually(() => proxy.requests({ resource: "events", status: 201 }).length === 600);
  const order = proxy.writes().map(({ resource }) => resource);
  expect(order.filter((resource) => resource === "pods/binding")).toHaveLength(600);
  expect(order.lastIndexOf("pods/binding")).toBeLessThan(700);
});

test("an event that comes too late for its namespace is dropped without a warning", async () => {
  await api.create([node("ash"), namespace("leaving"), pod("leaving/web")]);
  const proxy = await startProxy(cluster);
  let send;
  const held = proxy.inject({ resource: "events" }, { delay: new Promise((resolve) => (send = resolve)) });
  const controller = await startController(cluster, { proxy });
  await eventually(() => held.hits() === 1);
  await api.delete("Namespace", "leaving");
  const trial = () => api.request("POST", "/api/v1/namespaces/leaving/pods?dryRun=All", pod("leaving/trial"));
  await eventually(() => expect(trial()).rejects.toThrow("being terminated"));
  send();
  await expect.poll(() => controller.metric("sennit_api_errors_total", { resource: "events", code: "403" })).toBe(1);
  await controller.stop("SIGTERM");
  expect(controller.output()).not.toContain("being terminated");
});

test("a leaf is created from its template and follows it, and one adopted as it is being deleted survives", async () => {
  await api.create([
    node("ash"),
    sennitObject("Queue", "root", { mappings: [{ rule: "ns:%namespace:teams.%namespace" }] }),
    sennitObject("Queue", "teams", {
      autoCreate: { template: { limits: { maxRunningApplications: 5 } }, idleSeconds: 1 },
    }),
    pod("web"),
    pod("kube-public/web"),
  ]);
  const proxy = await startProxy(cluster);
  let send;
  const deletion = proxy.inject(
    { verb: "delete", name: "teams.default" },
    { delay: new Promise((resolve) => (send = resolve)) },
  );
  await startController(cluster, { proxy });
  await bound("web");
  await bound("kube-public/web");
  const leaf = () => api.get("Queue", "teams.default");
  await expect.poll(leaf).toMatchObject({
    metadata: { labels: { [AUTO_CREATED]: "true" } },
    spec: { limits: { maxRunningApplications: 5 } },
  });
  await api.patch("Queue", "teams", { spec: { autoCreate: { template: { limits: null, ordering: "Fair" } } } });
  await expect.poll(async () => (await leaf()).spec).toEqual({ ordering: "Fair", state: "Running" });

  await api.delete("Pod", ["web", "kube-public/web"]);
  await eventually(() => deletion.hits() === 1);
  await api.patch("Queue", "teams.default", { metadata: { labels: { [AUTO_CREATED]: null } } });
  send();
  await eventually(() => proxy.requests({ verb: "delete", name: "teams.default" })[0].status === 409);
  await expect
    .poll(async () => (await api.list("Queue")).map(({ metadata }) => metadata.name))
    .toEqual(["root", "teams", "teams.default"]);
});

test("a victim is evicted by UID with an event that names the claimant, which is nominated meanwhile", async () => {
  await api.create([
    node("ash"),
    sennitObject("NodePartition", "gpu", { nodeNames: ["ash"], exclusive: false }),
    sennitObject("Queue", "ml", { accessiblePartitions: ["gpu"], preemption: { delaySeconds: 0 } }),
    pod("borrower", { cpu: 4, owner: "batch" }),
  ]);
  const kubelet = await startKubelet(cluster);
  kubelet.hold();
  const proxy = await startProxy(cluster);
  const controller = await startController(cluster, { proxy });
  await hasStatus("Pod", "borrower", { phase: "Running" });
  await api.create(pod("owner", { cpu: 4, sennit: { queue: "ml", partition: "gpu" } }));

  await expect
    .poll(() => events("borrower", "Preempted"))
    .toEqual([expect.stringMatching(/Borrowed.*default\/owner|default\/owner.*Borrowed/)]);
  await hasStatus("Pod", "owner", { nominatedNodeName: "ash" });
  const { uid } = (await api.get("Pod", "borrower")).metadata;
  const evictions = proxy.requests({ resource: "pods/eviction" });
  expect(evictions.map(({ body }) => JSON.parse(body).deleteOptions.preconditions)).toEqual([{ uid }]);
  kubelet.release();
  expect(await bound("owner")).toBe("ash");
  expect(await controller.metric("sennit_preemptions_total", { reason: "Borrowed" })).toBe(1);
});

test("a waiting claim is given a volume or a node, and its pod is bound only when the claim is", async () => {
  const storageClass = (name, provisioner) => ({
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name },
    provisioner,
    volumeBindingMode: "WaitForFirstConsumer",
  });
  const accessModes = ["ReadWriteOnce"];
  const claim = (name) => ({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name, namespace: "default" },
    spec: { storageClassName: name, accessModes, resources: { requests: { storage: "1Gi" } } },
  });
  const using = (claimName) =>
    pod(claimName, { spec: { volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] } });
  const onBirch = { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: ["birch"] }] };
  await api.create([
    node("birch"),
    storageClass("local", "kubernetes.io/no-provisioner"),
    storageClass("made", "example.com/csi"),
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "disk" },
      spec: {
        storageClassName: "local",
        accessModes,
        capacity: { storage: "2Gi" },
        local: { path: "/mnt/disk" },
        nodeAffinity: { required: { nodeSelectorTerms: [onBirch] } },
      },
    },
    ...["local", "made"].flatMap((name) => [claim(name), using(name)]),
  ]);
  await api.patch("PersistentVolume", "disk", { status: { phase: "Available" } }, { subresource: "status" });
  await startController(cluster);

  const { uid } = (await api.get("PersistentVolumeClaim", "default/local")).metadata;
  await expect
    .poll(() => api.get("PersistentVolume", "disk"))
    .toMatchObject({ spec: { claimRef: { name: "local", uid } } });
  await expect
    .poll(() => api.get("PersistentVolumeClaim", "default/made"))
    .toMatchObject({ metadata: { annotations: { "volume.kubernetes.io/selected-node": "birch" } } });
  expect(await placements()).toEqual([]);
  const annotations = { "pv.kubernetes.io/bind-completed": "yes" };
  await api.patch("PersistentVolumeClaim", "default/local", {
    metadata: { annotations },
    spec: { volumeName: "disk" },
  });
  expect(await bound("local")).toBe("birch");
});
