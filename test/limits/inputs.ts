import { LIMITS } from "../../src/core/model/limits.ts";
import type { Manifest } from "../rig/api.ts";
import { node, pod, times } from "../rig/objects.ts";

export const RACK = "topology.kubernetes.io/rack";

/** Nodes of 32 CPUs, 40 to a rack. */
export const fleet = (size: number) =>
  times(size, (i) => node(`n${i}`, { cpu: 32, memory: "128Gi", labels: { [RACK]: `r${Math.floor(i / 40)}` } }));

/** As many terms as an expression has room for, and spaces up to its limit. */
export function longest(term: (index: number) => string, separator: string) {
  let text = term(0);
  for (let i = 1; text.length + separator.length + term(i).length <= LIMITS.expressionLength; i++)
    text += separator + term(i);
  return text.replace(separator, separator.padEnd(separator.length + LIMITS.expressionLength - text.length));
}

/** `&&` and `||` take turns, so that no level can be simplified away. It holds on every Linux node. */
export function nested(depth: number): string {
  if (depth === 0) return 'label("kubernetes.io/os") == linux';
  return `count(t${depth}, node) < 9 ${depth % 2 ? "&&" : "||"} (${nested(depth - 1)})`;
}

export function gang(reference: string, size: number, options: (index: number) => Manifest = () => ({})) {
  const name = reference.split("/").at(-1);
  return times(size, (i) => {
    const { sennit, ...rest } = options(i);
    return pod(`${reference}-${i}`, { ...rest, sennit: { gang: name, "gang-size": String(size), ...sennit } });
  });
}

/** A Queue's name and those of its ancestors. */
export const lineage = (top: string, levels: number) => times(levels, (level) => top + ".q".repeat(level));

export const asJson = (items: Manifest[]) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
