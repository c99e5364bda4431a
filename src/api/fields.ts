import { z } from "zod";
import { API_VERSION, type Kind } from "./keys.ts";

export const text = (maxLength: number): z.ZodString => z.string().min(1).max(maxLength);

export const count = z.int32().min(0);
export const percent = z.number().min(0).max(100);

/** Names a queue, partition or attribute. Its spelling is free, as the engine normalises it. */
export const reference = text(258);

const nodeName = text(253).regex(/^[-a-z0-9.]+$/, "must be one node's name, in lower case");
export const nodeNames = z.array(nodeName).max(10_000);

/** A map with a bound, by which the API server prices the CEL rules that touch it. */
export function boundedMap<V extends z.ZodType>(value: V, maxProperties: number): z.ZodRecord<z.ZodString, V> {
  return z
    .record(z.string(), value)
    .refine((map) => Object.keys(map).length <= maxProperties, `may have at most ${maxProperties} entries`)
    .meta({ maxProperties });
}

const QUANTITY = /^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$/;
const NOT_A_QUANTITY = 'must be a whole number, or a quantity in quotes such as "0.5", "500m" or "16Gi"';

export const quantity = z
  .union([z.int().min(0, NOT_A_QUANTITY), z.string().max(64).regex(QUANTITY, NOT_A_QUANTITY)], NOT_A_QUANTITY)
  .meta({ "x-kubernetes-int-or-string": true, pattern: QUANTITY.source, maxLength: 64, minimum: 0 });

/** Amounts that the controller reports, by resource name. */
export const reportedResources = z.record(z.string(), z.string());

const condition = z.object({
  type: text(316).describe("What the condition is about, such as `Ready`."),
  status: z.enum(["True", "False", "Unknown"]).describe("Whether it holds."),
  reason: text(1024).describe("Why, in one CamelCase word."),
  message: z.string().max(32_768).describe("Why, in a sentence."),
  lastTransitionTime: z.string().meta({ format: "date-time", description: "When `status` last changed." }),
  observedGeneration: z.int().min(0).optional().describe("The `metadata.generation` that it was worked out from."),
});

export type Condition = z.output<typeof condition>;

export const commonStatus = {
  observedGeneration: z.int().min(0).optional().describe("The `metadata.generation` that this status describes."),
  conditions: z
    .array(condition)
    .max(32)
    .optional()
    .meta({
      description: "`Ready` says whether the object is in effect as written, and if not, why.",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["type"],
    }),
};

const metadata = z.looseObject({
  name: z.string(),
  namespace: z.string().optional(),
  uid: z.string().optional(),
  resourceVersion: z.string().optional(),
  generation: z.number().optional(),
  creationTimestamp: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
  annotations: z.record(z.string(), z.string()).optional(),
});

interface Header<K extends Kind> {
  apiVersion: z.ZodLiteral<typeof API_VERSION>;
  kind: z.ZodLiteral<K>;
  metadata: typeof metadata;
}

export function header<K extends Kind>(kind: K): Header<K> {
  return { apiVersion: z.literal(API_VERSION), kind: z.literal(kind), metadata };
}

/** A column of `kubectl get`. Priority 1 shows it only with `-o wide`. */
export interface Column {
  readonly name: string;
  readonly type: "string" | "integer" | "boolean" | "date";
  readonly jsonPath: string;
  readonly priority?: 1;
}
