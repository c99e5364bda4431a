import type { FactsByKind } from "../model/event.ts";
import { type FieldPath, formatPath } from "../model/field-path.ts";
import { isBytes } from "../model/resources.ts";
import type { Pod } from "../state/pod.ts";
import type { Step } from "./explanation.ts";

type Revisable = "pod" | "node" | "partition" | "queue" | "policy";

/** New facts for one object, worked out from those that it has when the remedy is tried. */
export type Revision = {
  [Kind in Revisable]: {
    readonly kind: Kind;
    readonly key: string;
    revise(facts: FactsByKind[Kind] | undefined): FactsByKind[Kind] | undefined;
  };
}[Revisable];

/** A change that might help. Only a trial can tell whether it does. */
export interface Remedy {
  readonly step: Step;
  /** What it changes. Of two remedies for the same thing, the later replaces the earlier. */
  readonly slot: string;
  /** How much it asks of people, from 1 for a slightly smaller request to about 10. */
  readonly cost: number;
  readonly revisions?: readonly Revision[];
  readonly finishing?: readonly Pod[];
  /** Set where a milder amount may do as well. */
  readonly scale?: Scale;
}

interface Scale {
  /** The remedy's own amount. */
  readonly ample: number;
  /** The amount as things are. */
  readonly present: number;
  at(amount: number): Remedy;
}

export function scaled(present: number, ample: number, at: (amount: number) => Remedy): Remedy {
  return { ...at(ample), scale: { present, ample, at } };
}

/** The smallest amount worth suggesting: 10m of cpu, 1Mi of what is counted in bytes, and one of anything else. */
export function unitOf(resource: string): number {
  if (resource === "cpu") return 10;
  return isBytes(resource) ? 2 ** 20 : 1;
}

/** A copy with one field set, or removed if there is no value. */
export function withField<Whole>(whole: Whole, [key, ...rest]: FieldPath, value: unknown): Whole {
  if (key === undefined) return value as Whole;
  const part = withField((whole as Record<string, unknown> | undefined)?.[key], rest, value);
  if (!Array.isArray(whole)) return { ...whole, [key]: part };
  return (part === undefined ? whole.toSpliced(key as number, 1) : whole.with(key as number, part)) as Whole;
}

export function specField(field: FieldPath): string {
  return formatPath(["spec", ...field]);
}
