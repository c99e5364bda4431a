import type { FieldPath } from "../core/model/field-path.ts";
import { type Fields, type FieldType, REQUIRED_FIELDS } from "./field-types.ts";
import { type FieldProblem, isRecord } from "./manifest.ts";

export const WRONG_TYPE = {
  string: "must be text",
  number: "must be a number, without quotes or a unit",
  boolean: "must be true or false, without quotes",
  quantity: "must be a quantity such as 2, 500m or 16Gi",
  array: "must be a list",
  object: "must be a map",
};

/**
 * Finds what the API server would refuse, such as an unquoted `1.10` for a label or a list without its dash.
 * It reads a null in place as the API server does: a field is unset, and a label is empty.
 */
export function checkFields(object: Record<string, unknown>, fields: Fields): FieldProblem[] {
  const problems: FieldProblem[] = [];
  const path: FieldPath[number][] = [];

  function visit(key: string | number, value: unknown, type: FieldType): void {
    path.push(key);
    const message = problemWith(value, type);
    if (message) problems.push({ path: [...path], message });
    path.pop();
  }

  function problemWith(value: unknown, type: FieldType): string | undefined {
    if (type === "quantity") return ["string", "number"].includes(typeof value) ? undefined : WRONG_TYPE.quantity;
    if (typeof type === "string") return typeof value === type ? undefined : WRONG_TYPE[type];
    if (type instanceof Set) {
      if (typeof value !== "string") return WRONG_TYPE.string;
      return value === "" || type.has(value) ? undefined : `must be one of ${[...type].join(", ")}`;
    }
    if (Array.isArray(type)) {
      if (!Array.isArray(value)) return WRONG_TYPE.array;
      value.forEach((item, index) => visit(index, item, type[0]));
    } else if (isRecord(value)) visitMap(value, type);
    else return WRONG_TYPE.object;
    return undefined;
  }

  function visitMap(map: Record<string, unknown>, types: Fields): void {
    const any = types["*"];
    for (const key in map) {
      if (any) visit(key, any === "string" ? (map[key] ??= "") : map[key], any);
      else if (map[key] === null) delete map[key];
      else if (Object.hasOwn(types, key)) visit(key, map[key], types[key]!);
    }
    for (const key of REQUIRED_FIELDS.get(types) ?? [])
      if (map[key] === undefined || map[key] === "") problems.push({ path: [...path, key], message: "is required" });
  }

  visitMap(object, fields);
  return problems;
}
