import type { FieldPath } from "../core/model/field-path.ts";
import { quote } from "../core/model/names.ts";
import { isRecord } from "../manifests/manifest.ts";

/**
 * The field that one of the engine's messages is about. The engine has no manifests, but it names the key or field at
 * fault, or quotes its value.
 */
export function locate(object: unknown, message: string): FieldPath | undefined {
  const fields = [...fieldsOf(object, [])].filter(({ path }) => path[0] !== "status");
  const holding = (wanted: (path: FieldPath, value: unknown) => boolean): FieldPath | undefined =>
    fields.find(({ path, value }) => wanted(path, value))?.path;
  const named = (key: string | undefined): FieldPath | undefined => holding((path) => path.at(-1) === key);
  const constraint = /spec\.constraints\[(\d+)]/.exec(message)?.[1];
  const keys = message.match(/sennit[.\w]*\/[\w.-]*\w/gi) ?? [];
  const quoted = [...message.matchAll(/"([^"]+)"/g)].map(([, text]) => text!.toLowerCase());
  return (
    (constraint === undefined ? undefined : ["spec", "constraints", Number(constraint)]) ??
    keys.map(named).find(Boolean) ??
    holding((_, value) => typeof value === "string" && message.includes(quote(value))) ??
    holding(
      (path, value) =>
        typeof value === "string" &&
        path.at(-1) !== "name" &&
        quoted.some((text) =>
          value
            .toLowerCase()
            .replaceAll("_", "-")
            .split(/[^\w.-]+/)
            .includes(text),
        ),
    ) ??
    named(/(?:^|spec\.)(\w+)/.exec(message)?.[1]) ??
    named(/spec\.(\w+)/.exec(message)?.[1])
  );
}

export function* fieldsOf(value: unknown, path: FieldPath): Generator<{ path: FieldPath; value: unknown }> {
  if (path.length > 0) yield { path, value };
  const parts = Array.isArray(value) ? value.entries() : isRecord(value) ? Object.entries(value) : [];
  for (const [key, part] of parts) yield* fieldsOf(part, [...path, key]);
}
