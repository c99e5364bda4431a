import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { projectRoot, run, startProcess } from "../rig/processes.ts";

test("the demo stays up with --keep, the lines that it prints work, and Ctrl-C leaves nothing behind", async () => {
  const demo = startProcess(process.execPath, ["--import", "tsx", "scripts/demo.ts", "--keep"], { cwd: projectRoot });
  onTestFinished(() => demo.stop().then(() => {}));
  await demo.until(async () => demo.stdout().includes("export "), 240_000);
  const [, lines] = demo.stdout().split("In another shell:");

  const { stdout } = await run("sh", ["-ec", lines]);
  expect(stdout).toContain("└─ storage");
  expect(stdout).toContain("Pod default/greedy has waited");

  expect(await demo.stop("SIGINT")).toMatchObject({ code: 0 });
  const paths = lines.match(/(?<==)\/[^\s:]+/g)!;
  await expect.poll(() => paths.map((path) => existsSync(path))).toEqual([false, false]);
}, 300_000);
