#!/usr/bin/env node
// Each command imports its code only when it runs, so that none pays for another's libraries.
import { createRequire } from "node:module";
import { Command, Option } from "commander";
import { PARTITION_LABEL, SCHEDULER_NAME } from "../api/keys.ts";
import type { CleanupFlags } from "../cli/cleanup.ts";
import type { ControllerFlags } from "../cli/controller.ts";
import { printNote } from "../cli/output.ts";
import { DEFAULT_SETTINGS } from "../core/model/settings.ts";
import { addAdminCommands } from "./admin-commands.ts";
import {
  appendedSchedulerName,
  choice,
  parseDuration,
  parseNamespace,
  parsePort,
  parseTaintKey,
  parseTimeout,
  withClusterFlags,
} from "./flags.ts";
import { fromKubectlSpelling } from "./kubectl-spelling.ts";
import { addSimulationCommands } from "./simulation-commands.ts";

const program = new Command("sennit")
  .description(
    "A Kubernetes scheduler with node partitions, node attributes, capacity queues and placement constraints",
  )
  .option("-V, --version", "print the version")
  .on("option:version", () => {
    console.log(createRequire(import.meta.url)("../../package.json").version);
    process.exit(0);
  });

withClusterFlags(program.command("controller"))
  .description("label nodes and schedule pods")
  .option(
    "-n, --namespace <name>",
    "the controller's own namespace, for its Lease and Cluster policies",
    parseNamespace,
    DEFAULT_SETTINGS.namespace,
  )
  .option("--port <number>", "the port of /healthz, /readyz and /metrics", parsePort, 8080)
  .option("--bind-address <address>", "the address to serve them on", "127.0.0.1")
  .option(
    "--scheduler-name <name>",
    `a schedulerName to answer to; may repeat (default: ${SCHEDULER_NAME})`,
    appendedSchedulerName,
  )
  .option("--trust-user-annotations", "believe sennit.dev/user and sennit.dev/groups; needs the admission policy")
  .option("--no-preemption", "never evict a pod, to make room or to release a gang")
  .option("--fail-refused-after <duration>", "mark a pod Failed once it has been refused this long", parseDuration)
  .addOption(
    new Option("--gang-timeout <duration>", "release a gang that has run below its size this long")
      .argParser(parseTimeout)
      .default(DEFAULT_SETTINGS.gangTimeoutMs, `${DEFAULT_SETTINGS.gangTimeoutMs / 60_000}m`),
  )
  .option("--taint-key <key>", "the key of the taint on partitions' nodes", parseTaintKey, PARTITION_LABEL)
  .addOption(
    choice("--log-level <level>", "how much to log", ["trace", "debug", "info", "warn", "error"]).default("info"),
  )
  .action(async (flags: ControllerFlags) => (await import("../cli/controller.ts")).runController(flags));

addSimulationCommands(program);
addAdminCommands(program);

withClusterFlags(program.command("cleanup"))
  .description("remove Sennit's labels and taint from every node, once the controller has stopped")
  .option("-n, --namespace <name>", "the controller's namespace (default: look for its Lease in all)", parseNamespace)
  .option("--taint-key <key>", "one more key to take for Sennit's taint", parseTaintKey, PARTITION_LABEL)
  .option("--dry-run", "only list the nodes that would be cleaned")
  .action(async (flags: CleanupFlags) => (await import("../cli/cleanup.ts")).runCleanup(flags));

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await program.parseAsync(fromKubectlSpelling(process.argv.slice(2)), { from: "user" });
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  for (const line of `error: ${message}`.split("\n")) printNote(line);
  process.exitCode = 1;
}
