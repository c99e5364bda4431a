import { compareText } from "../model/names.ts";
import type { Condition } from "../model/report.ts";
import { BINARY_SUFFIXES, isBytes, isExtended, type Resources } from "../model/resources.ts";

// How the listings and the web page put reports before people. Exact amounts are for statuses and `-o json`.

/** To about three digits, so that a third of 100 GiB is `33.3Gi`. CPU is in cores. */
export function roughAmount(resource: string, amount: number): string {
  const power =
    isBytes(resource) && amount >= 1 ? Math.min(Math.floor(Math.log2(amount) / 10), BINARY_SUFFIXES.length - 1) : 0;
  const scaled = resource === "cpu" ? amount / 1000 : amount / 1024 ** power;
  return `${scaled >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3))}${BINARY_SUFFIXES[power]}`;
}

/** The conditions that call for attention. */
export function troublesOf(conditions: readonly Condition[]): Condition[] {
  return conditions.filter(({ type, status }) => (type === "Ready") !== status);
}

/** CPU, memory, and whatever devices any of these has. */
export function mainResources(among: readonly Resources[]): string[] {
  const devices = new Set(among.flatMap((resources) => Object.keys(resources).filter(isExtended)));
  return ["cpu", "memory", ...[...devices].sort()];
}

export function sortedByName<Item extends { readonly name: string }>(items: Iterable<Item>): Item[] {
  return [...items].sort((a, b) => compareText(a.name, b.name));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
