import { z } from "zod";
import { LIMITS } from "../core/model/limits.ts";
import { type Column, commonStatus, count, header, text } from "./fields.ts";
import { withRules } from "./rules.ts";
import { labelSelector } from "./selector.ts";

const constraint = withRules(
  z.object({
    expression: text(LIMITS.expressionLength)
      .optional()
      .describe("A placement expression, such as `java >= 11 && !legacy`."),
    type: z
      .enum(["Affinity", "AntiAffinity", "Cardinality"])
      .optional()
      .describe("At least one other pod with each tag in the scope, no other, or a total between `min` and `max`."),
    scope: text(319)
      .optional()
      .describe(
        "Where pods are counted: `node`, `rack`, `zone`, `region`, a NodeAttribute's name or a node label's key.",
      ),
    targetTags: z
      .array(text(1024))
      .min(1)
      .max(32)
      .optional()
      .describe(
        "The tags to count, each bounded separately. A bare tag counts the pod's namespace; the prefixes are " +
          "`self/`, `revision/`, `not-self/`, `all/`, `ns/<namespace>/`, `app-id/<application>/` and `app-tag/<tag>/`.",
      ),
    min: count.optional().describe("The lowest total once the pod is placed, itself included if it has the tag."),
    max: count.optional().describe("The highest total once the pod is placed, itself included if it has the tag."),
    weight: z.number().min(1).max(100).optional().describe("Makes the entry a preference of this strength."),
  }),
  [
    {
      message: "give either expression, or all of type, scope and targetTags",
      cel: "has(self.expression) ? !(has(self.type) || has(self.scope) || has(self.targetTags)) : has(self.type) && has(self.scope) && has(self.targetTags)",
      holds: ({ expression, type, scope, targetTags }) =>
        [type, scope, targetTags].every((field) => (field === undefined) === (expression !== undefined)),
    },
    {
      message: "Cardinality needs min or max, and no other entry takes them",
      cel: "(has(self.type) && self.type == 'Cardinality') == (has(self.min) || has(self.max))",
      holds: ({ type, min, max }) => (type === "Cardinality") === (min !== undefined || max !== undefined),
    },
    {
      message: "min may not be above max",
      cel: "!has(self.min) || !has(self.max) || self.min <= self.max",
      holds: ({ min = 0, max = Infinity }) => min <= max,
      field: "min",
    },
  ],
);

const spec = withRules(
  z.object({
    level: z
      .enum(["Application", "Cluster"])
      .default("Application")
      .describe(
        "An `Application` policy covers its own namespace. A `Cluster` policy covers every namespace, and counts " +
          "only when it is in the controller's. A lower level may only tighten a higher one.",
      ),
    sourceTags: z
      .array(text(253).regex(/^[A-Za-z0-9_.-]+$/, 'must be one tag, of letters, digits, "-", "_" and "."'))
      .min(1)
      .max(32)
      .optional()
      .describe("The policy applies to pods with any of these tags. Unset, to every pod."),
    application: text(253).optional().describe("Narrows the policy to one application."),
    podSelector: labelSelector.optional().describe("Narrows the policy to pods with these labels."),
    namespaceSelector: labelSelector.optional().describe("Narrows a `Cluster` policy to namespaces with these labels."),
    partition: text(1024).optional().describe("The partition that the pods run in."),
    constraints: z
      .array(constraint)
      .max(64)
      .optional()
      .describe("All must hold, except that one with a weight is a preference."),
  }),
  [
    {
      message: "a policy needs a partition or constraints",
      cel: "has(self.partition) || has(self.constraints)",
      holds: (self) => Boolean(self.partition ?? self.constraints),
    },
    {
      message: "namespaceSelector needs level: Cluster",
      cel: "!has(self.namespaceSelector) || self.level == 'Cluster'",
      holds: ({ namespaceSelector, level }) => !namespaceSelector || level === "Cluster",
      field: "namespaceSelector",
    },
  ],
);

const status = z.object({
  ...commonStatus,
  violations: count.optional().describe("How many placed pods break the policy. A change of policy evicts nothing."),
  violatingPods: z.array(z.string()).max(20).optional().describe("The first 20 of them."),
});

export const placementPolicySchema = z
  .object({
    ...header("PlacementPolicy"),
    spec: spec.describe("Which pods the policy covers, and where they may run."),
    status: status.optional().describe("Written by the controller."),
  })
  .describe(
    "Affinity, anti-affinity, cardinality and attribute rules for the pods that carry certain allocation tags.",
  );

export type PlacementPolicy = z.output<typeof placementPolicySchema>;

export const placementPolicyColumns: readonly Column[] = [
  { name: "Level", type: "string", jsonPath: ".spec.level" },
  { name: "Tags", type: "string", jsonPath: ".spec.sourceTags" },
  { name: "Partition", type: "string", jsonPath: ".spec.partition" },
  { name: "Violations", type: "integer", jsonPath: ".status.violations" },
];
