import type { Bound, Expression, Scope, TagPrefix, TagRef } from "../model/expression.ts";
import { isTag, normalizeName } from "../model/names.ts";

const PLAIN_PREFIXES: readonly string[] = ["self", "revision", "not-self", "all"];

export const TAG_FORMS =
  "a tag, alone or after self/, revision/, not-self/, all/, ns/NAMESPACE/, app-id/APPLICATION/ or app-tag/TAG/";

export function parseTagRef(text: string): TagRef | undefined {
  const parts = text.trim().split("/");
  const tag = parts.pop()!;
  if (!isTag(tag)) return undefined;
  if (parts.length === 0) return { prefix: "", tag };
  const prefix = normalizeName(parts.shift()!) as TagPrefix;
  if (PLAIN_PREFIXES.includes(prefix)) return parts.length === 0 ? { prefix, tag } : undefined;
  const argument = parts.join("/");
  // An argument that nothing could match would turn an upper bound off unnoticed.
  if (prefix === "ns")
    return /^[\w-]+$/.test(argument) ? { prefix, argument: normalizeName(argument), tag } : undefined;
  const isNamed = prefix === "app-tag" ? isTag(argument) : prefix === "app-id" && argument !== "";
  return isNamed ? { prefix, argument, tag } : undefined;
}

/** No attribute's name has a slash, so a label key with one needs no quotes. */
export function parseScope(text: string, quoted: boolean): Scope {
  if (quoted || text.includes("/")) return { kind: "label", key: text };
  const name = normalizeName(text);
  return name === "node" ? { kind: "node" } : { kind: "named", name };
}

export function affinity(target: TagRef, scope: Scope): Bound {
  return { kind: "bound", scope, target, includesSelf: false, min: 1, max: Infinity };
}

export function antiAffinity(target: TagRef, scope: Scope): Bound {
  return { kind: "bound", scope, target, includesSelf: false, min: 0, max: 0 };
}

export function count(target: TagRef, scope: Scope, min: number, max: number): Bound {
  return { kind: "bound", scope, target, includesSelf: true, min, max };
}

export function group(kind: "and" | "or", terms: readonly Expression[]): Expression {
  return terms.length === 1 ? terms[0]! : { kind, terms };
}

/** A negated bound is the opposite bound, so it too fails on a node that has no value for its scope. */
export function negate(expression: Expression): Expression {
  switch (expression.kind) {
    case "comparison":
      return { ...expression, negated: !expression.negated };
    case "and":
    case "or":
      return { kind: expression.kind === "and" ? "or" : "and", terms: expression.terms.map(negate) };
    case "bound": {
      const below = { ...expression, min: 0, max: expression.min - 1 };
      const above = { ...expression, min: expression.max + 1, max: Infinity };
      if (expression.max === Infinity) return below;
      return expression.min === 0 ? above : { kind: "or", terms: [below, above] };
    }
  }
}
