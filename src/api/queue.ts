import { z } from "zod";
import { LIMITS } from "../core/model/limits.ts";
import {
  boundedMap,
  type Column,
  commonStatus,
  count,
  header,
  percent,
  quantity,
  reference,
  reportedResources,
  text,
} from "./fields.ts";
import { AUTO_CREATED_LABEL } from "./keys.ts";
import { exactlyOneOf, withRules } from "./rules.ts";

const resources = withRules(boundedMap(quantity, 64), [
  {
    message: "list at least one resource",
    cel: "size(self) > 0",
    holds: (self) => Object.keys(self).length > 0,
  },
]);

const guarantee = withRules(
  z.object({
    percent: percent.optional().describe("A percentage of the parent's guarantee."),
    weight: z.number().min(0).max(1e9).optional().describe("A part of what `percent` and `resources` siblings leave."),
    resources: resources
      .optional()
      .describe("Amounts by resource name. An unlisted resource gets the same fraction as the largest listed one."),
  }),
  [exactlyOneOf("percent", "weight", "resources")],
);

const maximum = withRules(
  z.object({
    percent: percent.optional().describe("A percentage of the parent's maximum."),
    resources: resources.optional().describe("Amounts by resource name. An unlisted resource is uncapped."),
  }),
  [exactlyOneOf("percent", "resources")],
);

const share = z.object({
  partition: reference.default("default").describe("The partition that this share is of."),
  guaranteed: guarantee
    .optional()
    .describe("What the queue can always get, by preemption if need be. Unset, weight 1."),
  maximum: maximum.optional().describe("What the queue may never exceed. Unset, its parent's maximum."),
});

const shares = withRules(z.array(share).max(100), [
  {
    message: "each partition may have only one share",
    cel: "self.all(a, self.exists_one(b, a.partition.lowerAscii().replace('_', '-') == b.partition.lowerAscii().replace('_', '-')))",
    holds: (self) =>
      new Set(self.map((each) => each.partition.toLowerCase().replaceAll("_", "-"))).size === self.length,
  },
]);

const names = (name: z.ZodString, description: string) =>
  z.array(name).max(10_000).optional().describe(`${description} \`"*"\` is any.`);

const subjects = z.object({
  namespaces: names(
    text(63).regex(/^(\*|[-a-z0-9]+)$/, 'must be one namespace, in lower case, or "*"'),
    "Namespaces whose pods match.",
  ),
  serviceAccounts: names(
    text(317).regex(/^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$/, 'must be namespace/name, namespace/* or "*"'),
    "Service accounts, as `namespace/name` or `namespace/*`.",
  ),
  users: names(text(512), "User names."),
  groups: names(text(512), "Group names."),
});

const acl = z.object({
  submit: subjects
    .optional()
    .describe(
      "Who may run pods here and below. A queue is open if nothing on its path sets this; otherwise the union " +
        "of the lists on its path applies. `{}` is nobody.",
    ),
  createQueues: subjects
    .optional()
    .describe(
      "Whose pods may cause a leaf to be created, beside `submit`. If nothing on the path sets it, only a mapping " +
        "creates, and only from names that the submitter cannot choose.",
    ),
});

const limits = z.object({
  maxRunningApplications: count.optional().describe("How many applications may run at once."),
  maxDriverPercent: percent
    .optional()
    .describe(
      "How much of the maximum drivers may fill, in each partition. One driver always fits. Unset, the parent's, or 50.",
    ),
  userMinimumPercent: percent
    .optional()
    .describe(
      "While N users wait in a leaf, each is held to the larger of 1/N and this percentage. Inherited when unset.",
    ),
  userMaximumPercent: percent
    .optional()
    .describe("The most that one user may hold, as a percentage of the maximum. Inherited when unset."),
});

const preemption = z.object({
  delaySeconds: count
    .optional()
    .describe("How long a pod waits before others are evicted for it. Unset, the parent's, or 15."),
  protected: z
    .boolean()
    .optional()
    .describe(
      "If true, pods here and below are never victims, and so never borrow. Earlier loans can still be recalled.",
    ),
});

const leaf = z.object({
  accessiblePartitions: z
    .array(reference)
    .max(1000)
    .optional()
    .describe(
      'The partitions that the queue may use beside `default`; `"*"` is all. A top-level queue must list them. ' +
        "Below that the list is inherited when unset, and can only narrow the parent's.",
    ),
  shares: shares.optional().describe("The guarantee and the maximum, for each partition."),
  defaultPartition: reference.optional().describe("The partition of pods that name none. Inherited when unset."),
  acl: acl.optional().describe("Who may use the queue."),
  ordering: z
    .enum(["Fifo", "Fair"])
    .default("Fifo")
    .describe(
      "The order of pods in a leaf: by priority and then age (`Fifo`), or evenly between applications (`Fair`).",
    ),
  limits: limits.optional().describe("Limits on applications, drivers and users. Only drivers are limited by default."),
  preemption: preemption.optional().describe("When the queue takes room back, and whether it gives any up."),
  state: z
    .enum(["Running", "Stopped"])
    .default("Running")
    .describe("In a `Stopped` queue and below it, running applications finish and new ones wait."),
});

const autoCreate = z.object({
  template: leaf
    .optional()
    .describe("The spec of each leaf. With no guarantee in it, leaves share the parent equally."),
  whenFull: z
    .enum(["Wait", "BestEffort"])
    .default("Wait")
    .describe("If a new leaf cannot have its guarantee, its pod waits (`Wait`) or it starts with none (`BestEffort`)."),
  maxQueues: count.default(1000).describe("How many leaves may be created here."),
  idleSeconds: count.default(300).describe("How long a leaf without pods is kept."),
});

const mapping = z.object({
  rule: text(1024).describe(
    "`<u|g|ns|app>:<name>:<queue>`, such as `g:finance:finance.%user`. The variables are `%user`, " +
      "`%primary_group`, `%secondary_group`, `%namespace`, `%application` and `%specified`.",
  ),
  fallback: z
    .enum(["Skip", "Default", "Reject"])
    .default("Skip")
    .describe("If the target is no leaf and cannot be created: try the next rule, use `default`, or refuse the pod."),
});

const spec = leaf.extend({
  autoCreate: autoCreate.optional().describe("Makes this a parent whose leaves are created on demand."),
  mappings: z
    .array(mapping)
    .max(10_000)
    .optional()
    .describe("Only on `root`. Chooses the queue of a pod that names none; the first rule to place or reject wins."),
  mappingsOverride: z
    .boolean()
    .optional()
    .describe("Only on `root`. If true, mappings beat the queue that a pod names."),
});

const partitionStatus = z.object({
  name: z.string().describe("The partition."),
  guaranteed: reportedResources.optional().describe("The guarantee, on today's nodes."),
  maximum: reportedResources.optional().describe("The maximum, on today's nodes."),
  used: reportedResources.optional().describe("What running pods request."),
  borrowed: reportedResources.optional().describe("What the queue's pods hold here as borrowers."),
  pending: reportedResources.optional().describe("What waiting pods request."),
});

const status = z.object({
  ...commonStatus,
  partitions: z.array(partitionStatus).optional().describe("The queue's account in each partition."),
  runningPods: count.optional().describe("Bound pods, here and below."),
  pendingPods: count.optional().describe("Waiting pods, here and below."),
  summary: z
    .object({
      cpu: z.string().optional().describe("CPU, such as `3/8`."),
      memory: z.string().optional().describe("Memory."),
      extended: z.string().optional().describe("Extended resources, such as GPUs."),
    })
    .optional()
    .describe("Use against guarantee, for the columns of `kubectl get`."),
});

export const queueSchema = withRules(
  z.object({
    ...header("Queue"),
    spec: spec.prefault({}).describe("What the queue gets, and who may use it."),
    status: status.optional().describe("Written by the controller."),
  }),
  [
    {
      message: "the root is implicit: leave root. out of the name",
      cel: "!self.metadata.name.startsWith('root.')",
      holds: ({ metadata }) => !metadata.name.startsWith("root."),
      field: "metadata.name",
    },
    {
      message: `a queue path may have at most ${LIMITS.queueDepth} levels`,
      cel: `size(self.metadata.name.split('.')) <= ${LIMITS.queueDepth}`,
      holds: ({ metadata }) => metadata.name.split(".").length <= LIMITS.queueDepth,
      field: "metadata.name",
    },
    {
      message: "mappings and mappingsOverride belong on the Queue named root",
      cel: "self.metadata.name == 'root' || !(has(self.spec.mappings) || (has(self.spec.mappingsOverride) && self.spec.mappingsOverride))",
      holds: ({ metadata, spec }) => metadata.name === "root" || !(spec.mappings || spec.mappingsOverride),
      field: "spec",
    },
    {
      message:
        "root holds all of every partition: set shares, accessiblePartitions and defaultPartition on its children",
      cel: "self.metadata.name != 'root' || !(has(self.spec.shares) || has(self.spec.accessiblePartitions) || has(self.spec.defaultPartition))",
      holds: ({ metadata, spec }) =>
        metadata.name !== "root" || !(spec.shares || spec.accessiblePartitions || spec.defaultPartition),
      field: "spec",
    },
  ],
).describe(
  "A share of the cluster. The name is the path, so `eng.ml` is a child of `eng`, and pods run in leaves. " +
    "The root is implicit; an optional Queue named `root` holds the mappings and the top ACL.",
);

export type Queue = z.output<typeof queueSchema>;

export const queueColumns: readonly Column[] = [
  { name: "CPU", type: "string", jsonPath: ".status.summary.cpu" },
  { name: "Memory", type: "string", jsonPath: ".status.summary.memory" },
  { name: "Extended", type: "string", jsonPath: ".status.summary.extended" },
  { name: "Running", type: "integer", jsonPath: ".status.runningPods" },
  { name: "Pending", type: "integer", jsonPath: ".status.pendingPods" },
  { name: "Auto-Created", type: "string", jsonPath: `.metadata.labels.${AUTO_CREATED_LABEL.replaceAll(".", "\\.")}` },
  { name: "State", type: "string", jsonPath: ".spec.state" },
];
