import { describe, expect, test } from "vitest";
import { describeExplanation } from "../../src/cli/explanation-text.ts";
import type { Explanation } from "../../src/core/explain/explanation.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { explainIn, NOW, play, queue, running, share } from "./scenes.ts";

const advice = ({ fixes }: Explanation) => fixes.map(({ steps }) => steps.map(({ text }) => text).join(" + "));
const tainted = { taints: [{ key: "team", value: "x", effect: "NoSchedule" }] };

describe("the route", () => {
  const mappings = [{ rule: "u:nobody:ops" }, { rule: "ns:default:gone" }, { rule: "ns:%namespace:teams.%namespace" }];
  const queues = [
    node("ash"),
    queue("root", { mappings }),
    queue("ops"),
    queue("teams", { autoCreate: { maxQueues: 1 } }),
  ];

  test("names the mapping that decided, and those that matched in vain", () => {
    expect(explainIn([queues, pod("p")], "p")).toMatchObject({
      outcome: { kind: "fits", node: "ash" },
      route: { queue: "teams.default", via: "mapping", mapping: { position: 3 }, skipped: ["ns:default:gone"] },
    });
  });

  test("tries no mapping for a pod that names its queue", () => {
    const { route } = explainIn([queues, pod("p", { sennit: { queue: "ops" } })], "p");
    expect(route).toEqual({ queue: "ops", via: "named", skipped: [] });
  });

  test("says how to make room for a leaf", () => {
    const leaf = queue("teams.other");
    leaf.metadata.labels = { "sennit.dev/auto-created": "true" };
    const explanation = explainIn([queues, leaf, pod("p")], "p");
    expect(explanation.outcome).toMatchObject({
      reason: "QueueLimit",
      message: expect.stringContaining("maxQueues of 1"),
    });
    expect(advice(explanation)).toEqual(["set spec.autoCreate.maxQueues of Queue teams to 2"]);
  });
});

test("lists each constraint with its level and source, the highest first", () => {
  const objects = [
    node("ash"),
    sennitObject("PlacementPolicy", "default/app", { constraints: [{ expression: "affinity(zk, node)", weight: 20 }] }),
    sennitObject("PlacementPolicy", "sennit-system/all", {
      level: "Cluster",
      constraints: [{ expression: "count(db, node) <= 5" }],
    }),
    running("hermit", "ash", { sennit: { placement: "antiAffinity(db, node)" } }),
    pod("p", { sennit: { tags: "db", placement: "count(db, node) <= 3" }, spec: { nodeSelector: { disk: "ssd" } } }),
  ];
  expect(explainIn(objects, "p").constraints).toEqual([
    { level: "Cluster", rule: "count(db, node) <= 5", source: "Cluster policy sennit-system/all" },
    { level: "Application", rule: "affinity(zk, node)", source: "Application policy default/app", weight: 20 },
    { level: "Pod", rule: "count(db, node) <= 3", source: "the pod's sennit.dev/placement" },
    { level: "Pod", rule: "node label disk=ssd", source: "the pod's spec.nodeSelector" },
    { level: "Pod", rule: "antiAffinity(db, node)", source: "the sennit.dev/placement of a placed pod" },
  ]);
});

describe("the nodes", () => {
  const objects = [
    ["ash", "birch"].map((name) => node(name)),
    node("cedar", { cpu: 2, spec: tainted }),
    node("oak", { cpu: 8 }),
    sennitObject("NodePartition", "gpu", { nodeNames: ["oak"] }),
    running("a", "ash", { cpu: 3 }),
    running("b", "birch", { cpu: "1500m" }),
    pod("p", { cpu: 3 }),
  ];

  test("are counted under the first rule that each fails, with the closest", () => {
    expect(explainIn(objects, "p").partitions[0].rejections).toEqual([
      { rule: "insufficient cpu (needs 3)", count: 2, nodes: ["birch", "ash"], closest: "has 2.5 free" },
      { rule: "untolerated taint team=x:NoSchedule", count: 1, nodes: ["cedar"] },
    ]);
  });

  test.each([
    ["p", "cedar", ["untolerated taint team=x:NoSchedule", "insufficient cpu (needs 3): it has 2 free"]],
    ["p", "oak", ["it is in partition gpu, and the pod may run only in default"]],
    ["a", "ash", []],
    ["a", "birch", ["insufficient cpu (needs 3): it has 2.5 free"]],
  ])("give pod %s the whole verdict of %s", (name, asked, objections) => {
    expect(explainIn(objects, name, { node: asked }).node).toEqual({ name: asked, objections });
  });

  test("must exist to be asked", () => {
    expect(() => explainIn(objects, "p", { node: "elm" })).toThrow('There is no node "elm".');
  });

  test("lead to the mildest fixes first", () => {
    expect(advice(explainIn(objects, "p"))).toEqual([
      "lower the cpu request from 3 to 2500m",
      expect.stringMatching(/^wait for default\/[ab] to finish$/),
      "add a node like ash to partition default",
    ]);
  });

  test("keep the room that is held for a nominated pod", () => {
    const nominated = { ...pod("first", { cpu: 3 }), status: { nominatedNodeName: "ash" } };
    const both = [node("ash"), nominated, pod("p", { cpu: 3 })];
    expect(explainIn(both, "first").outcome).toEqual({ kind: "held", node: "ash" });
    expect(explainIn(both, "p").partitions[0].rejections[0].rule).toBe("room is held for another pod");
  });
});

describe("the smallest change", () => {
  test("raises a percentage no further than it must", () => {
    const objects = [node("ash", { cpu: 100 }), queue("eng", share({ maximum: { percent: 10 } }))];
    expect(advice(explainIn([objects, pod("p", { cpu: "36500m", sennit: { queue: "eng" } })], "p"))).toContain(
      "set spec.shares[0].maximum.percent of Queue eng to 37",
    );
  });

  test("raises a policy's bound by one", () => {
    const constraints = [{ type: "Cardinality", scope: "node", targetTags: ["db"], max: 2 }];
    const db = { sennit: { tags: "db" } };
    const objects = [
      node("ash"),
      sennitObject("PlacementPolicy", "db", { constraints }),
      times(2, (i) => running(`r${i}`, "ash", db)),
    ];
    expect(advice(explainIn([...objects, pod("p", db)], "p"))[0]).toBe(
      "change count(db, node) <= 2 to count(db, node) <= 3 in Application policy default/db",
    );
  });

  test("is sized for a whole gang", () => {
    const members = times(5, (i) => pod(`g${i}`, { cpu: 3, sennit: { gang: "g", "gang-size": "5" } }));
    const explanation = explainIn([node("ash"), node("birch"), node("cedar"), members], "g0");
    expect(explanation.gang).toMatchObject({ size: 5, waiting: 5, stuckMember: "g3" });
    expect(advice(explanation)).toEqual([
      "lower the cpu request from 3 to 2, in each member of the gang",
      "set sennit.dev/gang-size to 3, in each member of the gang",
      "add 2 nodes like ash to partition default",
    ]);
  });

  function agent(nodeName: string, options: Parameters<typeof running>[2]) {
    const agentPod = running(`agent-${nodeName}`, nodeName, {
      ...options,
      spec: { schedulerName: "x", ...options?.spec },
    });
    agentPod.metadata.ownerReferences[0].kind = "DaemonSet";
    return agentPod;
  }

  test("counts on a DaemonSet's pod neither to finish nor to stay off a new node", () => {
    const spec = { containers: [{ name: "a", image: "a", ports: [{ containerPort: 80, hostPort: 80 }] }] };
    expect(advice(explainIn([node("ash"), agent("ash", { spec }), pod("p", { spec })], "p"))).toEqual([
      "give up host port 80",
    ]);
    const members = times(4, (i) => pod(`g${i}`, { cpu: 2, sennit: { gang: "g", "gang-size": "4" } }));
    expect(advice(explainIn([node("ash"), agent("ash", { cpu: 1 }), members], "g0"))).toContain(
      "add 3 nodes like ash to partition default",
    );
  });

  test("adds a node to a partition that lists its nodes by name", () => {
    const onSsd = { cpu: 3, sennit: { partition: "ssd" } };
    const objects = [
      node("ash"),
      sennitObject("NodePartition", "ssd", { nodeNames: ["ash"] }),
      queue("default", { accessiblePartitions: ["ssd"] }),
      running("r", "ash", onSsd),
    ];
    expect(advice(explainIn([objects, pod("p", onSsd)], "p"))).toContain("add a node like ash to partition ssd");
  });

  test("has two steps where one obstacle hides another", () => {
    expect(advice(explainIn([node("ash", { spec: tainted }), pod("p", { cpu: 6 })], "p"))).toEqual([
      "tolerate the taint team=x:NoSchedule + lower the cpu request from 6 to 4",
    ]);
  });

  test("never starts an access list, which would shut others out", () => {
    const objects = [node("ash"), queue("eng", { acl: { submit: { users: ["alice"] } } }), queue("eng.ml")];
    expect(advice(explainIn([objects, pod("p", { sennit: { queue: "eng.ml" } })], "p"))).toEqual([
      "remove sennit.dev/queue",
      "add default/default to spec.acl.submit.serviceAccounts of Queue eng",
    ]);
  });

  test("is not made up where there is none", () => {
    const explanation = explainIn([node("ash"), pod("p", { resources: { "nvidia.com/gpu": 1 } })], "p");
    expect(explanation.fixes).toEqual([]);
    expect(describeExplanation(explanation)).toContain("No small change was found that makes it fit.");
  });
});

describe("the share", () => {
  const inQueue = (name: string, more = {}) => ({ cpu: 2, sennit: { queue: name }, ...more });
  const full = [
    node("ash", { cpu: 8 }),
    queue("eng", share({ guaranteed: { percent: 25 } })),
    queue("ops", share({ guaranteed: { percent: 75 } })),
    times(4, (i) => running(`hog-${i}`, "ash", inQueue("eng", { owner: "hog" }))),
  ].flat();

  test("shows who holds it, and whom preemption would take", () => {
    const { share: standing, preemption } = explainIn([full, pod("p", inQueue("ops"))], "p");
    expect(standing).toMatchObject({
      resource: "cpu",
      queues: [
        { queue: "ops", used: 0, guaranteed: 6000 },
        { queue: "eng", used: 8000, guaranteed: 2000 },
      ],
      holders: [{ application: "default/hog", queue: "eng", pods: 4, used: 8000 }],
    });
    expect(preemption).toEqual({ kind: "planned", inMs: 15_000, victims: [expect.stringMatching(/^default\/hog-/)] });
  });

  test("says why preemption will not help", () => {
    const why = (...more) => (explainIn([full, ...more], "p").preemption as { why: string }).why;
    const spec = { selector: {}, maxUnavailable: 0 };
    const budget = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "all" }, spec };
    expect(why(pod("p", inQueue("eng")))).toContain("above its guarantee of 2 cpu");
    expect(why(pod("p", inQueue("ops", { spec: { preemptionPolicy: "Never" } })))).toContain("Never");
    expect(why(pod("p", inQueue("ops")), budget)).toContain("PodDisruptionBudget");
  });

  test("has a line in which priority beats age", () => {
    const waiting = [
      pod("old", inQueue("eng")),
      pod("p", inQueue("eng")),
      pod("urgent", inQueue("eng", { spec: { priority: 1 } })),
    ];
    const positions = ["urgent", "old", "p"].map((name) => explainIn([full, waiting], name).line);
    expect(positions).toEqual([1, 2, 3].map((position) => ({ position, waiting: 3, ordering: "Fifo" })));
  });
});

test("an engine that has decided decides nothing new for having explained", () => {
  const objects = [node("ash"), queue("eng", share({ maximum: { percent: 50 } }))];
  const { cluster } = play([objects, times(3, (i) => pod(`p${i}`, { cpu: 2, sennit: { queue: "eng" } }))]).scenario;
  expect(cluster.engine.explain("default/p2", NOW)!.fixes).not.toEqual([]);
  expect(cluster.engine.explain("default/p0", NOW, { node: "ash" })!.outcome.kind).toBe("placed");
  expect(cluster.engine.step(cluster.now, { work: Infinity, binds: Infinity }).decisions).toEqual([]);
});

test("a pod whose bind the API server refuses is not said to be merely awaiting its turn", () => {
  const wait = { reason: "SchedulerError", message: "the bind was refused: a webhook denied it" };
  const refused = { ...pod("p"), status: { conditions: [{ type: "PodScheduled", status: "False", ...wait }] } };
  expect(explainIn([node("ash"), refused], "p")).toMatchObject({ outcome: { kind: "waits", ...wait }, fixes: [] });
});

test("a field whose key has dots is named so that it reads as one key", () => {
  const picky = pod("p", { spec: { nodeSelector: { "example.com/disk": "ssd" } } });
  expect(advice(explainIn([node("ash"), picky], "p"))).toEqual(['remove spec.nodeSelector["example.com/disk"]']);
});
