import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { table } from "../../src/cli/output.ts";
import { measure } from "../../test/limits/measure.ts";
import { projectRoot } from "../../test/rig/processes.ts";
import { changeYaml, largeSnapshot, STUCK, traceYaml } from "./inputs.ts";

const { only, runs, traces, keep } = new Command("npm run bench:cli --")
  .description("Times each offline command as a whole process, from start to exit.")
  .option("--only <pattern>", "the cases whose names match", ".")
  .option("--runs <count>", "runs of each case", Number, 3)
  .option("--traces <folder>", "the folder of Alibaba's openb_*.csv")
  .option("--keep <folder>", "write the inputs here and leave them, as for a profile")
  .parse()
  .opts();

const folder = keep ?? mkdtempSync(join(tmpdir(), "sennit-bench-"));
mkdirSync(folder, { recursive: true });

function input(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return ["-f", join(folder, name)];
}

const snapshot = input("snapshot.json", largeSnapshot());
const change = input("change.yaml", changeYaml());
const examples = ["-f", join(projectRoot, "examples")];
const yarn = (file: string) => join(projectRoot, "test/yarn/fixtures", file);

const GIVE_UP_MS = 60_000;

type Case = [name: string, args: string[], goalMs?: number];

const cases: Case[] = [
  ["--help", ["--help"], 150],
  ["simulate the examples", ["simulate", ...examples]],
  ["explain in the examples", ["explain", "greedy", ...examples]],
  ["import capacity-scheduler", ["import", "capacity-scheduler", yarn("capacity-scheduler.xml")]],
  ["import service", ["import", "service", yarn("service.json")]],
  ["import placement", ["import", "placement", "zk(3),NOTIN,NODE,zk"]],
  ...(traces ? [["simulate the trace", ["simulate", ...input("trace.yaml", traceYaml(traces))], 5000] as Case] : []),
  ...Object.entries(STUCK).map(([why, pod]): Case => [`snapshot: explain ${why}`, ["explain", pod, ...snapshot], 5000]),
  ["snapshot: explain a change", ["explain", ...snapshot, ...change], 5000],
  ["snapshot: simulate", ["simulate", ...snapshot]],
  ["snapshot: simulate a change", ["simulate", ...snapshot, ...change]],
  ["snapshot: validate a change", ["validate", ...snapshot, ...change]],
  ...["queues", "partitions", "attributes", "nodes"].map((name): Case => [`snapshot: ${name}`, [name, ...snapshot]]),
  ["snapshot: partitions assign", ["partitions", "assign", "gpu", "node-77", "--dry-run", ...snapshot]],
  ["snapshot: attributes assign", ["attributes", "assign", "java=8", "node-77", "--dry-run", ...snapshot]],
];

function timed(args: string[]) {
  const result = measure(args, { timeoutMs: GIVE_UP_MS });
  if (result.status !== 0 && result.wall < Infinity)
    throw new Error(`sennit ${args.join(" ")} failed: ${result.stderr}`);
  return result;
}

try {
  const rows = cases
    .filter(([name]) => new RegExp(only).test(name))
    .map(([name, args, goalMs]) => {
      const results = Array.from({ length: runs }, () => timed(args));
      const sorted = (key: "wall" | "cpu" | "mib") =>
        results.map((each) => Math.round(each[key])).sort((a, b) => a - b);
      const [wall, cpu, mib] = (["wall", "cpu", "mib"] as const).map((key) => sorted(key)[runs >> 1]);
      const goal = goalMs ? `${goalMs}: ${wall < goalMs ? "met" : "MISSED"}` : "";
      if (wall === Infinity) return [name, `over ${GIVE_UP_MS}`, "", "", goal];
      return [name, `${wall} (${sorted("wall")[0]} to ${sorted("wall").at(-1)})`, String(cpu), String(mib), goal];
    });
  console.log(table([["CASE", "MEDIAN MS", "CPU MS", "PEAK MIB", "GOAL MS"], ...rows]).join("\n"));
} finally {
  if (!keep) rmSync(folder, { recursive: true });
}
