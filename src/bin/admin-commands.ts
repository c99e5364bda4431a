import { type Command, Option } from "commander";
import { appended, choice, parseNamespace, parsePort, withOutputFlag, withSourceFlags } from "./flags.ts";

const partitionEdits = () => import("../cli/edits/partitions.ts");
const attributeEdits = () => import("../cli/edits/attributes.ts");
const importers = () => import("../cli/import.ts");

/** The listings, the edits of partitions and attributes, the importers and the web page. */
export function addAdminCommands(program: Command): void {
  listing(program, "queues [queue]", "show the queue tree, or one subtree, with use against guarantee")
    .option("-p, --partition <name>", "only this partition")
    .option("-r, --resource <name>", "the resource to show (default: the one that each queue is fullest of)")
    .action(async (queue, flags) => (await import("../cli/listings/queues.ts")).listQueues(queue, flags));

  addPartitionCommands(program);
  addAttributeCommands(program);

  listing(program, "nodes [names...]", "list nodes with their partition, use and attributes")
    .option("-p, --partition <name>", "only this partition's nodes")
    .option("-a, --attribute <name[=value]>", "only nodes with this attribute; may repeat", appended)
    .option("-l, --selector <labels>", "only nodes with these labels")
    .action(async (names, flags) => (await import("../cli/listings/nodes.ts")).listNodes(names, flags));

  addImportCommands(program);

  withSourceFlags(program.command("ui"))
    .description("serve a read-only web page of partitions, queues and waiting pods on 127.0.0.1")
    .option("--port <number>", "the port to serve it on; 0 takes a free one", parsePort, 8470)
    .action(async (flags) => (await import("../cli/ui/serve.ts")).runUi(flags));
}

function addPartitionCommands(program: Command): void {
  const partitions = listing(
    program,
    "partitions [names...]",
    "list partitions; add or remove one; assign nodes",
  ).action(async (names, flags) => (await import("../cli/listings/partitions.ts")).listPartitions(names, flags));

  withNodes(edit(partitions, "add <name> [nodes...]", "create a partition of these nodes"))
    .alias("create")
    .option("-l, --selector <labels>", "also take every node with these labels, now and later")
    .option("--no-exclusive", "lend its idle room to pods that do not fit in the default partition")
    .addOption(choice("--strategy <name>", "fill the emptiest node first, or the fullest", ["Spread", "Pack"]))
    .addOption(choice("--other-schedulers <rule>", "whether others' pods may use its nodes", ["Deny", "Allow"]))
    .action(async (name, nodes, _, self) => (await partitionEdits()).addPartition(name, nodes, self.optsWithGlobals()));

  edit(partitions, "remove <names...>", "delete partitions; their nodes keep their pods")
    .alias("delete")
    .action(async (names, _, self) => (await partitionEdits()).removePartitions(names, self.optsWithGlobals()));

  withNodes(edit(partitions, "assign <name> <nodes...>", "move nodes into a partition, or back to default")).action(
    async (name, nodes, _, self) => (await partitionEdits()).assignPartition(name, nodes, self.optsWithGlobals()),
  );
}

function addAttributeCommands(program: Command): void {
  const attributes = listing(program, "attributes [names...]", "list attributes; add or remove one; assign values")
    .option("--by-node", "list each node's attributes instead; the names are then nodes")
    .action(async (names, flags) => (await import("../cli/listings/attributes.ts")).listAttributes(names, flags));
  const withValueFlags = (command: Command): Command =>
    withNodes(command).option(
      "-l, --selector <labels>",
      "give the value to every node with these labels, now and later",
    );

  withValueFlags(
    edit(attributes, "add <name[=value]> [nodes...]", "create an attribute, with a first value or a source"),
  )
    .alias("create")
    .addOption(choice("--type <type>", "how its values compare", ["String", "Boolean", "Number", "Version"]))
    .option("--from-label <key>", "read each node's value from this label")
    .option("--from-annotation <key>", "or from this annotation")
    .option("--from-field <path>", "or from this field, such as status.nodeInfo.kernelVersion")
    .action(async (pair, nodes, _, self) => (await attributeEdits()).addAttribute(pair, nodes, self.optsWithGlobals()));

  withNodes(edit(attributes, "remove <name> [nodes...]", "take an attribute from these nodes, or else delete it"))
    .alias("delete")
    .action(async (name, nodes, _, self) =>
      (await attributeEdits()).removeAttribute(name, nodes, self.optsWithGlobals()),
    );

  withValueFlags(edit(attributes, "assign <name[=value]> [nodes...]", "give nodes a value")).action(
    async (pair, nodes, _, self) => (await attributeEdits()).assignAttribute(pair, nodes, self.optsWithGlobals()),
  );
}

function addImportCommands(program: Command): void {
  const parent = program.command("import").description("turn YARN's configuration into manifests");
  const importer = (usage: string, description: string): Command =>
    withOutputFlag(parent.command(usage).description(description))
      // An alias may put these before every command.
      .addOption(new Option("--kubeconfig <file>").hideHelp())
      .addOption(new Option("--context <name>").hideHelp());
  const namespaced = (command: Command): Command =>
    command.option("-n, --namespace <name>", "the namespace to write into the manifests", parseNamespace);

  importer("capacity-scheduler <file>", "a capacity-scheduler.xml, or - for standard input, as Queues").action(
    async (file, flags) => (await importers()).importSchedulerFile(file, flags),
  );

  namespaced(importer("service <file>", "a service spec, or -, as workloads and PlacementPolicies")).action(
    async (file, flags) => (await importers()).importServiceFile(file, flags),
  );

  namespaced(importer("placement <spec>", "a constraint string such as 'zk(3),NOTIN,NODE,zk', or -, as the same"))
    .option("--application <name>", "make the policies cover this application only")
    .action(async (spec, flags) => (await importers()).importConstraints(spec, flags));
}

function listing(program: Command, usage: string, description: string): Command {
  return withOutputFlag(withSourceFlags(program.command(usage).description(description)));
}

/** It takes its parent's flags for the source and the output. */
function edit(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .configureHelp({ showGlobalOptions: true })
    .option("--dry-run", "say what would change, and change nothing");
}

function withNodes(command: Command): Command {
  return command.option("--allow-unknown-nodes", "accept the names of nodes that have not joined yet");
}
