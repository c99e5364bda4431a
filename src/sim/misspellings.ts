import type { FieldPath } from "../core/model/field-path.ts";
import { nearest } from "../core/model/nearest.ts";
import { type FieldProblem, isRecord } from "../manifests/manifest.ts";
import type { ApiObject } from "./objects.ts";
import { fieldAt } from "./workloads.ts";

// kubectl refuses any unknown field. Kubernetes keeps adding fields, so only a near miss of one that scheduling reads is
// refused here. Each list also holds the real fields that lie close to those.

const words = (text: string): string[] => text.split(" ");

const WORKLOAD = words(
  "replicas parallelism completions completionMode suspend template podManagementPolicy podReplacementPolicy volumeClaimTemplates",
);
const METADATA = words("labels annotations namespace");
const POD = words(
  "schedulerName schedulingGates schedulingGroup nodeName nodeSelector affinity tolerations topologySpreadConstraints priority priorityClassName preemptionPolicy runtimeClassName serviceAccount serviceAccountName containers initContainers volumes resources resourceClaims",
);
const AFFINITY = words("nodeAffinity podAffinity podAntiAffinity");
const TERMS = words("requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution");
const CONTAINER = words("resources ports");
const RESOURCES = words("requests limits claims");

/** The first misspelt or misplaced field of a pod or a workload whose template is at `at`. */
export function misspellingIn(object: ApiObject, at: FieldPath): FieldProblem | undefined {
  const spec = [...at, "spec"];
  const containers = ["containers", "initContainers"].flatMap((list) =>
    Object.keys(fieldAt<object>(object, [...spec, list]) ?? {}).map((index) => [...spec, list, Number(index)]),
  );
  const places: [FieldPath, string[]][] = [
    [at.slice(0, -1), at.length > 0 ? WORKLOAD : []],
    [[...at, "metadata"], METADATA],
    [spec, POD],
    [[...spec, "affinity"], AFFINITY],
    ...AFFINITY.map((field): [FieldPath, string[]] => [[...spec, "affinity", field], TERMS]),
    ...containers.flatMap((path): [FieldPath, string[]][] => [
      [path, CONTAINER],
      [[...path, "resources"], RESOURCES],
    ]),
  ];
  for (const [path, known] of places) {
    const fields = fieldAt(object, path);
    for (const field of isRecord(fields) ? Object.keys(fields) : []) {
      if (known.includes(field)) continue;
      if ((known === WORKLOAD || known === CONTAINER) && POD.includes(field))
        return { path: [...path, field], message: `unknown field here; it belongs in ${spec.join(".")}` };
      const guess = nearest(field, known);
      if (guess) return { path: [...path, field], message: `unknown field; did you mean ${guess}?` };
    }
  }
  return undefined;
}
