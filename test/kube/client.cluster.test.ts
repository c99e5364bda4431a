import dns from "node:dns";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect as connectSocket } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listAll } from "../../src/kube/list.ts";
import { LEASES, microTime, NODES, PODS } from "../../src/kube/resources.ts";
import { node, pod, times } from "../rig/objects.ts";
import { freePort } from "../rig/processes.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { clientFor, proxiedClient } from "./clients.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const web = { ...PODS, namespace: "default", name: "web" };
const binding = { ...web, subresource: "binding" };
const toAsh = { metadata: { name: "web" }, target: { kind: "Node", name: "ash" } };

test("each verb and patch type reaches the server", async () => {
  const { client } = await proxiedClient(cluster);
  const ash = { ...NODES, name: "ash" };
  await client.create(NODES, node("ash", { annotations: { note: "grüße 🌳" } }));
  await client.patch(ash, { metadata: { labels: { a: "1" } } });
  await client.patch(ash, { metadata: { labels: { b: "2" } } }, "strategic");
  await client.patch(ash, [{ op: "add", path: "/metadata/labels/c", value: "3" }], "json");
  await client.replace(ash, { ...(await client.get<object>(ash)), spec: { unschedulable: true } });
  expect(await api.get("Node", "ash")).toMatchObject({
    metadata: { labels: { a: "1", b: "2", c: "3" }, annotations: { note: "grüße 🌳" } },
    spec: { unschedulable: true },
  });
  await expect(client.delete(ash, { preconditions: { uid: "another" } })).rejects.toMatchObject({ code: 409 });
  await client.delete(ash);
  expect(await api.list("Node")).toEqual([]);
});

test("deletes with preconditions share connections", async () => {
  const { client, proxy } = await proxiedClient(cluster);
  for (const { metadata } of await api.create(times(10, (i) => node(`node-${i}`)))) {
    await client.delete({ ...NODES, name: metadata.name }, { preconditions: { uid: metadata.uid } });
  }
  expect(proxy.connections()).toBeLessThan(4);
});

test("a name stays a name in the URL", async () => {
  const { client } = await proxiedClient(cluster);
  await api.create(pod("web"));
  await expect(client.delete({ ...web, name: "web?x=#" })).rejects.toMatchObject({ code: 404 });
  for (const name of ["", "..", "web/status"]) {
    await expect(client.delete({ ...web, name })).rejects.toThrow("cannot be the name");
  }
  expect(await api.list("Pod")).toHaveLength(1);
});

test.each([
  [{ status: 403 }, { code: 403, outcome: "refused", transient: false }],
  [
    { status: 429, retryAfter: 3 },
    { code: 429, outcome: "refused", transient: true, retryAfterMs: 3000 },
  ],
  [
    { status: 504, forward: true },
    { code: 504, outcome: "unknown", transient: true },
  ],
  [
    { reset: true, forward: true },
    { code: 0, outcome: "unknown", transient: true },
  ],
])("a bind that meets %o is sent once and fails as %o", async (fault, expected) => {
  const { client, proxy, errors } = await proxiedClient(cluster, { retriesItself: true });
  await api.create(pod("web"));
  proxy.inject({ resource: "pods/binding" }, fault);
  await expect(client.create(binding, toAsh)).rejects.toMatchObject(expected);
  expect(errors).toMatchObject([{ verb: "create", resource: "pods/binding", code: expected.code }]);
  expect(proxy.writes()).toHaveLength(1);
  expect((await api.get("Pod", "web")).spec.nodeName).toBe(expected.outcome === "unknown" ? "ash" : undefined);
});

test("a command's request is sent again when told to wait, unless it is a write that may have been made", async () => {
  const { client, proxy } = await proxiedClient(cluster);
  proxy.inject({ verb: "create" }, { status: 429, times: 1 });
  proxy.inject({ verb: "get" }, { status: 503, retryAfter: 1, times: 1 });
  proxy.inject({ verb: "delete" }, { status: 503, retryAfter: 1 });
  await client.create({ ...PODS, namespace: "default" }, pod("web"));
  await client.get(web);
  await expect(client.delete(web)).rejects.toMatchObject({ outcome: "unknown" });
  expect(proxy.requests().map(({ status }) => status)).toEqual([429, 201, 503, 200, 503]);
});

test("a write that never left is refused, not unknown", async () => {
  const client = await clientFor(cluster.writeKubeconfig({ server: `https://127.0.0.1:${await freePort()}` }));
  await expect(client.create(binding, toAsh)).rejects.toMatchObject({
    reason: "NotSent",
    outcome: "refused",
    transient: true,
  });
});

test("an eviction refused by a disruption budget names that cause", async () => {
  const { client } = await proxiedClient(cluster, { retriesItself: true });
  const spec = { minAvailable: 1, selector: {} };
  await api.create([pod("web"), { kind: "PodDisruptionBudget", metadata: { name: "all" }, spec }]);
  const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
  await api.patch("Pod", "web", { status }, { subresource: "status" });
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "web" } };
  await api.patch("PodDisruptionBudget", "all", { status: { observedGeneration: 1 } }, { subresource: "status" });
  await expect(client.create({ ...web, subresource: "eviction" }, eviction)).rejects.toMatchObject({
    code: 429,
    causes: ["DisruptionBudget"],
  });
});

test("the guard stops a write that was called for in time, but not reads or Lease calls", async () => {
  let leading = true;
  const { client, proxy } = await proxiedClient(cluster, { mayWrite: () => leading });
  await api.create(pod("web"));
  const stillConnecting = client.create(binding, toAsh);
  leading = false;
  await expect(stillConnecting).rejects.toMatchObject({ reason: "NotLeader", outcome: "refused", transient: false });
  await client.get(web);
  const lease = { metadata: { name: "held" }, spec: { renewTime: microTime(new Date()) } };
  await client.create({ ...LEASES, namespace: "default" }, lease);
  expect(proxy.writes()).toEqual([]);
  leading = true;
  await client.create(binding, toAsh);
});

test("a rotated token file is read again after a 401, and the writes go through", async () => {
  const tokenFile = join(cluster.folder, "rotating-token");
  writeFileSync(tokenFile, "expired\n");
  const client = await clientFor(cluster.writeKubeconfig({ user: { tokenFile } }));
  writeFileSync(tokenFile, `${cluster.token}\n`);
  await Promise.all(times(10, (i) => client.create(NODES, node(`node-${i}`))));
  expect(await api.list("Node")).toHaveLength(10);
});

test("credentials that stay wrong fail after one request", async () => {
  const proxy = await startProxy(cluster);
  const client = await clientFor(cluster.writeKubeconfig({ server: proxy.server, user: { token: "wrong" } }));
  await expect(client.get(NODES)).rejects.toMatchObject({ code: 401 });
  expect(proxy.requests()).toHaveLength(1);
});

test("an exec plugin supplies the token, and impersonation carries the groups", async () => {
  const script = `const credential = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
    console.log(JSON.stringify({ ...credential, status: { token: "${cluster.token}" } }))`;
  const exec = { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", script] };
  const client = await clientFor(cluster.writeKubeconfig({ user: { exec, as: "dana", "as-groups": ["ml", "eng"] } }));
  const review = await client.create({ apiVersion: "authentication.k8s.io/v1", plural: "selfsubjectreviews" }, {});
  expect(review).toMatchObject({
    status: { userInfo: { username: "dana", groups: ["ml", "eng", "system:authenticated"] } },
  });
});

function kubeconfigWith(settings: object) {
  const path = join(cluster.folder, "custom-kubeconfig");
  const config = {
    "current-context": "c",
    contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster: { server: cluster.server, ...settings } }],
    users: [{ name: "u", user: { token: cluster.token } }],
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

test("a server that the kubeconfig does not vouch for is refused", async () => {
  await expect((await clientFor(kubeconfigWith({}))).get(NODES)).rejects.toThrow("certificate");
});

test.each([
  ["proxy-url", "127.0.0.1", "127.0.0.1", 1],
  ["HTTPS_PROXY", "api.cluster.invalid", "other.invalid", 1],
  ["HTTPS_PROXY", "api.cluster.invalid", "other.invalid, .cluster.invalid", 0],
  ["HTTPS_PROXY", "127.0.0.1", "", 0],
])("with a proxy in %s, reaching %s with NO_PROXY=%s takes %d tunnels", async (source, host, noProxy, expected) => {
  const { port } = new URL(cluster.server);
  let tunnels = 0;
  const gateway = createServer().on("connect", (_, socket) => {
    tunnels++;
    const upstream = connectSocket(Number(port), "127.0.0.1");
    socket.on("error", () => {}).once("close", () => upstream.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(upstream).pipe(socket);
  });
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  cluster.attach(() => void gateway.close());
  const url = `http://127.0.0.1:${(gateway.address() as AddressInfo).port}`;

  // Every name is this machine, so that none is looked up.
  const { lookup } = dns;
  vi.spyOn(dns, "lookup").mockImplementation((_, ...rest) => lookup("127.0.0.1", ...rest));
  vi.stubEnv("HTTPS_PROXY", source === "HTTPS_PROXY" ? url : "").stubEnv("NO_PROXY", noProxy);
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  const client = await clientFor(
    kubeconfigWith({
      server: `https://${host}:${port}`,
      "proxy-url": source === "proxy-url" ? url : undefined,
      "certificate-authority": cluster.certificateFile,
      "tls-server-name": host === "127.0.0.1" ? undefined : "kubernetes.default.svc",
    }),
  );
  expect(await listAll(client, NODES)).toEqual([]);
  expect(tunnels).toBe(expected);
});

test("a list follows its pages, waits out a 429 and starts over after a 410", async () => {
  const { client, proxy } = await proxiedClient(cluster);
  await api.create(times(510, (i) => node(`node-${i}`, { labels: { listed: String(i > 0) } })));
  proxy.inject(({ query }) => query.has("continue"), { status: 429, retryAfter: 1, times: 1 });
  proxy.inject(({ query }) => query.has("continue"), { status: 410, times: 1 });
  expect(await listAll(client, NODES, { labelSelector: "listed=true" })).toHaveLength(509);
  const requests = proxy.requests();
  expect(requests.map(({ status }) => status)).toEqual([200, 429, 410, 200, 200]);
  expect(requests[2]!.at - requests[1]!.at).toBeGreaterThanOrEqual(1000);
});
