import type { Target } from "./resources.ts";

export type Verb = "get" | "list" | "watch" | "create" | "update" | "patch" | "delete";

/** The API's own description of a failure. A code of 0 is ours, for a request that got no answer. */
export interface Status {
  code: number;
  reason?: string;
  message?: string;
  details?: { causes?: { reason?: string }[]; retryAfterSeconds?: number };
}

export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly verb: Verb;
  /** As RBAC spells it, such as `pods/binding`. */
  readonly resource: string;
  /** The HTTP status, or 0 if there was none. */
  readonly code: number;
  /** The server's reason or, with code 0, `NotSent`, `NotLeader` or `NoAnswer`. */
  readonly reason: string;
  readonly causes: string[];
  readonly retryAfterMs: number | undefined;
  /** `refused` means that nothing was changed. After `unknown`, only a fresh read can tell. */
  readonly outcome: "refused" | "unknown";
  /** Whether the very same request may succeed later. */
  readonly transient: boolean;

  constructor(verb: Verb, target: Target, { code, reason = "", message, details }: Status) {
    const resource = target.subresource ? `${target.plural}/${target.subresource}` : target.plural;
    const object = [target.namespace, target.name].filter(Boolean).join("/");
    super(`Cannot ${verb} ${resource}${object && ` ${object}`}: ${message || reason}${code ? ` (${code})` : ""}`);
    this.verb = verb;
    this.resource = resource;
    this.code = code;
    this.reason = reason;
    this.causes = details?.causes?.flatMap((cause) => cause.reason ?? []) ?? [];
    this.retryAfterMs = details?.retryAfterSeconds ? details.retryAfterSeconds * 1000 : undefined;
    this.outcome = code >= 500 || code === 408 || reason === "NoAnswer" ? "unknown" : "refused";
    this.transient = this.outcome === "unknown" || code === 401 || code === 429 || reason === "NotSent";
  }
}

export function hasStatus(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** Whether a write that is made afresh from the current state may succeed where this one failed. */
export function isWorthRedoing(error: unknown): boolean {
  return error instanceof ApiError && (error.transient || error.code === 409);
}

/** Priority and Fairness, and proxies on the way, answer in plain text or HTML instead of a Status. */
export function parseStatus(code: number, body: string, retryAfter: unknown): Status {
  let status: Partial<Status>;
  try {
    status = { ...JSON.parse(body) };
  } catch {
    status = { message: body.trim().slice(0, 200) };
  }
  const retryAfterSeconds = Number(retryAfter) || status.details?.retryAfterSeconds;
  return { ...status, code, details: { ...status.details, retryAfterSeconds } };
}
