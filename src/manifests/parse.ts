import { API_VERSION, GROUP, KINDS, type Kind } from "../api/keys.ts";
import { formatPath } from "../core/model/field-path.ts";
import { checkFields, WRONG_TYPE } from "./check-fields.ts";
import { checkObject } from "./check.ts";
import { documentsOf, objectsOf } from "./documents.ts";
import { ANY_KIND, FIELD_TYPES } from "./field-types.ts";
import { type FieldProblem, type Input, type InputProblem, isRecord, type KubernetesObject } from "./manifest.ts";

/** A file with more is most likely not manifests at all. */
const MAX_PROBLEMS = 1000;

const BUILT_IN_KINDS = new Map([...FIELD_TYPES.keys()].map((kind) => [kind.toLowerCase(), kind]));

/** The objects in one file's text. One that the API server would refuse is left out, and has a problem instead. */
export function parseManifests(text: string, file: string): Input {
  const { manifests, problems }: Input = { manifests: [], problems: [] };
  let unlisted = 0;
  const report = (describe: () => InputProblem): void => {
    if (problems.length < MAX_PROBLEMS) problems.push(describe());
    else unlisted++;
  };
  // Files that were joined into one keep their byte order marks.
  for (const document of documentsOf(text.replace(/^\uFEFF/gm, ""))) {
    if ("error" in document) {
      report(() => ({ file, line: document.line, message: document.error }));
      continue;
    }
    for (const { value, locate } of objectsOf(document)) {
      const { object, problems: found } = check(value);
      if (object) manifests.push({ object, file, lineOf: (path = []) => locate(path).line });
      for (const { path, message } of found) {
        report(() => {
          const { line, typed } = locate(path);
          const advice = message === WRONG_TYPE.string && typed ? `: write ${JSON.stringify(typed)}, in quotes` : "";
          return { file, line, object: titleOf(value), field: formatPath(path), message: message + advice };
        });
      }
    }
  }
  if (unlisted > 0) problems.push({ file, message: `has ${unlisted} more problems, which are not listed` });
  return { manifests, problems };
}

function titleOf(value: unknown): string | undefined {
  if (!isRecord(value) || typeof value.kind !== "string") return undefined;
  const name = isRecord(value.metadata) && value.metadata.name;
  return typeof name === "string" ? `${value.kind}/${name}` : value.kind;
}

function check(value: unknown): { object?: KubernetesObject; problems: FieldProblem[] } {
  const refuse = (message: string, ...path: string[]) => ({ problems: [{ path, message }] });
  if (!isRecord(value)) return refuse("this is not a Kubernetes object, which is a map with apiVersion and kind");
  const { apiVersion, kind } = value;
  if (typeof kind !== "string") return refuse("is required", "kind");
  if (kind === "List") return refuse("must be a list of objects", "items");
  if (typeof apiVersion !== "string") return refuse("is required", "apiVersion");

  // A near miss of a kind that we read must not pass for an unrelated one.
  if (apiVersion.toLowerCase().startsWith(GROUP)) {
    if (!KINDS.includes(kind as Kind)) return refuse(`must be one of ${KINDS.join(", ")}`, "kind");
    if (apiVersion !== API_VERSION) return refuse(`must be ${API_VERSION}`, "apiVersion");
    return checkObject(value as { kind: Kind });
  }
  const isBuiltIn = !apiVersion.includes(".") || /(\.k8s|^scheduling\.x-k8s)\.io\//.test(apiVersion);
  if (isBuiltIn && KINDS.includes(kind as Kind)) return refuse(`must be ${API_VERSION}`, "apiVersion");
  const builtIn = isBuiltIn ? BUILT_IN_KINDS.get(kind.toLowerCase()) : undefined;
  if (builtIn && builtIn !== kind) return refuse(`must be ${builtIn}`, "kind");

  const problems = checkFields(value, FIELD_TYPES.get(builtIn ?? "") ?? ANY_KIND);
  if (problems.length > 0) return { problems };
  value.metadata ??= {};
  const object = value as KubernetesObject;
  if (builtIn && !object.metadata.name && !object.metadata.generateName)
    return refuse("is required", "metadata", "name");
  return { object, problems };
}
