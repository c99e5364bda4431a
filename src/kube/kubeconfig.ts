// The client library has a loader, but it ignores `tokenFile` and `as-groups`, merges KUBECONFIG's files unlike
// kubectl, falls back to localhost:8080, and takes over a second to import.
import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";

export interface KubeconfigChoice {
  kubeconfig?: string;
  context?: string;
}

export interface ClusterEntry {
  server: string;
  "certificate-authority"?: string;
  "certificate-authority-data"?: string;
  "insecure-skip-tls-verify"?: boolean;
  "tls-server-name"?: string;
  "proxy-url"?: string;
  extensions?: { name: string; extension: unknown }[];
}

export interface ExecEntry {
  apiVersion?: string;
  command: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  provideClusterInfo?: boolean;
  interactiveMode?: "Never" | "IfAvailable" | "Always";
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  "client-certificate"?: string;
  "client-certificate-data"?: string;
  "client-key"?: string;
  "client-key-data"?: string;
  as?: string;
  "as-uid"?: string;
  "as-groups"?: string[];
  "as-user-extra"?: Record<string, string[]>;
  exec?: ExecEntry;
  "auth-provider"?: object;
}

/** One context, with its file paths made absolute. */
export interface KubeContext {
  /** A pod's service account has none. */
  name?: string;
  cluster: ClusterEntry;
  user: UserEntry;
  namespace?: string;
}

interface KubeconfigFile {
  "current-context"?: string;
  clusters?: { name: string; cluster?: ClusterEntry }[];
  users?: { name: string; user?: UserEntry }[];
  contexts?: { name: string; context?: { cluster?: string; user?: string; namespace?: string } }[];
}

const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Looks where kubectl does: the flag, else KUBECONFIG, else ~/.kube/config, else the pod's service account. */
export function findContext(choice: KubeconfigChoice, accountFolder: string = SERVICE_ACCOUNT_FOLDER): KubeContext {
  if (choice.kubeconfig) return selectContext([readKubeconfig(choice.kubeconfig)], choice.context);
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const candidates = KUBECONFIG ? KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
  const paths = candidates.filter((path) => existsSync(path));
  if (paths.length > 0) return selectContext(paths.map(readKubeconfig), choice.context);

  const tokenFile = join(accountFolder, "token");
  if (!host || choice.context || !existsSync(tokenFile)) {
    throw new Error(`No kubeconfig found at ${candidates.join(" or ")}. Pass --kubeconfig or set KUBECONFIG.`);
  }
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { server, "certificate-authority": join(accountFolder, "ca.crt") },
    user: { tokenFile },
    namespace: readFileSync(join(accountFolder, "namespace"), "utf8").trim(),
  };
}

/** As in kubectl, the first file to set a name wins. */
function selectContext(files: KubeconfigFile[], wanted: string | undefined): KubeContext {
  const name = wanted || files.map((file) => file["current-context"]).find(Boolean);
  if (!name) throw new Error("The kubeconfig has no current context. Pass --context.");
  const contexts = files.flatMap((file) => file.contexts ?? []);
  const context = contexts.find((entry) => entry.name === name)?.context;
  if (!context) {
    const known = contexts.map((entry) => entry.name).join(", ") || "none";
    throw new Error(`The kubeconfig has no context "${name}". Its contexts: ${known}.`);
  }
  const cluster = files.flatMap((file) => file.clusters ?? []).find((entry) => entry.name === context.cluster)?.cluster;
  if (!cluster?.server) throw new Error(`The kubeconfig gives no server for the context "${name}".`);
  const user = files.flatMap((file) => file.users ?? []).find((entry) => entry.name === context.user);
  if (context.user && !user) throw new Error(`The kubeconfig has no user "${context.user}".`);
  return { name, cluster, user: user?.user ?? {}, namespace: context.namespace || undefined };
}

function readKubeconfig(path: string): KubeconfigFile {
  try {
    const documents = loadAll(readFileSync(path, "utf8"), { schema: CORE_SCHEMA.withTags(mergeTag) });
    const file = (documents.find(Boolean) ?? {}) as KubeconfigFile;
    const absolute = (relative?: string): string | undefined => relative && resolve(dirname(path), relative);
    for (const { cluster } of file.clusters ?? []) {
      if (cluster) cluster["certificate-authority"] = absolute(cluster["certificate-authority"]);
    }
    for (const { user } of file.users ?? []) {
      if (!user) continue;
      for (const key of ["tokenFile", "client-certificate", "client-key"] as const) user[key] = absolute(user[key]);
      if (user.exec?.command.includes("/")) user.exec.command = resolve(dirname(path), user.exec.command);
    }
    return file;
  } catch (error) {
    // The parser's full message quotes the lines around the fault, which may hold a token.
    const problem = error instanceof YAMLException ? error.toString(true) : (error as Error).message;
    throw new Error(`Cannot read the kubeconfig ${path}: ${problem}`);
  }
}
