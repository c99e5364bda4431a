import { describe, expect, test } from "vitest";
import { caveatsOf } from "../../src/sim/caveats.ts";
import { Scenario } from "../../src/sim/scenario.ts";
import { simulate } from "../../src/sim/simulate.ts";
import type { Manifest } from "../rig/api.ts";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { play, queue, running, share, sourceOf, workload } from "./scenes.ts";

const object = (apiVersion: string, kind: string, name: string, fields: Manifest) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...fields,
});
const alone = { sennit: { tags: "db", placement: "antiAffinity(db, node)" } };

describe("workloads", () => {
  test.each([
    ["Deployment", {}, ["w-0"]],
    ["Deployment", { replicas: 0 }, []],
    ["ReplicaSet", { replicas: 2 }, ["w-0", "w-1"]],
    ["StatefulSet", { replicas: 2, ordinals: { start: 5 } }, ["w-5", "w-6"]],
    ["Job", { completions: 9 }, ["w-0"]],
    ["Job", { parallelism: 3, completions: 2 }, ["w-0", "w-1"]],
    ["Job", { parallelism: 3, suspend: true }, []],
    ["DaemonSet", {}, []],
  ])("a %s with %j makes %j", (kind, spec, names) => {
    expect(play([node("ash"), workload(kind, "w", spec)]).nodes).toEqual(
      Object.fromEntries(names.map((name) => [name, "ash"])),
    );
  });

  test("a Deployment is one application, whose pods may borrow", () => {
    const lender = sennitObject("NodePartition", "spare", { nodeNames: ["ash"], exclusive: false });
    const objects = [node("ash"), lender, queue("one", { limits: { maxRunningApplications: 1 } })];
    const { pods } = play([objects, workload("Deployment", "w", { replicas: 2 }, { sennit: { queue: "one" } })]);
    expect(pods.map(({ partition, node: name }) => `${partition} ${name}`)).toEqual(["spare ash", "spare ash"]);
  });

  test("an OrderedReady StatefulSet stops at the first pod that waits", () => {
    const { of } = play([node("ash"), workload("StatefulSet", "db", { replicas: 4 }, alone)]);
    expect(of("db-0").node).toBe("ash");
    expect(of("db-1").message).toContain("antiAffinity(db, node)");
    expect(of("db-3")).toMatchObject({
      node: null,
      reason: "Unschedulable",
      message: "its StatefulSet creates it only once db-1 runs",
    });
  });

  test("so its gang starts only if it is Parallel", () => {
    const gang = { sennit: { gang: "g", "gang-size": "2" } };
    const reasons = (spec: Manifest) =>
      play([node("ash"), workload("StatefulSet", "db", { replicas: 2, ...spec }, gang)]).pods.map(
        ({ reason }) => reason,
      );
    expect(reasons({})).toEqual(["WaitingForGang", "WaitingForGang"]);
    expect(reasons({ podManagementPolicy: "Parallel" })).toEqual([null, null]);
  });

  test("workloads of one name keep their pods apart", () => {
    const objects = [node("ash"), ["Deployment", "Job", "StatefulSet"].map((kind) => workload(kind, "w", {}))];
    expect(Object.keys(play(objects).nodes)).toEqual(["w-deployment-0", "w-job-0", "w-0"]);
  });

  test("pods that exist count towards the replicas, as in the output of kubectl get all", () => {
    const present = running("web-abc-x", "ash", { owner: "web-abc", labels: { "pod-template-hash": "abc" } });
    present.metadata.resourceVersion = "1";
    const replicaSet = workload("ReplicaSet", "web-abc", { replicas: 3 });
    replicaSet.metadata.ownerReferences = [{ kind: "Deployment", name: "web", uid: "u", controller: true }];
    const { nodes } = play([node("ash"), workload("Deployment", "web", { replicas: 3 }), replicaSet, present]);
    expect(Object.keys(nodes)).toEqual(["web-0", "web-1"]);
  });

  test.each([
    [{ replicas: 2e9 }, "spec.replicas", "past its limit of 150000 pods"],
    [{ replicas: -1 }, "spec.replicas", "whole number"],
    [{ template: {} }, "spec.template.spec.containers", "one container or more"],
    [{ volumeClaimTemplates: [{}] }, "spec", "right shape"],
  ])("one with %j costs only itself", (spec, field, message) => {
    const { nodes, scenario } = play([node("ash"), workload("StatefulSet", "bad", spec), pod("good")]);
    expect(nodes).toEqual({ good: "ash" });
    expect(scenario.problems).toMatchObject([
      { object: "StatefulSet/bad", field, message: expect.stringContaining(message) },
    ]);
  });
});

test.each([
  ["v1", "Node.", "did you mean Node?"],
  ["v1", " Ｐｏｄ", "did you mean Pod?"],
  ["apps/v1", "Deploymnt", "did you mean Deployment?"],
  ["extensions/v1beta1", "Deployment", "must be apps/v1"],
  ["example.com/v1", "Gadget!", "letters and digits"],
  ["v1", "Secret", undefined],
  ["v1", "Service", undefined],
  ["v1", "PodTemplate", undefined],
  ["batch.volcano.sh/v1alpha1", "Job", undefined],
])("%s %s is a slip, or else unrelated", (apiVersion, kind, message) => {
  const { problems } = play([object(apiVersion, kind, "x", {})]).scenario;
  expect(problems).toMatchObject(message ? [{ message: expect.stringContaining(message) }] : []);
});

test.each([
  [
    "sparkoperator.k8s.io/v1beta2",
    "SparkApplication",
    { driver: { schedulerName: "sennit" } },
    "spec.driver.schedulerName",
  ],
  ["v1", "ReplicationController", workload("Deployment", "x", {}).spec, "spec.template.spec.schedulerName"],
  ["ray.io/v1", "RayCluster", { schedulerName: "volcano" }, undefined],
])("a %s %s is warned of if it asks for Sennit", (apiVersion, kind, spec, field) => {
  const { warnings } = play([object(apiVersion, kind, "x", { spec })]).scenario;
  expect(warnings).toMatchObject(field ? [{ field, message: expect.stringContaining("neither simulated") }] : []);
});

describe("what Kubernetes would add", () => {
  test("a pod that has a node takes its room, whoever put it there", () => {
    const foreign = running("foreign", "ash", { cpu: 3, spec: { schedulerName: "default-scheduler" } });
    expect(play([pod("p", { cpu: 2 }), foreign, node("ash")]).pods).toMatchObject([
      { name: "p", reason: "Unschedulable" },
    ]);
  });

  test("a PriorityClass gives its priority, wherever it stands in the files", () => {
    const high = object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 10 });
    const pods = [pod("plain", { cpu: 3 }), pod("urgent", { cpu: 3, spec: { priorityClassName: "high" } })];
    expect(play([node("ash"), pods, high]).nodes).toEqual({ plain: null, urgent: "ash" });
  });

  test("a LimitRange gives requests, and a RuntimeClass overhead", () => {
    const range = object("v1", "LimitRange", "r", { spec: { limits: [{ type: "Container", default: { cpu: 3 } }] } });
    const kata = object("node.k8s.io/v1", "RuntimeClass", "kata", { overhead: { podFixed: { cpu: 2 } } });
    const { of } = play([node("ash"), range, kata, pod("p", { cpu: 0, spec: { runtimeClassName: "kata" } })]);
    expect(of("p").message).toContain("insufficient cpu (needs 5)");
  });

  test("a node written by hand has a hostname and room for pods", () => {
    const bare = object("v1", "Node", "ash", { status: { capacity: { cpu: 1 } } });
    expect(play([bare, pod("p", { spec: { nodeSelector: { "kubernetes.io/hostname": "ash" } } })]).nodes).toEqual({
      p: "ash",
    });
  });

  test("Sennit's own labels reach the nodes", () => {
    const objects = [
      node("ash"),
      node("oak"),
      sennitObject("NodeAttribute", "os", { values: [{ value: "a", nodeNames: ["oak"] }] }),
    ];
    expect(play([objects, pod("p", { spec: { nodeSelector: { "attribute.sennit.dev/os": "a" } } })]).nodes).toEqual({
      p: "oak",
    });
  });

  test("a pod on a node that does not exist is mentioned", () => {
    const { scenario } = play([node("ash"), running("p", "ahs")]);
    expect(caveatsOf(scenario)).toEqual([expect.stringContaining("counts nowhere: default/p on ahs")]);
  });

  test("a gated pod is listed, and another scheduler's is only mentioned", () => {
    const pods = [
      pod("gated", { spec: { schedulingGates: [{ name: "a" }] } }),
      pod("other", { spec: { schedulerName: "x" } }),
    ];
    const result = play([node("ash"), pods]);
    expect(result.pods).toMatchObject([{ name: "gated", node: null, reason: "SchedulingGated" }]);
    expect(caveatsOf(result.scenario)).toEqual([expect.stringContaining("leaves out default/other")]);
  });
});

describe("claim templates", () => {
  const claim = {
    metadata: { name: "data" },
    spec: { storageClassName: "c", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const set = workload("StatefulSet", "db", { replicas: 2, volumeClaimTemplates: [claim] });
  const storageClass = (provisioner: string, volumeBindingMode: string) =>
    object("storage.k8s.io/v1", "StorageClass", "c", { provisioner, volumeBindingMode });
  const onOak = { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: ["oak"] }] };
  const disk = object("v1", "PersistentVolume", "disk", {
    spec: { ...claim.spec, capacity: { storage: "2Gi" }, nodeAffinity: { required: { nodeSelectorTerms: [onOak] } } },
  });

  test.each(["WaitForFirstConsumer", "Immediate"])("take a local disk each (%s)", (mode) => {
    const { nodes, of } = play([
      set,
      node("ash"),
      node("oak"),
      disk,
      storageClass("kubernetes.io/no-provisioner", mode),
    ]);
    expect(nodes).toEqual({ "db-0": "oak", "db-1": null });
    expect(of("db-1").message).toContain("volume claim data-db-1");
  });

  test.each(["WaitForFirstConsumer", "Immediate"])("are provisioned (%s)", (mode) => {
    expect(play([set, node("ash"), storageClass("disk.example.com", mode)]).nodes).toEqual({
      "db-0": "ash",
      "db-1": "ash",
    });
  });

  test("of an unknown class are assumed to be, but only where the files may be a part", () => {
    const { nodes, scenario } = play([set, node("ash")]);
    expect(nodes).toEqual({ "db-0": "ash", "db-1": "ash" });
    expect(caveatsOf(scenario)).toEqual([expect.stringContaining("no StorageClass c")]);
    expect(simulate(new Scenario({ ...sourceOf([set, node("ash")]), state: [] })).pods[0].message).toContain(
      "is not bound yet",
    );
  });

  test("an ephemeral volume's claim belongs to its pod", () => {
    const volumes = [{ name: "scratch", ephemeral: { volumeClaimTemplate: { spec: claim.spec } } }];
    expect(play([node("ash"), pod("p", { spec: { volumes } })]).nodes).toEqual({ p: "ash" });
  });
});

describe("a change to a running cluster", () => {
  const inQueue = (name: string) => ({ cpu: 1, sennit: { queue: name }, labels: { queue: name } });
  const before = [
    node("ash"),
    queue("eng", share({ guaranteed: { percent: 100 } })),
    queue("ops", share({ guaranteed: { percent: 0 } })),
    times(4, (i) => running(`eng-${i}`, "ash", inQueue("eng"))),
    times(3, (i) => pod(`ops-${i}`, inQueue("ops"))),
  ];
  const halves = ["eng", "ops"].map((name) =>
    queue(name, { ...share({ guaranteed: { percent: 50 } }), preemption: { delaySeconds: 3600 } }),
  );

  function preview(...change: Manifest[]) {
    const state = [...new Scenario(sourceOf(before)).cluster.objects.values()];
    const scenario = new Scenario({ ...sourceOf(change), state });
    const { pods, evictions } = simulate(scenario);
    return { started: pods.filter((each) => each.node).map(({ name }) => name), evictions, scenario };
  }

  test("that changes nothing starts and evicts nothing", () => {
    expect(preview()).toMatchObject({ started: [], evictions: [] });
  });

  test("shows what would start and what would be evicted, however long the delay", () => {
    const { started, evictions } = preview(...halves);
    expect(started).toEqual(["ops-0", "ops-1"]);
    expect(evictions).toMatchObject(
      started.map((name) => ({ queue: "eng", node: "ash", cause: "OverGuarantee", claimant: `default/${name}` })),
    );
  });

  test("is cut short once the manifests' own pods have nodes, if only they are asked about", () => {
    const state = [...new Scenario(sourceOf(before)).cluster.objects.values()];
    const scenario = new Scenario({ ...sourceOf([halves, pod("tiny", { cpu: 0 })]), state });
    expect(simulate(scenario, { manifestsOnly: true })).toMatchObject({
      pods: [{ name: "tiny", node: "ash" }],
      evictions: [],
    });
  });

  test("spends a disruption budget once", () => {
    const spec = { selector: { matchLabels: { queue: "eng" } }, minAvailable: "75%" };
    const { started, evictions } = preview(...halves, object("policy/v1", "PodDisruptionBudget", "eng", { spec }));
    expect([started.length, evictions.length]).toEqual([1, 1]);
  });

  test.each([
    ["that replaces a stored one", undefined],
    ["with the empty status that kubectl writes", { disruptionsAllowed: 0, expectedPods: 0 }],
  ])("works out the status of a budget %s", (_, status) => {
    const budget = (fields: Manifest) => object("policy/v1", "PodDisruptionBudget", "eng", fields);
    const selector = { matchLabels: { queue: "eng" } };
    const stored = {
      ...budget({ spec: { selector, maxUnavailable: 0 }, status: { observedGeneration: 3, disruptionsAllowed: 0 } }),
      metadata: { name: "eng", namespace: "default", resourceVersion: "9", generation: 3 },
    };
    const state = [...new Scenario(sourceOf([...before, stored])).cluster.objects.values()];
    const change = sourceOf([halves, budget({ spec: { selector, maxUnavailable: 1 }, status })]);
    expect(simulate(new Scenario({ ...change, state })).evictions).toHaveLength(1);
  });

  test("to a node's labels keeps the rest of the node", () => {
    const { scenario } = preview({ apiVersion: "v1", kind: "Node", metadata: { name: "ash", labels: { a: "b" } } });
    expect(scenario.cluster.get("Node", "ash")).toMatchObject({
      metadata: { labels: { a: "b", "kubernetes.io/os": "linux" } },
      status: { allocatable: { cpu: "4" } },
    });
  });

  test("to a policy names the pods that would break it", () => {
    const { scenario, evictions } = preview(
      sennitObject("PlacementPolicy", "p", { constraints: [{ expression: 'label("a") == b' }] }),
    );
    expect(evictions).toEqual([]);
    expect(caveatsOf(scenario)).toMatchObject([
      { object: "PlacementPolicy/p", message: expect.stringContaining("default/eng-0") },
    ]);
  });
});
