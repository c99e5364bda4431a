import { expect, onTestFinished, test } from "vitest";
import { Reflector } from "../../src/kube/reflector.ts";
import { type KubeObject, NODES, PODS } from "../../src/kube/resources.ts";
import type { Manifest } from "../rig/api.ts";
import { applyCrds } from "../rig/cluster.ts";
import { node, pod, times } from "../rig/objects.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { consistently, eventually } from "../rig/waiting.ts";
import { proxiedClient } from "./clients.ts";

const cluster = await sharedCluster();
const { api } = cluster;

async function mirror(options = {}) {
  const { client, proxy, errors: counted } = await proxiedClient(cluster);
  const changes: string[] = [];
  const uids = new Set<string>();
  const converted: string[] = [];
  const failures: unknown[] = [];
  const reflector = new Reflector<KubeObject, Manifest>(client, {
    target: NODES,
    convert({ metadata }) {
      converted.push(metadata.name);
      if (metadata.name === "unreadable") throw new Error("cannot convert");
      return metadata;
    },
    onUpsert({ name, uid }) {
      if (name === "unwelcome") throw new Error("cannot apply");
      changes.push(`${uids.has(uid) ? "update" : "add"} ${name}`);
      uids.add(uid);
    },
    onDelete: ({ name }) => changes.push(`delete ${name}`),
    onError: (error, key) => failures.push(key ?? error),
    ...options,
  });
  onTestFinished(() => reflector.stop());
  const watching = () => eventually(() => proxy.openWatches().length === 1);
  const start = () => reflector.start().then(watching);
  const sees = (...expected: string[]) => eventually(() => expect(changes).toEqual(expected));
  return { reflector, proxy, changes, converted, failures, counted, start, sees, watching };
}

test("adds, updates and deletes arrive in order, whole across chunks, and leaving a selector is a delete", async () => {
  const { reflector, start, sees } = await mirror({ target: PODS, fieldSelector: "status.phase!=Succeeded" });
  await api.create(pod("web"));
  await start();
  const note = "🌳é".repeat(30_000);
  await api.patch("Pod", "web", { metadata: { annotations: { note } } });
  await sees("add web", "update web");
  expect(reflector.get("web", "default")?.annotations.note).toBe(note);
  await api.patch("Pod", "web", { status: { phase: "Succeeded" } }, { subresource: "status" });
  await sees("add web", "update web", "delete web");
});

test("nothing is applied until a list is whole, through a 500, an expired page and a slow page", async () => {
  const { reflector, proxy, changes } = await mirror();
  await api.create(times(501, (i) => node(`node-${i}`)));
  let sendLastPage = () => {};
  proxy.inject({ verb: "list" }, { status: 500, times: 1 });
  proxy.inject(({ query }) => query.has("continue"), { status: 410, times: 1 });
  const slow = proxy.inject(({ query }) => query.has("continue"), {
    delay: new Promise<void>((resolve) => (sendLastPage = resolve)),
  });
  const started = reflector.start();
  await eventually(() => slow.hits() === 1);
  await consistently(() => !reflector.synced && changes.length === 0, { duration: 200 });
  sendLastPage();
  await started;
  expect([reflector.synced, reflector.size, changes.length]).toEqual([true, 501, 501]);
});

test.each([{ status: 410 }, { watchError: 410 }])("after %o, a new list gives just the difference", async (fault) => {
  const { proxy, start, sees, changes, converted } = await mirror();
  await api.create(["changed", "gone", "reborn", "same"].map((name) => node(name)));
  await start();
  proxy.silenceWatches();
  await api.delete("Node", ["gone", "reborn"]);
  await api.create([node("reborn"), node("new")]);
  await api.patch("Node", "changed", { spec: { unschedulable: true } });
  changes.length = converted.length = 0;
  proxy.inject({ verb: "watch" }, { ...fault, times: 1 });
  proxy.cutWatches();
  await sees("delete gone", "update changed", "add new", "delete reborn", "add reborn");
  expect(converted).toEqual(["changed", "new", "reborn"]);
});

test.each([{ status: 429, retryAfter: 1 }, { status: 503 }, { status: 403 }, { reset: true }, { watchError: 500 }])(
  "after %o, the watch resumes where it was, with no list",
  async (fault) => {
    const { proxy, start, sees, counted } = await mirror();
    await start();
    proxy.inject({ verb: "watch" }, { ...fault, times: 1 });
    proxy.cutWatches();
    await api.create(node("ash"));
    await sees("add ash");
    expect(proxy.requests({ verb: "list" })).toHaveLength(1);
    expect(counted.map(({ verb }) => verb)).toEqual(["watch", "watch"]);
  },
);

test.each([{ status: 500 }, { status: 200 }, { watchError: 410 }])("constant %o causes no storm", async (fault) => {
  const { reflector, proxy } = await mirror();
  const rule = proxy.inject({ verb: "watch" }, fault);
  await reflector.start();
  await eventually(() => rule.hits() >= 5);
  const watches = proxy.requests({ verb: "watch" });
  expect(watches[4]!.at - watches[0]!.at).toBeGreaterThan(1400);
});

test("errors that take turns with expiries cause no storm of lists", async () => {
  const { reflector, proxy } = await mirror();
  proxy.inject(({ verb }) => verb === "watch" && proxy.requests({ verb }).length % 2 === 0, { watchError: 410 });
  proxy.inject({ verb: "watch" }, { status: 500 });
  await reflector.start();
  await eventually(() => proxy.requests({ verb: "list" }).length >= 5);
  const lists = proxy.requests({ verb: "list" });
  expect(lists[4]!.at - lists[3]!.at).toBeGreaterThan(800);
});

test("a silent watch shows as stale and is replaced; a quiet one is not taken for silent", async () => {
  const { reflector, proxy, start, sees, failures, watching } = await mirror({ watchSeconds: 2 });
  await start();
  await eventually(() => proxy.requests({ verb: "watch" }).length === 2);
  await watching();
  expect(failures).toEqual([]);
  proxy.silenceWatches();
  await api.create(node("ash"));
  await eventually(() => reflector.stalenessMs() > 4000);
  await sees("add ash");
  expect(reflector.stalenessMs()).toBeLessThan(4000);
  await watching();
});

test("one object's failure stops neither a list nor a watch", async () => {
  const { start, sees, failures } = await mirror();
  await api.create([node("unreadable"), node("unwelcome"), node("willow")]);
  await start();
  for (const name of ["unreadable", "unwelcome", "willow"])
    await api.patch("Node", name, { spec: { providerID: "x" } });
  await sees("add willow", "update willow");
  expect(failures).toEqual(["unreadable", "unwelcome", "unreadable", "unwelcome"]);
});

test("relist resolves only with what the server holds now", async () => {
  const { reflector, proxy, start, changes, failures, watching } = await mirror();
  await start();
  proxy.silenceWatches();
  await api.create(node("ash"));
  await reflector.relist();
  expect([changes, failures]).toEqual([["add ash"], []]);
  await watching();
  reflector.stop();
  await eventually(() => proxy.openWatches().length === 0);
});

test("a large mirror takes no silence as proof of being current, and needs no list to reach a version", async () => {
  const { reflector, proxy, start, watching } = await mirror();
  await api.create(times(1001, (i) => node(`node-${i}`)));
  await start();
  proxy.silenceWatches();
  const { resourceVersion } = (await api.create(node("ash"))).metadata;
  proxy.clearLog();
  await reflector.catchUp(resourceVersion);
  expect([reflector.size, reflector.lastChange, proxy.requests({ verb: "list" })]).toEqual([1002, resourceVersion, []]);

  await watching();
  proxy.silenceWatches();
  proxy.inject({ verb: "watch" }, { delay: 1000, empty: true });
  await api.create(node("birch"));
  await reflector.catchUp();
  expect(reflector.get("birch")).toBeDefined();
});

test("an optional resource is empty while its CRD is absent, and follows it in and out", async () => {
  const target = { apiVersion: "example.com/v1", plural: "widgets" };
  const { reflector, sees, failures, counted } = await mirror({ target, optional: true, watchSeconds: 1 });
  await reflector.start();
  expect([reflector.synced, failures, counted]).toEqual([true, [], []]);
  const version = { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };
  const definition = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: { group: "example.com", scope: "Cluster", names: { kind: "Widget", plural: "widgets" }, versions: [version] },
  };
  const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "cog" } };
  await applyCrds(api, [definition]);
  await api.apply(widget);
  await sees("add cog");
  await api.delete("CustomResourceDefinition", "widgets.example.com");
  await sees("add cog", "delete cog");
  await eventually(() => expect(api.get("CustomResourceDefinition", "widgets.example.com")).rejects.toThrow("404"));
  await applyCrds(api, [definition]);
  await eventually(() => api.apply(widget));
  await sees("add cog", "delete cog", "add cog");
});
