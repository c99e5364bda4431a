import {
  V1Container,
  V1DaemonSetSpec,
  V1DeploymentSpec,
  V1JobSpec,
  V1ObjectMeta,
  V1PodSpec,
  V1ReplicaSetSpec,
  V1StatefulSetSpec,
} from "@kubernetes/client-node";
import { describe, expect, test } from "vitest";
import { misspellingIn } from "../../src/sim/misspellings.ts";
import { validate } from "../../src/sim/validate.ts";
import type { Manifest } from "../rig/api.ts";
import { namespace, node, pod, sennitObject } from "../rig/objects.ts";
import { queue, share, sourceOf, workload, yamlOf } from "./scenes.ts";

const check = (...objects: (Manifest | Manifest[])[]) => validate(sourceOf(yamlOf(objects)), []);
const brief = (...objects: (Manifest | Manifest[])[]) =>
  check(...objects).map(({ severity, field }) => `${severity} ${field}`);
const key = (name: string) => `metadata.annotations["sennit.dev/${name}"]`;
const asking = (sennit: Record<string, string>) => pod("p", { sennit });
const policy = (...expressions: string[]) =>
  sennitObject("PlacementPolicy", "rules", { constraints: expressions.map((expression) => ({ expression })) });
const java = sennitObject("NodeAttribute", "java", { type: "Version", from: { label: "jdk" } });
const gpu = sennitObject("NodePartition", "gpu", { nodeNames: ["oak"] });

test("a finding has its file, line, object and field", () => {
  const text = yamlOf([queue("eng"), workload("Deployment", "web", { replicas: 0 }, { sennit: { queue: "enf" } })]);
  expect(validate(sourceOf(text), [])).toEqual([
    {
      severity: "error",
      file: "test.yaml",
      line: text.split("\n").findIndex((line) => line.includes("enf")) + 1,
      object: "Deployment/web",
      field: `spec.template.${key("queue")}`,
      message: 'unknown queue "enf"; did you mean eng?',
    },
  ]);
});

describe("what the controller would refuse", () => {
  test.each([
    ["a misspelt key", [asking({ queu: "a" })], key("queu")],
    ["bad syntax", [asking({ placement: "a &&" })], key("placement")],
    ["a bad preference", [asking({ prefer: "(" })], key("prefer")],
    ["an unknown attribute", [java, asking({ placement: "jav > 8" })], key("placement")],
    ["an unknown partition", [gpu, asking({ partition: "gpus" })], key("partition")],
    ["a partition that the queue may not use", [gpu, asking({ partition: "gpu" })], key("partition")],
    ["a parent queue", [queue("a"), queue("a.b"), asking({ queue: "a" })], key("queue")],
    ["an access list", [queue("a", { acl: { submit: { users: ["x"] } } }), asking({ queue: "a" })], key("queue")],
    ["a looser bound", [policy("count(a, node) <= 1"), asking({ placement: "count(a, node) <= 2" })], key("placement")],
    ["a field that it cannot honour", [pod("p", { spec: { resourceClaims: [{ name: "a" }] } })], "spec.resourceClaims"],
    ["a policy's bad syntax, once", [policy("antiAffinity(a, node)", "a &&"), pod("p")], "spec.constraints[1]"],
    ["a policy's unknown attribute", [java, policy("java > 8", "jav > 8")], "spec.constraints[1].expression"],
    ["a queue without its parent", [queue("a"), queue("b.c")], "metadata.name"],
    [
      "a queue's unknown partition",
      [gpu, queue("a", { accessiblePartitions: ["gpu", "ssd"] })],
      "spec.accessiblePartitions[1]",
    ],
    ["a bad mapping", [queue("root", { mappings: [{ rule: "u:a:%usr" }] })], "spec.mappings[0].rule"],
  ])("%s", (_, objects, field) => {
    expect(brief(objects)).toEqual([`error ${field}`]);
  });

  test("a reference that the files cannot settle is only a warning, and hides no error", () => {
    expect(brief(queue("eng.ml"))).toEqual(["warning metadata.name"]);
    expect(brief(asking({ queue: "eng", placement: "a &&" }))).toEqual([
      `warning ${key("queue")}`,
      `error ${key("placement")}`,
    ]);
    expect(validate({ ...sourceOf([asking({ queue: "eng" })]), state: [] }, [])).toMatchObject([{ severity: "error" }]);
  });
});

describe("what the API server and the admission policies would refuse", () => {
  const withResources = (resources: Manifest) =>
    pod("p", { spec: { containers: [{ name: "a", image: "a", resources }] } });
  const exported = (object: Manifest) => ({ ...object, metadata: { ...object.metadata, resourceVersion: "1" } });
  const requests = "spec.containers[0].resources.requests";

  test.each([
    [[workload("Deployment", "w", { selector: { matchLabels: { app: "x" } } })], "spec.selector"],
    [[workload("StatefulSet", "w", { selector: undefined })], "spec.selector"],
    [[workload("Job", "w", {}, { spec: { restartPolicy: "Always" } })], "spec.template.spec.restartPolicy"],
    [[pod("p", { labels: { "sennit.dev/tags": "a,b" } })], 'metadata.labels["sennit.dev/tags"]'],
    [[withResources({ requests: { cpu: 2 }, limits: { cpu: 1 } })], `${requests}.cpu`],
    [[withResources({ requests: { memory: "2GB" } })], `${requests}.memory`],
    [[withResources({ requests: { "nvidia.com/gpu": 1 } })], `${requests}["nvidia.com/gpu"]`],
    [[pod("Web")], "metadata.name"],
    [[pod("p", { spec: { containers: [{ name: "a" }] } })], "spec.containers[0].image"],
    [[pod("p", { spec: { nodeSelecter: {} } })], "spec.nodeSelecter"],
    [[withResources({ request: { cpu: 2 } })], "spec.containers[0].resources.request"],
    [[workload("Deployment", "w", { replica: 3 })], "spec.replica"],
    [[workload("Deployment", "w", { schedulerName: "sennit" })], "spec.schedulerName"],
    [
      [pod("p", { spec: { containers: [{ name: "a", image: "a", nodeSelector: {} }] } })],
      "spec.containers[0].nodeSelector",
    ],
    [[pod("sennit-system/p", { spec: { tolerations: [{ key: "sennit.dev/partition" }] } })], "spec.tolerations[0]"],
    [[exported(workload("Deployment", "w", { replica: 3 }))], "spec.replica"],
    [[exported(workload("Deployment", "w", {}, { spec: { nodeName: "ash" } }))], "spec.template.spec.nodeName"],
    [[asking({ "assigned-queue": "a" })], key("assigned-queue")],
    [[pod("p", { spec: { nodeName: "ash" } })], "spec.nodeName"],
    [[pod("p", { spec: { tolerations: [{ key: "sennit.dev/partition" }] } })], "spec.tolerations[0]"],
    [
      [namespace("default", { "sennit.dev/enforce": "true" }), pod("p", { spec: { schedulerName: "x" } })],
      "spec.schedulerName",
    ],
  ])("case %#", (objects, field) => {
    expect(brief(objects)).toEqual([`error ${field}`]);
  });

  test("no real field is taken for a misspelt one", () => {
    const fieldsOf = (type) => Object.fromEntries(type.getAttributeTypeMap().map(({ baseName }) => [baseName, null]));
    const workloads = [V1DeploymentSpec, V1StatefulSetSpec, V1DaemonSetSpec, V1ReplicaSetSpec, V1JobSpec].map(fieldsOf);
    const spec = { ...fieldsOf(V1PodSpec), containers: [fieldsOf(V1Container)] };
    const template = { metadata: fieldsOf(V1ObjectMeta), spec };
    const object = { ...workload("Job", "w", {}), spec: Object.assign({}, ...workloads, { template }) };
    expect(Object.keys(spec).length).toBeGreaterThan(30);
    expect(misspellingIn(object as never, ["spec", "template"])).toBeUndefined();
  });

  test("an exported pod may have what its binding gave it", () => {
    const bound = pod("p", { sennit: { "assigned-queue": "default" }, spec: { nodeName: "ash" } });
    expect(brief(node("ash"), exported(bound))).toEqual([]);
  });

  test("a DaemonSet may tolerate the partition taint", () => {
    const spec = { schedulerName: "default-scheduler", tolerations: [{ key: "sennit.dev/partition" }] };
    expect(brief(workload("DaemonSet", "d", {}, { spec }))).toEqual([]);
  });
});

describe("rules that can never be met", () => {
  const gang = { sennit: { gang: "g", "gang-size": "3" } };

  test("a gang on an OrderedReady StatefulSet", () => {
    expect(brief(workload("StatefulSet", "s", { replicas: 3 }, gang))).toEqual(["error spec.podManagementPolicy"]);
    expect(brief(workload("StatefulSet", "s", { replicas: 3, podManagementPolicy: "Parallel" }, gang))).toEqual([]);
  });

  test("a gang that is larger than its workloads", () => {
    const job = workload("Job", "j", { parallelism: 2, completions: 3 }, gang);
    expect(brief(job)).toEqual([`error spec.template.${key("gang-size")}`]);
    expect(brief(job, pod("chief", gang))).toEqual([]);
  });

  test.each([
    ["affinity(a, rack) && antiAffinity(a, rack)", true],
    ["affinity(a, node) && antiAffinity(a, rack)", true],
    ["affinity(a, rack) && antiAffinity(a, node)", false],
    ["count(a, node) >= 3 && count(a, node) <= 2", true],
    ["java >= 17 && java < 11", true],
    ["java > 11 && java < 11.1", false],
    ["java >= 11 && java <= 11", false],
    ["java == 8 && java != 8", true],
    ["java != 8 && java != 11", false],
    ['label("a") == x && label("a") == y', true],
    ['label("a") > 3 && label("a") < 9', false],
  ])("%s: %s", (placement, isNever) => {
    expect(brief(java, asking({ placement }))).toEqual(isNever ? [`error ${key("placement")}`] : []);
  });

  test("a policy that contradicts itself is reported once", () => {
    expect(brief(java, policy("java > 17", "java < 8"), pod("p"))).toEqual(["error spec.constraints"]);
  });

  test("a pod that is too large for every node, or for its queue", () => {
    expect(check(node("ash"), pod("p", { cpu: 5 }))).toMatchObject([
      { severity: "warning", message: expect.stringMatching(/even if empty: too small for 5 cpu$/) },
    ]);
    const small = queue("default", share({ maximum: { resources: { cpu: 1 } } }));
    expect(check(small, pod("p", { cpu: 2 }))).toMatchObject([
      { severity: "warning", message: expect.stringMatching(/maximum of 1 cpu/) },
    ]);
    const pods = [4, 5, 4, 5].map((cpu, index) => pod(`p${index}`, { cpu }));
    expect(check(node("ash"), pods).map(({ object }) => object)).toEqual(["Pod/p1", "Pod/p3"]);
  });
});

test("keys that nothing would read, and objects given twice, are warned of", () => {
  const deployment = workload("Deployment", "w", {});
  deployment.metadata.labels = { "sennit.dev/queue": "a" };
  expect(brief(deployment)).toEqual(['warning metadata.labels["sennit.dev/queue"]']);
  expect(brief(pod("p", { sennit: { tags: "a" }, spec: { schedulerName: undefined } }))).toEqual([
    "warning spec.schedulerName",
  ]);
  expect(brief(pod("p", { spec: { schedulerName: "Senit" } }))).toEqual(["warning spec.schedulerName"]);
  expect(brief(pod("p", { spec: { schedulerName: "volcano" } }))).toEqual([]);
  expect(check(queue("a"), queue("a"))).toMatchObject([
    { severity: "warning", message: "replaces the one at test.yaml:1" },
  ]);
});
