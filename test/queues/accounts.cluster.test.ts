import { expect, test } from "vitest";
import { toSegment } from "../../src/core/model/names.ts";
import { observe, quiet } from "../controller/scenes.ts";
import { startController } from "../rig/controller.ts";
import { condition, node, sennitObject, times } from "../rig/objects.ts";
import { startProxy } from "../rig/proxy.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { eventually } from "../rig/waiting.ts";
import { cpus, job, jobs, mappings, ownedBy, queue, share, shared } from "./scenes.ts";

const cluster = await sharedCluster();
const { api } = cluster;
const { bound, waits, placements, hasStatus } = observe(cluster);

const args = ["--trust-user-annotations"];
const people = (autoCreate = {}) => [mappings("u:%user:people.%user"), queue("people", { autoCreate })];
const hasGuarantee = (path: string, cpu: string | undefined) =>
  expect.poll(async () => (await api.get("Queue", path)).status?.partitions?.[0].guaranteed.cpu).toBe(cpu);
const finish = (name: string, phase: string) =>
  api.patch("Pod", name, { status: { phase } }, { subresource: "status" });
const running = async () =>
  (await api.list("Pod")).filter(({ spec, status }) => spec.nodeName && status.phase === "Pending");

test("a leaf made before any node follows the nodes as they join, leave, shrink, are cordoned or change partition", async () => {
  await api.create([...people({ template: { shares: [share(25)] } }), job("web", { user: "wren" })]);
  const proxy = await startProxy(cluster);
  await startController(cluster, { args, proxy });
  await waits("web", "Unschedulable");
  await hasStatus("Queue", "people.wren", { summary: { cpu: "0/0" } });
  await api.create(node("ash", { cpu: 8 }));
  await bound("web");
  await api.create(["birch", "cedar", "elm"].map((name) => node(name, { cpu: 8 })));
  await hasGuarantee("people.wren", "8");
  await api.delete("Node", "birch");
  await hasGuarantee("people.wren", "6");
  await api.patch("Node", "cedar", { spec: { unschedulable: true } });
  await hasGuarantee("people.wren", "4");
  await api.create(sennitObject("NodePartition", "ssd", { nodeNames: ["elm"] }));
  await hasGuarantee("people.wren", "2");
  const { stdout } = await cluster.kubectl(["get", "queues.sennit.dev", "people.wren"]);
  expect(stdout).toMatch(/CPU +MEMORY .* AUTO-CREATED .*\npeople.wren +1\/2 +0Gi\/4Gi +1 +0 +true/);

  await api.patch("Node", "ash", { status: { allocatable: { cpu: "500m" } } }, { subresource: "status" });
  await hasGuarantee("people.wren", "125m");
  await api.create(job("tiny", { user: "wren", cpu: "1m" }));
  await waits("tiny", "Unschedulable");
  await hasStatus("Queue", "people.wren", { pendingPods: 1 });
  await quiet(proxy, 700);
  const statuses = proxy.requests({ resource: "queues/status", name: "people.wren" });
  expect(statuses.filter(({ body }, index) => body === statuses[index - 1]?.body)).toEqual([]);
});

test("two leaves at 50% fill their parent, and a third user is told why and gets in when one goes idle", async () => {
  await api.create([node("ash"), ...people({ template: { shares: [share(50)] }, idleSeconds: 1 })]);
  await api.create(["ines", "omar"].map((user) => job(user, { user })));
  await startController(cluster, { args });
  await Promise.all([bound("ines"), bound("omar")]);
  await api.create(job("zoe", { user: "zoe" }));
  expect(await waits("zoe", "QueueLimit")).toContain("queue people is full");
  await finish("ines", "Succeeded");
  await bound("zoe");
  await hasGuarantee("people.zoe", "2");
  expect((await api.list("Queue")).map(({ metadata }) => metadata.name)).toEqual([
    "people",
    "people.omar",
    "people.zoe",
    "root",
  ]);
});

test("any user's name gives a leaf of its own that the API server accepts", async () => {
  const users = [
    "li.wei",
    "li_dot_wei",
    "li-wei",
    "Li.Wei",
    "li@example.com",
    "oidc:li",
    "李",
    "-",
    "root",
    "x".repeat(512),
  ];
  await api.create([node("ash", { cpu: 16 }), ...people(), ...users.map((user, index) => job(`p${index}`, { user }))]);
  await startController(cluster, { args });
  await expect.poll(placements).toHaveLength(users.length);
  const assigned = (await api.list("Pod")).map(({ metadata }) => metadata.annotations["sennit.dev/assigned-queue"]);
  expect(assigned).toEqual(users.map((user) => `people.${toSegment(user)}`));
  expect(new Set(assigned).size).toBe(users.length);
});

test("a flood of drivers in two queues leaves room for executors, and no held pod is ever called Unschedulable", async () => {
  const drivers = ["ml", "bi"].flatMap((path) => jobs(8, path, { queue: path, role: "driver", owner: "" }));
  await api.create([node("ash", { cpu: 8 }), queue("ml"), queue("bi"), ...drivers]);
  const proxy = await startProxy(cluster);
  await startController(cluster, { proxy });
  for (let wave = 0; wave < 4; wave++) {
    const started = await eventually(async () => {
      const pods = await running();
      expect(pods).toHaveLength(4);
      return pods;
    });
    const names = started.map(({ metadata }) => metadata.name);
    await api.create(started.map((driver) => ownedBy(driver, job(`${driver.metadata.name}-executor`))));
    await Promise.all(names.map((name) => bound(`${name}-executor`)));
    await api.delete(
      "Pod",
      names.map((name) => `${name}-executor`),
    );
    await api.delete("Pod", names);
  }
  const reasons = proxy.requests({ resource: "pods/status" }).filter(({ name }) => !name!.endsWith("executor"));
  expect(new Set(reasons.map(({ body }) => /"reason":"(\w+)"/.exec(body)![1]))).toEqual(new Set(["QueueLimit"]));
});

test("a maximum holds however pods end, and nothing stays charged", async () => {
  await api.create([
    node("ash", { cpu: 64 }),
    shared("churn", undefined, cpus(5)),
    ...jobs(500, "churn", { queue: "churn" }),
  ]);
  const holding = new Set<string>();
  const ended = new Set<string>();
  const endings: Promise<unknown>[] = [];
  let most = 0;
  const ways = [
    (name) => finish(name, "Succeeded"),
    (name) => finish(name, "Failed"),
    (name) => api.delete("Pod", name),
  ];
  const stop = await api.watch("Pod", (type, { metadata: { name }, spec, status }) => {
    holding[type !== "DELETED" && spec.nodeName && status.phase === "Pending" ? "add" : "delete"](name);
    most = Math.max(most, holding.size);
    if (holding.has(name) && name.startsWith("churn") && !ended.has(name))
      endings.push(ways[ended.add(name).size % 3]!(name));
  });
  cluster.attach(stop);
  const proxy = await startProxy(cluster);
  let send;
  const midBind = proxy.inject(
    { resource: "pods/binding" },
    { times: 5, delay: new Promise((resolve) => (send = resolve)) },
  );
  await startController(cluster, { proxy });
  await eventually(() => midBind.hits() === 5);
  const inFlight = proxy.requests({ resource: "pods/binding" }).map(({ name }) => name!);
  const waiting = times(500, (index) => `churn-${index}`).filter((name) => !inFlight.includes(name));
  await api.delete("Pod", waiting.slice(0, 95));
  await api.delete("Pod", inFlight);
  send();
  await eventually(() => ended.size === 400, { timeout: 100_000 });
  await Promise.all(endings);
  await hasStatus("Queue", "churn", { runningPods: 0, pendingPods: 0, summary: { cpu: "0/5" } });
  await api.create(jobs(6, "fresh", { queue: "churn" }));
  await hasStatus("Queue", "churn", { runningPods: 5, pendingPods: 1 });
  await expect.poll(() => holding.size).toBe(5);
  expect(most).toBe(5);
  // One refusal for each pod, however often the queue fills and empties.
  expect(proxy.requests({ resource: "pods/status", status: 200 }).length).toBeLessThanOrEqual(506);
});

test("an orphaned, over-subscribed or deleted queue harms no other, and its running pods stay counted", async () => {
  const capped = (path: string) => shared(path, undefined, cpus(2), { preemption: { delaySeconds: 0 } });
  await api.create([
    node("ash", { cpu: 6 }),
    ...["labs", "shop", "greedy"].map((path) => queue(path)),
    ...["labs.test", "shop.test"].map(capped),
    shared("greedy.a", cpus("1E"), cpus("1E")),
    queue("no.parent"),
    job("orphan", { queue: "no.parent" }),
    ...["labs", "shop"].flatMap((name) => jobs(2, name, { queue: `${name}.test` })),
  ]);
  const proxy = await startProxy(cluster);
  const first = await startController(cluster, { proxy });
  await expect.poll(placements).toHaveLength(4);
  await api.create(["labs", "shop"].map((name) => job(`${name}-late`, { queue: `${name}.test` })));
  expect(await waits("orphan", "InvalidRequest")).toContain("create Queue no");
  await expect.poll(async () => condition(await api.get("Queue", "greedy.a"), "Oversubscribed")?.status).toBe("True");
  await hasGuarantee("shop.test", "2");

  await api.delete("Queue", "labs.test");
  expect(await waits("labs-late", "InvalidRequest")).toContain('unknown queue "labs.test"');
  await first.stop("SIGTERM");
  await startController(cluster, { proxy });
  await api.create(job("large", { queue: "greedy.a", cpu: 3 }));
  await waits("large", "Unschedulable");
  await hasStatus("Queue", "labs", { runningPods: 2, pendingPods: 0 });
  await hasStatus("Queue", "shop.test", { runningPods: 2, pendingPods: 1 });

  await api.create(capped("labs.test"));
  await waits("labs-late", "QueueLimit");
  await api.create(queue("labs.test.child"));
  expect(await waits("labs-late", "InvalidRequest")).toContain("is a parent");
  await api.delete("Queue", "labs.test.child");
  await api.delete("Pod", "labs-0");
  await bound("labs-late");
  expect(proxy.requests({ resource: "pods/eviction" })).toEqual([]);
});

test("a changed mapping moves waiting pods, and running ones stay where they were charged, across a restart", async () => {
  const rule = (path: string) => mappings(`ns:default:${path}`);
  await api.create([node("ash"), rule("labs"), shared("labs", undefined, cpus(2)), queue("shop"), ...jobs(5, "web")]);
  const first = await startController(cluster);
  await hasStatus("Queue", "labs", { runningPods: 2, pendingPods: 3 });
  await api.patch("Queue", "root", rule("shop"));
  await hasStatus("Queue", "shop", { runningPods: 2, pendingPods: 1 });
  await first.stop("SIGTERM");
  await api.create(job("late"));
  await startController(cluster);
  await hasStatus("Queue", "shop", { runningPods: 2, pendingPods: 2 });
  await hasStatus("Queue", "labs", { runningPods: 2, pendingPods: 0 });
});

test("an idle leaf that is deleted just as a pod arrives is made again for it", async () => {
  await api.create([node("ash"), ...people({ idleSeconds: 1 }), job("early", { user: "ines" })]);
  const proxy = await startProxy(cluster);
  let send;
  const deletion = proxy.inject({ verb: "delete" }, { delay: new Promise((resolve) => (send = resolve)) });
  const controller = await startController(cluster, { args, proxy });
  await bound("early");
  const { uid } = (await api.get("Queue", "people.ines")).metadata;
  await api.delete("Pod", "early");
  await eventually(() => deletion.hits() === 1);
  await api.create(job("late", { user: "ines" }));
  await expect.poll(() => controller.metric("sennit_waiting_pods")).toBe(1);
  send();
  await bound("late");
  await hasStatus("Queue", "people.ines", { runningPods: 1 });
  expect((await api.get("Queue", "people.ines")).metadata.uid).not.toBe(uid);
});
