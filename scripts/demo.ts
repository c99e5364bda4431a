// Runs examples/ on a real control plane on loopback, and prints what became of each pod. With --keep it stays up.
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Api, Manifest } from "../test/rig/api.ts";
import { startCluster } from "../test/rig/cluster.ts";
import { sennitProgram, startController } from "../test/rig/controller.ts";
import { startKubelet } from "../test/rig/kubelet.ts";
import { condition } from "../test/rig/objects.ts";
import { scratchFolder } from "../test/rig/processes.ts";
import { tool } from "../test/rig/tools.ts";
import { eventually } from "../test/rig/waiting.ts";

const { keep } = parseArgs({ options: { keep: { type: "boolean" } } }).values;

console.error("Starting etcd, kube-apiserver and kube-controller-manager on 127.0.0.1");
const cluster = await startCluster({ crds: false, controllerManager: true });
try {
  await kubectl("apply", "-f", "crds/");
  await kubectl("wait", "--for=condition=Established", "-f", "crds/");
  await kubectl("apply", "-f", "examples/");
  // With only some of the disks to choose from, ZooKeeper could take one that HBase needs.
  await kubectl("wait", "--for=jsonpath={.status.phase}=Available", "--timeout=120s", "persistentvolumes", "--all");
  console.error("Starting sennit controller");
  await startKubelet(cluster);
  await startController(cluster);
  report(await eventually(() => settledPods(cluster.api), { timeout: 120_000, interval: 250 }));
  if (keep) await stayUp();
} finally {
  await cluster.stop();
}

/** A newcomer has neither kubectl nor the plugin yet. */
async function stayUp() {
  const bin = scratchFolder().path;
  symlinkSync(await tool("kubectl"), join(bin, "kubectl"));
  for (const name of ["sennit", "kubectl-sennit"]) symlinkSync(sennitProgram, join(bin, name));
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  console.log(`
The cluster stays up until Ctrl-C. In another shell:

export KUBECONFIG=${cluster.kubeconfig} PATH=${bin}:$PATH
kubectl sennit queues
kubectl sennit explain greedy`);
  await stopped;
}

async function kubectl(...args: string[]) {
  console.error(`kubectl ${args.join(" ")}`);
  await cluster.kubectl(args);
}

/** Every pod, once the workloads all run and each of the other pods has a node or a reason. */
async function settledPods(api: Api) {
  for (const kind of ["Deployment", "StatefulSet", "Job"]) {
    for (const { metadata, spec, status } of await api.list(kind)) {
      const isReady = (status.readyReplicas ?? status.ready) === (spec.replicas ?? spec.parallelism);
      if (!isReady) throw new Error(`The ${kind} ${metadata.name} has not started.`);
    }
  }
  const pods = await api.list("Pod");
  const unanswered = pods.find((pod) => !condition(pod, "PodScheduled"));
  if (unanswered) throw new Error(`The pod ${nameOf(unanswered)} has neither a node nor a reason.`);
  return pods;
}

function report(pods: Manifest[]) {
  const rows = [["POD", "NODE", "PARTITION", "QUEUE"]];
  for (const pod of pods.filter(({ spec }) => spec.nodeName)) {
    const assigned = (key: string) => pod.metadata.annotations[`sennit.dev/assigned-${key}`];
    rows.push([nameOf(pod), pod.spec.nodeName, assigned("partition"), assigned("queue")]);
  }
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column].length)) + 3;
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widthOf(column))).join(""));
  console.log(`\n${lines.map((line) => line.trimEnd()).join("\n")}\n\nWaiting, on purpose:`);
  for (const pod of pods.filter(({ spec }) => !spec.nodeName)) {
    const { reason, message } = condition(pod, "PodScheduled")!;
    console.log(`\n${nameOf(pod)}: ${reason}\n  ${message}`);
  }
}

function nameOf({ metadata }: Manifest) {
  return `${metadata.namespace}/${metadata.name}`;
}
