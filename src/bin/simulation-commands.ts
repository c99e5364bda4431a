import type { Command } from "commander";
import { withClusterFlags, withOutputFlag, withSetupFlags, withSourceFlags } from "./flags.ts";

/** The commands that ask the engine questions, and change nothing. */
export function addSimulationCommands(program: Command): void {
  const question = (usage: string, description: string): Command =>
    withOutputFlag(withSourceFlags(program.command(usage).description(description)));
  const ofFiles = (usage: string, description: string): Command =>
    question(usage, description)
      .allowExcessArguments()
      .hook("preAction", ({ args: [stray] }) => {
        if (stray !== undefined) throw new Error(`Each file or folder needs a -f of its own: -f ${stray}`);
      });

  question("explain [pod...]", "say why a pod waits and what would help, for a live pod or workload, or for manifests")
    .option("--node <name>", "also give this node's whole verdict")
    .action(async (words, flags) => (await import("../cli/explain.ts")).runExplain(words, flags));

  ofFiles("simulate", "place manifests without touching a cluster: what would start, wait or be evicted").action(
    async (flags) => (await import("../cli/simulate.ts")).runSimulate(flags),
  );

  ofFiles("validate", "check manifests as the cluster would, and find rules that can never be met").action(
    async (flags) => (await import("../cli/validate.ts")).runValidate(flags),
  );

  withSetupFlags(withClusterFlags(program.command("snapshot [file]")))
    .description("save the cluster's state for -f, to a file or to standard output")
    .action(async (file, flags) => (await import("../cli/snapshot.ts")).runSnapshot(file, flags));
}
