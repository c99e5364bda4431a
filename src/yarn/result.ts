import type { z } from "zod";
import { SCHEMAS, type Written } from "../api/schemas.ts";
import { type FieldPath, formatPath } from "../core/model/field-path.ts";

/** Something in the input that was left behind, or whose meaning changed on the way. */
export interface Note {
  readonly setting: string;
  readonly message: string;
}

export interface Imported {
  readonly manifests: object[];
  readonly report: Note[];
}

export class ImportError extends Error {
  /** A setting's name, or a position in the text. */
  readonly where: string;

  constructor(where: string, reason: string) {
    super(`${where}: ${reason}`);
    this.where = where;
  }
}

/** Stops at an object that the API server would refuse, such as one past a limit. */
export function accepted<T extends Written<"Queue" | "PlacementPolicy">>(object: T, source: string): T {
  const issue = SCHEMAS[object.kind].safeParse(object).error?.issues[0];
  if (issue) throw new ImportError(source, `does not fit a ${object.kind}: ${issue.path.join(".")}: ${issue.message}`);
  return object;
}

/** Reads JSON of a known shape. `source` names the setting that holds it, if it is not a whole file. */
export function parseJson<S extends z.ZodType>(text: string, schema: S, source?: string): z.output<S> {
  const within = (where: string): string => [source, where].filter(Boolean).join(", ") || "the file";
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /at position (\d+)/.exec(message)?.[1];
    throw new ImportError(
      within(position ? lineAt(text, Number(position)) : ""),
      `is not JSON: ${message.replace(/\s+/g, " ")}`,
    );
  }
  const { data, error } = schema.safeParse(json, {
    error: ({ input }) => (input === undefined ? "is required" : undefined),
  });
  const issue = error?.issues[0];
  if (!issue) return data as z.output<S>;
  throw new ImportError(within(formatPath(issue.path as FieldPath)), issue.message);
}

export function lineAt(text: string, offset: number): string {
  return `line ${text.slice(0, offset).split("\n").length}`;
}

/** Leaves out what is unset, and is itself unset if nothing is left. */
export function compact<T extends object>(fields: T): T | undefined {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return set.length > 0 ? (Object.fromEntries(set) as T) : undefined;
}
