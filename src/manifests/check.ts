import { z } from "zod";
import { type OpenApiSchema, openApiSchema } from "../api/crd.ts";
import { type Kind, RESOURCES } from "../api/keys.ts";
import { SCHEMAS, type SennitObject } from "../api/schemas.ts";
import { labelKey, labelValue } from "../api/selector.ts";
import type { FieldPath } from "../core/model/field-path.ts";
import { nearest } from "../core/model/nearest.ts";
import { WRONG_TYPE } from "./check-fields.ts";
import { type FieldProblem, isRecord } from "./manifest.ts";

const SEGMENT = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME_RULE = "lower-case letters, digits and '-', with a letter or digit at each end";

const objectMeta = z.object({
  name: z
    .string()
    .max(253)
    .regex(new RegExp(`^${SEGMENT}(\\.${SEGMENT})*$`), `each part between dots must be ${NAME_RULE}`),
  namespace: z
    .string()
    .max(63)
    .regex(new RegExp(`^(${SEGMENT})?$`), `must be ${NAME_RULE}`)
    .optional(),
  labels: z.record(labelKey, labelValue).optional(),
  annotations: z.record(z.string().toLowerCase().pipe(labelKey), z.string()).optional(),
});
const withObjectMeta = {
  namespaced: z.object({ metadata: objectMeta }),
  clusterScoped: z.object({ metadata: objectMeta.omit({ namespace: true }) }),
};

const METADATA_FIELDS = [
  ...Object.keys(objectMeta.shape),
  "generateName",
  "selfLink",
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "ownerReferences",
  "finalizers",
  "managedFields",
];

const structures = new Map<Kind, OpenApiSchema>();

function structureOf(kind: Kind): OpenApiSchema {
  const known = structures.get(kind);
  if (known) return known;
  const metadata = { properties: Object.fromEntries(METADATA_FIELDS.map((field) => [field, {}])) };
  const structure = { properties: { ...openApiSchema(kind).properties, metadata } };
  structures.set(kind, structure);
  return structure;
}

/**
 * The checks that the API server makes when kubectl sends it one of Sennit's kinds.
 * An object without problems comes back with its defaults.
 */
export function checkObject(written: { kind: Kind }): { object?: SennitObject; problems: FieldProblem[] } {
  const problems: FieldProblem[] = [];
  const pruned = prune(written, structureOf(written.kind), [], problems);
  const scope = RESOURCES[written.kind].namespaced ? "namespaced" : "clusterScoped";
  const meta = withObjectMeta[scope].safeParse(pruned, { error: wording });
  const whole = SCHEMAS[written.kind].safeParse(pruned, { error: wording });
  // A misspelt field also breaks the rules that needed it; naming those would only mislead.
  const misspeltIn = problems.map(({ path }) => path.slice(0, -1).join());
  const reported = new Set<string>();
  for (const { path, message, code } of [...(meta.error?.issues ?? []), ...(whole.error?.issues ?? [])]) {
    const at = path.join();
    if (code === "custom" ? misspeltIn.includes(at) : reported.has(at)) continue;
    reported.add(at);
    problems.push({ path: path as FieldPath, message });
  }
  return problems.length > 0 ? { problems } : { object: whole.data, problems };
}

/** Drops null fields, as the API server does, and reports unknown ones. */
function prune(value: unknown, schema: OpenApiSchema, path: FieldPath, problems: FieldProblem[]): unknown {
  const { items, properties, additionalProperties } = schema;
  if (items && Array.isArray(value)) return value.map((item, index) => prune(item, items, [...path, index], problems));
  if (!isRecord(value) || !(properties || additionalProperties)) return value;
  const kept: [string, unknown][] = [];
  for (const [key, part] of Object.entries(value)) {
    const partSchema = properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (!partSchema) problems.push({ path: [...path, key], message: unknownField(key, Object.keys(properties ?? {})) });
    else if (part !== null) kept.push([key, prune(part, partSchema, [...path, key], problems)]);
  }
  return Object.fromEntries(kept);
}

function unknownField(key: string, known: string[]): string {
  const guess = nearest(key, known);
  return guess ? `unknown field; did you mean ${guess}?` : `unknown field; the fields here are ${known.join(", ")}`;
}

const EXPECTED: Record<string, string> = {
  ...WRONG_TYPE,
  int: "must be a whole number",
  record: WRONG_TYPE.object,
};

const UNITS: Record<string, string> = { string: "characters", array: "entries" };

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return EXPECTED[issue.expected];
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "invalid_key":
      return issue.issues[0]?.message;
    case "too_small":
      return UNITS[issue.origin] ? "may not be empty" : `must be at least ${issue.minimum}`;
    case "too_big":
      return UNITS[issue.origin]
        ? `may have at most ${issue.maximum} ${UNITS[issue.origin]}`
        : `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}
