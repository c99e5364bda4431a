import type { V1LabelSelector, V1PodSpec, V1PodTemplateSpec } from "@kubernetes/client-node";
import { BINDING_KEYS, KEY_PREFIX } from "../api/keys.ts";
import type { FieldPath } from "../core/model/field-path.ts";
import { isLabelValue, selects } from "../core/model/labels.ts";
import { quote } from "../core/model/names.ts";
import { nearest } from "../core/model/nearest.ts";
import type { FieldProblem } from "../manifests/manifest.ts";
import { parseMilli } from "../translate/quantity.ts";
import { readSelector } from "../translate/selectors.ts";
import { type ApiObject, isStored } from "./objects.ts";
import type { VirtualCluster } from "./virtual-cluster.ts";
import { fieldAt, templatePathOf } from "./workloads.ts";

const ENFORCE_LABEL = "sennit.dev/enforce";
const CONTROLLER_ACCOUNT = "sennit";
const RECORD_KEYS: readonly string[] = Object.values(BINDING_KEYS);

/** What the API server, or the chart's admission policies, would refuse in a pod or a workload that has containers. */
export function templateRefusals(object: ApiObject, cluster: VirtualCluster): FieldProblem[] {
  // A workload may have been exported and edited, but a stored pod has what its binding added.
  if (object.kind === "Pod" && isStored(object)) return [];
  const at = templatePathOf(object)!;
  const template = fieldAt<V1PodTemplateSpec>(object, at)!;
  const inTemplate = [
    ...metadataProblems(template),
    ...containerProblems(template.spec!),
    ...policyProblems(object, template.spec!, cluster),
  ];
  return [
    ...workloadProblems(object, at, template),
    ...inTemplate.map(({ path, message }) => ({ path: [...at, ...path], message })),
  ];
}

/** What Sennit would never read: keys beside the template or on another scheduler's pod, and its own name misspelt. */
export function ignoredKeys(object: ApiObject, { setup }: VirtualCluster): FieldProblem[] {
  const at = templatePathOf(object)!;
  const { metadata, spec } = fieldAt<V1PodTemplateSpec>(object, at)!;
  const keysOf = (of: V1PodTemplateSpec["metadata"] | ApiObject["metadata"]): [string, string][] =>
    (["annotations", "labels"] as const).flatMap((map) =>
      Object.keys(of?.[map] ?? {}).flatMap((key): [string, string][] =>
        key.startsWith(KEY_PREFIX) ? [[map, key]] : [],
      ),
    );
  const own = keysOf(metadata);
  const misplaced = keysOf(object.metadata).filter(([, key]) => !own.some(([, other]) => other === key));
  const problems = misplaced.map((key) => ({
    path: ["metadata", ...key],
    message: `pods do not get a ${object.kind}'s own keys; move it to ${at.join(".")}.metadata`,
  }));
  const { schedulerName = "" } = spec!;
  if (setup.schedulerNames.includes(schedulerName)) return problems;
  const guess = schedulerName && nearest(schedulerName, setup.schedulerNames);
  const message = own[0]
    ? `must be ${setup.schedulerNames[0]}, or nothing will read ${own[0][1]}`
    : guess && `Sennit does not answer to this name; did you mean ${guess}?`;
  return message ? [...problems, { path: [...at, "spec", "schedulerName"], message }] : problems;
}

function workloadProblems(object: ApiObject, at: FieldPath, { metadata, spec }: V1PodTemplateSpec): FieldProblem[] {
  if (!/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(object.metadata.name))
    return [{ path: ["metadata", "name"], message: "must be up to 253 lower-case letters, digits, '-' and '.'" }];
  if (object.kind === "Pod") return [];
  if (object.kind.endsWith("Job")) {
    const isFinite = spec!.restartPolicy === "Never" || spec!.restartPolicy === "OnFailure";
    return isFinite ? [] : [{ path: [...at, "spec", "restartPolicy"], message: "must be Never or OnFailure in a Job" }];
  }
  const path = ["spec", "selector"];
  const selector = readSelector(fieldAt<V1LabelSelector>(object, path));
  if (!selector?.length) return [{ path, message: "is required" }];
  return selects(selector, metadata?.labels ?? {}) ? [] : [{ path, message: "does not match the template's labels" }];
}

function metadataProblems({ metadata }: V1PodTemplateSpec): FieldProblem[] {
  const badLabels = Object.entries(metadata?.labels ?? {})
    .filter(([, value]) => !isLabelValue(value))
    .map(([key, value]) => ({
      path: ["metadata", "labels", key],
      message: `${quote(value)} cannot be a label's value${key.startsWith(KEY_PREFIX) ? "; make it an annotation" : ""}`,
    }));
  const records = (["annotations", "labels"] as const).flatMap((map) =>
    RECORD_KEYS.filter((key) => metadata?.[map]?.[key] !== undefined).map((key) => ({
      path: ["metadata", map, key],
      message: "is written by Sennit when it binds a pod, and by nobody else",
    })),
  );
  return [...badLabels, ...records];
}

function containerProblems(spec: V1PodSpec): FieldProblem[] {
  return (["initContainers", "containers"] as const).flatMap((list) =>
    (spec[list] ?? []).flatMap((container, index) => {
      const at = ["spec", list, index];
      const { requests, limits } = container.resources ?? {};
      const missing = (["name", "image"] as const).filter((field) => !container[field]);
      const amounts = Object.entries(requests ?? {}).flatMap(([name, request]) => {
        const message = requestProblem(name, request, limits?.[name]);
        return message ? { path: [...at, "resources", "requests", name], message } : [];
      });
      return [...missing.map((field) => ({ path: [...at, field], message: "is required" })), ...amounts];
    }),
  );
}

function requestProblem(name: string, request: string, limit: string | undefined): string | undefined {
  try {
    const [asked, most] = [parseMilli(request), limit === undefined ? undefined : parseMilli(limit)];
    if (name.includes("/") && asked !== most) return "must have a limit of the same amount, as every device must";
    return most !== undefined && asked > most ? `is more than its limit of ${limit}` : undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

function policyProblems({ kind, metadata }: ApiObject, spec: V1PodSpec, cluster: VirtualCluster): FieldProblem[] {
  const { schedulerNames, taintKey, namespace: home } = cluster.setup;
  const usesSennit = schedulerNames.includes(spec.schedulerName ?? "");
  const problems: FieldProblem[] = [];
  if (usesSennit && spec.nodeName) {
    const message = "would skip the pod's queue; use a nodeSelector on kubernetes.io/hostname";
    problems.push({ path: ["spec", "nodeName"], message });
  }
  const isController = metadata.namespace === home && spec.serviceAccountName === CONTROLLER_ACCOUNT;
  if (kind === "DaemonSet" || isController) return problems;
  const toleration = spec.tolerations?.findIndex(({ key }) => key === taintKey) ?? -1;
  if (toleration >= 0) {
    const message = `only DaemonSets may tolerate ${taintKey}; a pod asks for a partition with sennit.dev/partition`;
    problems.push({ path: ["spec", "tolerations", toleration], message });
  }
  if (!usesSennit && cluster.get("Namespace", metadata.namespace!)?.metadata.labels?.[ENFORCE_LABEL] === "true") {
    const message = `must be ${schedulerNames.join(" or ")}, since the namespace is labelled ${ENFORCE_LABEL}=true`;
    problems.push({ path: ["spec", "schedulerName"], message });
  }
  return problems;
}
