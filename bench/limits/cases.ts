import { LIMITS } from "../../src/core/model/limits.ts";
import { toYaml } from "../../src/manifests/write.ts";
import { asJson, fleet, gang, lineage, longest, RACK } from "../../test/limits/inputs.ts";
import type { Manifest } from "../../test/rig/api.ts";
import { pod, sennitObject, times } from "../../test/rig/objects.ts";

const NODES = 5000;
const PODS = 150_000;
const QUEUES = 10_000;

/** Gives one of the limits at the scale of this run. */
type Scale = (limit: number) => number;

export interface Case {
  /** A file's text. Its pod `default/p-0` is the one that is explained. */
  readonly input: (scale: Scale) => string;
  /** How many pods `simulate` must start. */
  readonly starts: (scale: Scale) => number;
}

const asYaml = (objects: Manifest[]) => toYaml(JSON.parse(JSON.stringify(objects)));

function gangOf(options: (index: number) => Manifest, fits = true): Case {
  return {
    input: (scale) => asJson([...fleet(scale(NODES)), ...gang("p", scale(LIMITS.gangSize), options)]),
    starts: (scale) => (fits ? scale(LIMITS.gangSize) : 0),
  };
}

/** Pods with an expression of 4 KiB each, all different: about as many as one namespace may have. */
function expressions(term: (tag: string) => string, separator: string, fits: boolean): Case {
  const placement = (i: number) => longest((t) => term(`t${i}-${t}`), separator);
  const pods = (count: number) => times(count, (i) => pod(`p-${i}`, { sennit: { placement: placement(i) } }));
  return {
    input: (scale) => asJson([...fleet(NODES), ...pods(scale(180))]),
    starts: (scale) => (fits ? scale(180) : 0),
  };
}

function fullSize(scale: Scale, leafOf: (index: number) => string, queues: string[]): string {
  const pods = times(scale(PODS), (i) => pod(`p-${i}`, { cpu: 1, sennit: { queue: leafOf(i) } }));
  return asJson([...fleet(scale(NODES)), ...queues.map((name) => sennitObject("Queue", name)), ...pods]);
}

/** Pods with as many variables as real ones have, until the file is just under its limit. */
function fullFile(write: (objects: Manifest[]) => string): Case {
  const env = times(60, (i) => ({ name: `VARIABLE_${i}`, value: "a value of some length" }));
  const spec = { containers: [{ name: "main", image: "pause", env, resources: { requests: { cpu: "100m" } } }] };
  const pods = (count: number) => times(count, (i) => pod(`p-${i}`, { spec }));
  const room = LIMITS.fileBytes - write(fleet(NODES)).length;
  const starts = (scale: Scale) => scale(Math.floor(room / (write(pods(100)).length / 100 + 4)));
  return { input: (scale) => write([...fleet(scale(NODES)), ...pods(starts(scale))]), starts };
}

const asYamlList = (indent: string) => (objects: Manifest[]) => {
  const items = objects.map((object) => `${indent}- ${asYaml([object]).trim().replaceAll("\n", `\n${indent}  `)}\n`);
  return `apiVersion: v1\nitems:\n${items.join("")}kind: List\n`;
};

export const CASES: Record<string, Case> = {
  "4 KiB expressions, && of counts": expressions((tag) => `count(${tag},rack)<9`, "&&", true),
  "4 KiB expressions, || of counts, never met": expressions((tag) => `count(${tag},node)>1`, "||", false),
  "a gang": gangOf(() => ({})),
  "a gang with rules": gangOf(() => ({
    sennit: { tags: "w", placement: "count(w, node) <= 2 && count(w, rack) <= 80" },
  })),
  "a gang with a spread rule": gangOf(() => {
    const spread = { topologyKey: RACK, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" };
    const labels = { app: "w" };
    return { labels, spec: { topologySpreadConstraints: [{ ...spread, labelSelector: { matchLabels: labels } }] } };
  }),
  "a gang of unlike members": gangOf((i) => ({ cpu: `${1000 + i}m` })),
  "a gang that never fits": gangOf(() => ({ sennit: { tags: "w", placement: "antiAffinity(w, node)" } }), false),
  "a gang of unlike members that never fits": gangOf((i) => ({ cpu: `${17_000 + i}m` }), false),
  "full size, sibling queues": {
    input: (scale) =>
      fullSize(
        scale,
        (i) => `q${i % scale(QUEUES)}`,
        times(scale(QUEUES), (i) => `q${i}`),
      ),
    starts: (scale) => scale(PODS),
  },
  "full size, queues 16 deep": {
    input: (scale) => {
      const lines = times(scale(QUEUES / LIMITS.queueDepth), (i) => lineage(`q${i}`, LIMITS.queueDepth));
      return fullSize(scale, (i) => lines[i % lines.length].at(-1)!, lines.flat());
    },
    starts: (scale) => scale(PODS),
  },
  "256 MiB of JSON on one line": fullFile(asJson),
  "256 MiB of YAML documents": fullFile(asYaml),
  "256 MiB of YAML as kubectl lists it": fullFile(asYamlList("")),
  "256 MiB of YAML in an indented list": fullFile(asYamlList("  ")),
};
