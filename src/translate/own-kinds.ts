import { AUTO_CREATED_LABEL } from "../api/keys.ts";
import type { NodeAttribute } from "../api/node-attribute.ts";
import type { NodePartition } from "../api/node-partition.ts";
import type { PlacementPolicy } from "../api/placement-policy.ts";
import type { Queue } from "../api/queue.ts";
import type { LabelSelector } from "../api/selector.ts";
import { DEFAULT_PARTITION, quote } from "../core/model/names.ts";
import { nearest } from "../core/model/nearest.ts";
import type { AttributeFacts, NodeSelection, PartitionFacts } from "../core/model/node.ts";
import type { PolicyFacts } from "../core/model/policy.ts";
import type { QueueFacts, QueueSpec, Share } from "../core/model/queue.ts";
import type { Resources } from "../core/model/resources.ts";
import { type Metadata, mapAll, NONE, namespaceOf, Problems, timeOf } from "./object.ts";
import { type Quantities, readResources } from "./quantity.ts";
import { readSelector } from "./selectors.ts";

const NATIVE_RESOURCES = ["cpu", "memory", "ephemeral-storage", "pods"];

export function partitionFacts({ metadata, spec }: NodePartition, problems: Problems): PartitionFacts {
  return {
    name: metadata.name,
    createdAt: timeOf(metadata.creationTimestamp) ?? 0,
    ...readSelection(spec, problems),
    exclusive: spec.exclusive,
    lending: spec.lending,
    tainted: spec.otherSchedulers ? spec.otherSchedulers === "Deny" : metadata.name !== DEFAULT_PARTITION,
    strategy: spec.strategy,
  };
}

export function attributeFacts({ metadata, spec }: NodeAttribute, problems: Problems): AttributeFacts {
  return {
    name: metadata.name,
    type: spec.type,
    values: mapAll(spec.values, (entry) => ({ value: entry.value ?? "true", ...readSelection(entry, problems) })),
    from: readSource(spec.from ?? {}),
  };
}

function readSource({ label, annotation, field }: NonNullable<NodeAttribute["spec"]["from"]>): AttributeFacts["from"] {
  if (label) return { source: "labels", key: label };
  if (annotation) return { source: "annotations", key: annotation };
  return field && { source: "fields", key: field };
}

function readSelection(
  spec: { nodeSelector?: LabelSelector; nodeNames?: string[] },
  problems: Problems,
): NodeSelection {
  return {
    nodeSelector: problems.attempt("nodeSelector", () => readSelector(spec.nodeSelector), undefined),
    nodeNames: spec.nodeNames ?? NONE,
  };
}

export function isAutoCreated({ labels }: Metadata): boolean {
  return labels?.[AUTO_CREATED_LABEL] === "true";
}

export function queueFacts({ metadata, spec }: Queue): QueueFacts {
  const problems = new Problems();
  return {
    path: metadata.name,
    createdAt: timeOf(metadata.creationTimestamp) ?? 0,
    autoCreated: isAutoCreated(metadata),
    spec: problems.attempt("spec", () => readQueueSpec(spec, problems), {}),
    problem: problems.first?.message,
  };
}

function readQueueSpec(spec: Queue["spec"], problems: Problems): QueueSpec {
  const { shares, autoCreate } = spec;
  const amounts = <Bound extends { resources?: Quantities }>(field: string, bound: Bound | undefined) =>
    bound && { ...bound, resources: bound.resources && readShareResources(field, bound.resources, problems) };
  return {
    ...spec,
    shares: shares?.map(
      ({ partition, guaranteed, maximum }): Share => ({
        partition,
        guaranteed: amounts("guaranteed.resources", guaranteed),
        maximum: amounts("maximum.resources", maximum),
      }),
    ),
    autoCreate: autoCreate && {
      ...autoCreate,
      template: autoCreate.template && readQueueSpec(autoCreate.template, problems),
    },
  };
}

/** No pod can ask for a misspelt resource, so a maximum on one would cap nothing. */
function readShareResources(field: string, quantities: Quantities, problems: Problems): Resources {
  for (const name of Object.keys(quantities)) {
    if (NATIVE_RESOURCES.includes(name) || name.includes("/") || name.startsWith("hugepages-")) continue;
    const guess = name.toLowerCase().startsWith("gpu") ? undefined : nearest(name, NATIVE_RESOURCES);
    const advice = guess ? `Did you mean ${guess}?` : "A device has a domain in its name, as nvidia.com/gpu does";
    problems.add(`${field}: ${quote(name)} is not a resource. ${advice}`);
  }
  return readResources(field, quantities, problems);
}

export function policyFacts({ metadata, spec }: PlacementPolicy): PolicyFacts {
  const problems = new Problems();
  return {
    namespace: namespaceOf(metadata),
    name: metadata.name,
    level: spec.level,
    sourceTags: spec.sourceTags,
    application: spec.application,
    podSelector: problems.attempt("podSelector", () => readSelector(spec.podSelector), undefined),
    namespaceSelector: problems.attempt("namespaceSelector", () => readSelector(spec.namespaceSelector), undefined),
    partition: spec.partition,
    constraints: spec.constraints ?? NONE,
    problem: problems.first?.message,
  };
}
