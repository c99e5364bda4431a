import { expect, test } from "vitest";
import { KINDS, type Kind, RESOURCES } from "../../src/api/keys.ts";
import { formatPath } from "../../src/core/model/field-path.ts";
import { checkObject } from "../../src/manifests/check.ts";
import { sennitObject } from "../rig/objects.ts";
import { sharedCluster } from "../rig/shared-cluster.ts";
import { invalid, valid } from "./cases.ts";

const { api, kubectl } = await sharedCluster();

function dryRun(object: { kind: string }) {
  const { plural, namespaced } = RESOURCES[object.kind as Kind];
  const path = `/apis/sennit.dev/v1alpha1/${namespaced ? "namespaces/default/" : ""}${plural}`;
  return api.request("POST", `${path}?dryRun=All&fieldValidation=Strict`, object);
}

test("the API server and the offline check accept the same objects, and fill in the same defaults", async () => {
  for (const [name, object] of Object.entries(valid)) {
    const offline = checkObject(object as { kind: Kind });
    expect.soft(offline.problems, name).toEqual([]);
    expect.soft(await dryRun(object).then(({ spec }) => spec, String), name).toEqual(offline.object?.spec);
  }
});

test("the API server and the offline check refuse the same objects, for the same reason", async () => {
  for (const [name, [object, says]] of Object.entries(invalid)) {
    const { problems } = checkObject(object as { kind: Kind });
    expect.soft(problems.map(({ path, message }) => `${formatPath(path)}: ${message}`).join(), name).toContain(says);
    expect.soft(await dryRun(object).then(() => "", String), name).toContain(says);
  }
});

test("kubectl get sennit shows each kind's status in columns", async () => {
  const ready = {
    type: "Ready",
    status: "False",
    reason: "Overlap",
    message: "lost",
    lastTransitionTime: "2026-01-01T00:00:00Z",
  };
  const resources = (cpu: string, memory: string) => ({ cpu, memory });
  const shown = [
    {
      object: sennitObject("NodePartition", "gpu", {}),
      status: { nodes: 2, capacity: resources("8", "32Gi"), used: resources("3", "1Gi"), borrowed: { cpu: "1" } },
      row: "gpu true 2 3 8 1Gi 32Gi False AGE 1 Spread Overlap lost",
    },
    {
      object: sennitObject("NodeAttribute", "java", { from: { label: "jdk" } }),
      status: { nodes: 3, values: [{ value: "17", nodes: 3 }], moreValues: 0 },
      row: "java String 3 False AGE jdk Overlap lost",
    },
    {
      object: {
        ...sennitObject("Queue", "eng", {}),
        metadata: { name: "eng", labels: { "sennit.dev/auto-created": "true" } },
      },
      status: {
        partitions: [{ name: "default", guaranteed: { cpu: "8" }, pending: {} }],
        runningPods: 3,
        pendingPods: 1,
        summary: { cpu: "3/8", memory: "1Gi/4Gi", extended: "gpu:1/2" },
      },
      row: "eng 3/8 1Gi/4Gi gpu:1/2 3 1 true Running False AGE Overlap lost",
    },
    {
      object: sennitObject("PlacementPolicy", "default/db", { sourceTags: ["db"], partition: "ssd" }),
      status: { violations: 1, violatingPods: ["default/db-0"] },
      row: 'db Application ["db"] ssd 1 False AGE Overlap lost',
    },
  ];
  for (const { object, status } of shown) {
    const { kind, metadata } = await api.create(object);
    const name = [metadata.namespace, metadata.name].filter(Boolean).join("/");
    const patch = { status: { ...status, observedGeneration: 1, conditions: [ready] } };
    expect((await api.patch(kind, name, patch, { subresource: "status" })).status).toEqual(patch.status);
  }
  for (const names of ["sennit", KINDS.map((kind) => RESOURCES[kind].shortName).join()]) {
    const { stdout } = await kubectl(["get", names, "-o", "wide", "--no-headers"]);
    const table = stdout.replace(/ +/g, " ").replace(/False \S+/g, "False AGE");
    for (const { row } of shown) expect(table).toContain(`/${row}\n`);
  }
});
