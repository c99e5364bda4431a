import { expect, test } from "vitest";
import { describeProblem } from "../../src/manifests/manifest.ts";
import { parseManifests } from "../../src/manifests/parse.ts";

const API_VERSIONS = {
  StatefulSet: "apps/v1",
  StorageClass: "storage.k8s.io/v1",
  PodGroup: "scheduling.x-k8s.io/v1alpha1",
};

const parse = (kind: string, fields: string) =>
  parseManifests(`apiVersion: ${API_VERSIONS[kind] ?? "v1"}\nkind: ${kind}\nmetadata: {name: a}\n${fields}`, "f");

test.each([
  ["Pod", "spec: {schedulingGates: {name: g}}", "spec.schedulingGates: must be a list"],
  ["Pod", "spec: {containers: [{resources: [{requests: {cpu: 1}}]}]}", "spec.containers[0].resources: must be a map"],
  ["Pod", "spec: {nodeSelector: [ssd]}", "spec.nodeSelector: must be a map"],
  ["Pod", "spec: {tolerations: [null]}", "spec.tolerations[0]: must be a map"],
  ["Pod", "spec: {tolerations: [{operator: exists}]}", "operator: must be one of Equal, Exists, Gt, Lt"],
  ["Pod", "spec: {preemptionPolicy: never}", "must be one of PreemptLowerPriority, Never"],
  ["Pod", "spec: {initContainers: [{restartPolicy: always}]}", "must be one of Always, OnFailure, Never"],
  ["Pod", 'spec: {containers: [{ports: [{hostPort: "80"}]}]}', "must be a number, without quotes or a unit"],
  ["Pod", "spec: {volumes: [{persistentVolumeClaim: {name: c}}]}", "persistentVolumeClaim.claimName: is required"],
  ["Node", "spec: {taints: [{effect: NoSchedule}]}", "spec.taints[0].key: is required"],
  ["Node", "spec: {taints: [{key: gpu}]}", "spec.taints[0].effect: is required"],
  ["Node", "status: {conditions: [{type: Ready, status: False}]}", 'must be text: write "False", in quotes'],
  ["Node", "status: {allocatable: {cpu: }}", "status.allocatable.cpu: must be a quantity such as 2, 500m or 16Gi"],
  ["StatefulSet", 'spec: {ordinals: {start: "1"}}', "must be a number, without quotes or a unit"],
  ["StatefulSet", "spec: {podManagementPolicy: parallel}", "must be one of OrderedReady, Parallel"],
  ["StorageClass", "volumeBindingMode: waitForFirstConsumer", "must be one of Immediate, WaitForFirstConsumer"],
  ["PersistentVolumeClaim", "spec: {accessModes: ReadWriteOnce}", "spec.accessModes: must be a list"],
  ["PodGroup", 'spec: {minMember: "3"}', "must be a number, without quotes or a unit"],
])("a %s with %s is refused, as the API server would refuse it", (kind, fields, ending) => {
  const { manifests, problems } = parse(kind, fields);
  expect(manifests).toEqual([]);
  expect(problems.map((problem) => describeProblem(problem).slice(-ending.length))).toEqual([ending]);
});

test("a field without a value is unset, and a label without one is empty", () => {
  const fields = "spec: {workloadRef: , nodeSelector: {worker: }, tolerations: [{key: a, value: , operator: ''}]}";
  expect(parse("Pod", fields).manifests[0]!.object.spec).toStrictEqual({
    nodeSelector: { worker: "" },
    tolerations: [{ key: "a", operator: "" }],
  });
});
