import type { FieldPath } from "../core/model/field-path.ts";
import { nearest } from "../core/model/nearest.ts";
import type { FieldProblem } from "../manifests/manifest.ts";
import { WATCHED_KINDS } from "../translate/kinds.ts";
import { ADMISSION_KINDS } from "./defaults.ts";
import { fieldsOf } from "./locate.ts";
import type { ApiObject } from "./objects.ts";
import { WORKLOAD_KINDS } from "./workloads.ts";

interface KnownKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

const KNOWN_KINDS: readonly KnownKind[] = [...Object.values(WATCHED_KINDS), ...ADMISSION_KINDS, ...WORKLOAD_KINDS];

/** Nothing for a kind that has no bearing on scheduling. */
export function knownKindOf({ apiVersion, kind }: ApiObject): KnownKind | undefined {
  return KNOWN_KINDS.find((known) => known.kind === kind && known.apiVersion === apiVersion);
}

/** For an object of no known kind. Unrelated kinds are passed over in silence, so a slip must not pass for one. */
export function nearMissOf({ apiVersion, kind }: ApiObject): FieldProblem | undefined {
  const isBuiltIn = !apiVersion.includes(".") || apiVersion.includes(".k8s.io/");
  const namesake = KNOWN_KINDS.find((known) => known.kind === kind);
  if (namesake && isBuiltIn) return { path: ["apiVersion"], message: `must be ${namesake.apiVersion}` };
  const siblings = KNOWN_KINDS.filter((known) => known.apiVersion === apiVersion).map((known) => known.kind);
  const guess = nearest(kind.normalize("NFKC").trim(), siblings);
  if (guess) return { path: ["kind"], message: `is not a kind of ${apiVersion}; did you mean ${guess}?` };
  return /^[A-Za-z\d]+$/.test(kind) ? undefined : { path: ["kind"], message: "must be letters and digits" };
}

/** Where an object of no known kind, such as an operator's, asks for Sennit. Its pods must not be left out in silence. */
export function schedulerFieldOf(object: ApiObject, schedulerNames: readonly string[]): FieldPath | undefined {
  for (const { path, value } of fieldsOf(object.spec, ["spec"]))
    if (/scheduler(Name)?$/i.test(String(path.at(-1))) && schedulerNames.includes(value as string)) return path;
  return undefined;
}
