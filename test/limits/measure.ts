import { spawnSync } from "node:child_process";
import { sennitProgram } from "../rig/controller.ts";

// The process reports its own use as it exits, on a pipe of its own.
const REPORTER = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

interface Caps {
  timeoutMs: number;
  heapMib?: number;
}

/** Runs the built program to its end. One that passes a cap is killed, and its figures are Infinity. */
export function measure(args: string[], { timeoutMs, heapMib }: Caps) {
  const flags = ["--import", REPORTER, ...(heapMib ? [`--max-old-space-size=${heapMib}`] : [])];
  const start = performance.now();
  const { status, stdout, stderr, output } = spawnSync(process.execPath, [...flags, sennitProgram, ...args], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: timeoutMs,
    killSignal: "SIGKILL",
  });
  const wall = performance.now() - start;
  if (status === null) return { status, stdout, stderr, wall: Infinity, cpu: Infinity, mib: Infinity };
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]!);
  return { status, stdout, stderr, wall, cpu: (userCPUTime + systemCPUTime) / 1000, mib: maxRSS / 1024 };
}
