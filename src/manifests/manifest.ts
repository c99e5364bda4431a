import type { FieldPath } from "../core/model/field-path.ts";

export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    [field: string]: unknown;
  };
  [field: string]: unknown;
}

export interface Manifest {
  /** One of Sennit's kinds has passed its schema and has its defaults. */
  readonly object: KubernetesObject;
  readonly file: string;
  /** The line of a field, or of its nearest parent that is written. Lines are found only on demand. */
  lineOf(path?: FieldPath): number;
}

export interface FieldProblem {
  readonly path: FieldPath;
  readonly message: string;
}

export interface InputProblem {
  readonly file: string;
  readonly line?: number;
  /** Such as `Queue/eng`. */
  readonly object?: string;
  /** Such as `spec.shares[0].partition`. */
  readonly field?: string;
  readonly message: string;
}

export interface Input {
  readonly manifests: Manifest[];
  readonly problems: InputProblem[];
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** One line for a terminal. Control characters that came from the input are shown, not obeyed. */
export function describeProblem({ file, line, object, field, message }: InputProblem): string {
  return [line === undefined ? file : `${file}:${line}`, object, field, message]
    .filter(Boolean)
    .join(": ")
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
