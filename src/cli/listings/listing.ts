import { someOf } from "../../core/explain/conditions.ts";
import { roughAmount, troublesOf } from "../../core/explain/figures.ts";
import { normalizeName, quote } from "../../core/model/names.ts";
import { nearestPath } from "../../core/model/nearest.ts";
import type { Condition } from "../../core/model/report.ts";
import { amountOf, type Resources } from "../../core/model/resources.ts";
import type { SourceFlags } from "../load.ts";
import { type OutputFormat, printData, printLines, printNote, table } from "../output.ts";

export interface ListingFlags extends SourceFlags {
  readonly output?: OutputFormat;
}

export const NOTHING = "-";

/** The data with `-o`; otherwise the table, whose first row is its header. */
export async function printListing<Item>(
  noun: string,
  items: readonly Item[],
  { output }: ListingFlags,
  toRows: (items: readonly Item[]) => string[][],
): Promise<void> {
  if (output) await printData({ [noun]: items }, output);
  else if (items.length === 0) printNote(`No ${noun} found.`);
  else printLines(table(toRows(items)));
}

export function warnAbout(object: string, conditions: readonly Condition[]): void {
  for (const { message } of troublesOf(conditions)) printNote(`warning: ${object}: ${message}`);
}

/** The name that a reference stands for. One that stands for none is an error, with the likeliest meaning. */
export function resolve(noun: string, reference: string, names: readonly string[], normalize = normalizeName): string {
  const name = normalize(reference);
  if (names.includes(name)) return name;
  const guess = nearestPath(name, names);
  const known = names.length > 0 ? ` Known: ${someOf(names)}.` : "";
  throw new Error(`There is no ${noun} ${quote(reference)}.${guess ? ` Did you mean ${guess}?` : known}`);
}

/** The items that the references name or, without any, all of them. */
export function named<Item extends { readonly name: string }>(
  noun: string,
  references: readonly string[],
  items: readonly Item[],
): readonly Item[] {
  const names = items.map(({ name }) => name);
  const wanted = new Set(references.map((reference) => resolve(noun, reference, names)));
  return wanted.size === 0 ? items : items.filter(({ name }) => wanted.has(name));
}

/** Such as `12/64`. */
export function usedOf(resource: string, used: Resources, whole: Resources): string {
  const amounts = [used, whole].map((resources) => amountOf(resources, resource));
  return amounts.some(Boolean) ? amounts.map((amount) => roughAmount(resource, amount)).join("/") : NOTHING;
}

export function pairs(entries: readonly (readonly [string, string])[]): string {
  return entries.map((pair) => pair.join("=")).join(",") || NOTHING;
}
