import { type Command, InvalidArgumentError, Option } from "commander";
import { readDuration } from "../cli/duration.ts";

/** The flags by which kubectl chooses a cluster. */
export function withClusterFlags(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig to use (default: $KUBECONFIG, ~/.kube/config or the pod's account)")
    .option("--context <name>", "the kubeconfig's context to use");
}

/** Where a command finds the state: in files, or else in a cluster. They fill in `SourceFlags`. */
export function withSourceFlags(command: Command): Command {
  return withSetupFlags(
    withClusterFlags(withFileFlags(command)).option("--cluster", "put the files on top of the cluster's state"),
  );
}

/** They are rarely needed, since a cluster and a snapshot both tell how their controller was started. */
export function withSetupFlags(command: Command): Command {
  return command
    .optionsGroup("If the controller's settings differ from those found (for files alone, the chart's):")
    .option("--controller-namespace <name>", "its own namespace, where Cluster policies count", parseNamespace)
    .option("--scheduler-name <name>", "a schedulerName that it answers to; may repeat", appendedSchedulerName)
    .option("--trust-user-annotations", "it believes sennit.dev/user and sennit.dev/groups")
    .option("--no-trust-user-annotations", "it does not")
    .option("--preemption", "it evicts pods to make room")
    .option("--no-preemption", "it does not")
    .optionsGroup("Options:");
}

function withFileFlags(command: Command): Command {
  return command
    .option(
      "-f, --filename <path>",
      "a file of manifests, a snapshot, a folder of them, or - for standard input; may repeat",
      appendedPaths,
    )
    .option("-R, --recursive", "read subfolders too")
    .option("-n, --namespace <name>", "the namespace of a pod or manifest that names none", parseNamespace);
}

export function withOutputFlag(command: Command): Command {
  return command.addOption(choice("-o, --output <format>", "print data instead of text", ["json", "yaml"]));
}

/** In any letter case. */
export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    const found = choices.find((each) => each.toLowerCase() === text.toLowerCase());
    if (found) return found;
    throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
  });
}

/** In milliseconds. */
export function parseDuration(text: string): number {
  const ms = readDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Give a duration such as 30s, 5m or 1h30m.");
  return ms;
}

/** People may take zero for "never", and it would mean "at once". */
export function parseTimeout(text: string): number {
  const ms = parseDuration(text);
  if (ms === 0) throw new InvalidArgumentError("Give a duration above zero.");
  return ms;
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

export function parseNamespace(text: string): string {
  if (/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError("A namespace's name is up to 63 lower-case letters, digits and hyphens.");
}

export function parseTaintKey(text: string): string {
  if (text.startsWith("node.kubernetes.io/"))
    throw new InvalidArgumentError("Taints under node.kubernetes.io/ mark a node as out of service.");
  if (/^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError("Give a label key such as example.com/partition.");
}

/** For a flag that may repeat. */
export function appended(value: string, values: readonly string[] = []): string[] {
  return [...values, value];
}

/** Like kubectl's `-f`, it takes several joined by commas. */
function appendedPaths(text: string, paths: readonly string[] = []): string[] {
  if (/^https?:\/\//.test(text)) throw new InvalidArgumentError("Download it first, or pipe it to -f -.");
  return [...paths, ...text.split(",")];
}

/** A name that no pod can have would leave every pod waiting, with no word of why. */
export function appendedSchedulerName(name: string, names?: readonly string[]): string[] {
  if (/^[^\s,]+$/.test(name)) return appended(name, names);
  throw new InvalidArgumentError("Give one name, and repeat the flag for another.");
}
