import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { measure } from "../../test/limits/measure.ts";
import { CASES } from "./cases.ts";

const options = new Command("npm run bench:limits --")
  .description("Runs the offline commands at Sennit's limits, and at a part of them to show how the cost grows.")
  .option("--only <pattern>", "the cases whose names match", ".")
  .option("--scales <parts>", "parts of the limit", "0.25,1")
  .option("--commands <names>", "the commands to run", "simulate,validate,explain")
  .option("--heap <MiB>", "the cap on the heap", Number, 2048)
  .option("--timeout <seconds>", "the cap on each run", Number, 120)
  .parse()
  .opts();

const caps = { heapMib: options.heap, timeoutMs: options.timeout * 1000 };
const folder = mkdtempSync(join(tmpdir(), "sennit-limits-"));
const file = join(folder, "input");

function run(command: string, starts: number): string {
  const args = [command, ...(command === "explain" ? ["p-0"] : []), "-f", file];
  const { status, stdout, stderr, wall, cpu, mib } = measure(args, caps);
  const started = Number(/^([\d,]+) pods? would start/m.exec(stdout)?.[1].replaceAll(",", ""));
  if (status === 0 && (command !== "simulate" || started === starts))
    return `${(wall / 1000).toFixed(1)} s, ${(cpu / 1000).toFixed(1)} s of CPU, ${Math.round(mib)} MiB`;
  process.exitCode = 1;
  if (status === null) return stderr.includes("out of memory") ? "FAILED: out of memory" : "FAILED: out of time";
  return `FAILED: ${status === 0 ? `${started} pods started, not ${starts}` : (stderr + stdout).slice(0, 200)}`;
}

try {
  for (const [name, { input, starts }] of Object.entries(CASES)) {
    if (!new RegExp(options.only).test(name)) continue;
    console.log(name);
    for (const part of options.scales.split(",").map(Number)) {
      const scale = (limit: number) => Math.floor(limit * part);
      writeFileSync(file, input(scale));
      for (const command of options.commands.split(","))
        console.log(`  ${`${part * 100}%`.padEnd(5)} ${command.padEnd(9)} ${run(command, starts(scale))}`);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
