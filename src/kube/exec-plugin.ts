// The client library can run these too, but it hides a plugin's prompts, tells it nothing of the cluster, and is slow
// to import.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import type { ClusterEntry, ExecEntry } from "./kubeconfig.ts";

export interface Issued {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

const CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";

/** Runs a kubeconfig's credential plugin, which may talk to the user on the terminal. `ca` is the cluster's, as PEM. */
export async function runExecPlugin(exec: ExecEntry, cluster: ClusterEntry, ca: string | undefined): Promise<Issued> {
  const fail = (problem: string): never => {
    throw new Error(`The kubeconfig's credential plugin ${exec.command} ${problem}`.trim());
  };
  const interactive = exec.interactiveMode !== "Never" && isatty(0);
  if (exec.interactiveMode === "Always" && !interactive) fail("needs a terminal on standard input.");
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(cluster, ca) : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
  };
  const child = spawn(exec.command, exec.args ?? [], {
    env,
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
  });
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, "close")]).catch(
    (error: NodeJS.ErrnoException) => fail(`cannot be run (${error.code}). ${exec.installHint ?? ""}`),
  );
  if (code !== 0) fail(`failed (${signal ?? `exit code ${code}`}).`);
  const issued = readStatus(output);
  return issued?.token || issued?.clientKeyData ? issued : fail("printed neither a token nor a certificate.");
}

function clusterInfo(cluster: ClusterEntry, ca: string | undefined): object {
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config: cluster.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension,
  };
}

/** The parser's own message would quote the output, which may hold a secret. */
function readStatus(output: string): Issued | undefined {
  try {
    return JSON.parse(output).status;
  } catch {
    return undefined;
  }
}
