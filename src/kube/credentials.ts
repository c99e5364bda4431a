import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";
import { type Issued, runExecPlugin } from "./exec-plugin.ts";
import { findContext, type KubeconfigChoice, type UserEntry } from "./kubeconfig.ts";
import { chooseProxy, type ProxyChoice } from "./proxy.ts";

export interface Credentials {
  server: URL;
  proxy: ProxyChoice | undefined;
  namespace: string | undefined;
  tls: { ca?: string; cert?: string; key?: string; servername?: string; rejectUnauthorized: boolean };
  headers: Record<string, string | string[]>;
}

/** Reads the credentials as they are now. `rejected` says that the server refused the last ones. Errors are for users. */
export type CredentialsReader = (rejected: boolean) => Promise<Credentials>;

export function credentialsReader(choice: KubeconfigChoice): CredentialsReader {
  // Someone's `kubectl config use-context` must not move a running program to another cluster or user.
  let { context } = choice;
  let issued: Issued | undefined;
  let provider: KubeConfig | undefined;

  async function fromProvider({ "auth-provider": entry }: UserEntry, rejected: boolean): Promise<string | undefined> {
    if (!entry) return undefined;
    if (rejected || !provider) provider = await loadProvider(entry);
    const request: RequestOptions & { headers: { Authorization?: string } } = { headers: {} };
    await provider.applyToHTTPSOptions(request);
    return request.headers.Authorization;
  }

  return async (rejected) => {
    const { name, cluster, user, namespace } = findContext({ ...choice, context });
    context = name;
    const server = serverUrl(cluster.server);
    const ca = await pem(cluster["certificate-authority-data"], cluster["certificate-authority"]);
    const cert = await pem(user["client-certificate-data"], user["client-certificate"]);
    const stated = await staticAuthorization(user);
    if (user.exec && !stated && !cert) {
      // What a plugin gave is kept until it expires or is refused, because asking again may prompt the user.
      const hasExpired = Date.parse(issued?.expirationTimestamp ?? "") <= Date.now();
      if (!issued || rejected || hasExpired) issued = await runExecPlugin(user.exec, cluster, ca);
    }
    const tls = {
      ca,
      cert: cert ?? issued?.clientCertificateData,
      key: (await pem(user["client-key-data"], user["client-key"])) ?? issued?.clientKeyData,
      servername: cluster["tls-server-name"],
      rejectUnauthorized: cluster["insecure-skip-tls-verify"] !== true,
    };
    const headers = impersonation(user);
    const authorization = stated ?? (issued?.token ? `Bearer ${issued.token}` : await fromProvider(user, rejected));
    // Like kubectl, never send a secret in the clear. Plain HTTP serves `kubectl proxy`, which needs none.
    if (authorization && server.protocol === "https:") headers.authorization = authorization;
    return { server, proxy: chooseProxy(server, cluster["proxy-url"]), namespace, tls, headers };
  };
}

function serverUrl(server: string): URL {
  const url = server.includes("://") ? server : `https://${server}`;
  if (!URL.canParse(url)) throw new Error(`The kubeconfig's server ${JSON.stringify(server)} is not a URL.`);
  return new URL(url);
}

async function pem(base64: string | undefined, path: string | undefined): Promise<string | undefined> {
  if (base64) return Buffer.from(base64, "base64").toString();
  return path ? readFile(path, "utf8") : undefined;
}

async function staticAuthorization({ token, tokenFile, username, password }: UserEntry): Promise<string | undefined> {
  if (tokenFile && (!token || existsSync(tokenFile))) return `Bearer ${(await readFile(tokenFile, "utf8")).trim()}`;
  if (token) return `Bearer ${token}`;
  return username ? `Basic ${Buffer.from(`${username}:${password ?? ""}`).toString("base64")}` : undefined;
}

function impersonation(user: UserEntry): Credentials["headers"] {
  const headers: Credentials["headers"] = {};
  if (user.as) headers["impersonate-user"] = user.as;
  if (user["as-uid"]) headers["impersonate-uid"] = user["as-uid"];
  if (user["as-groups"]) headers["impersonate-group"] = user["as-groups"];
  for (const [key, values] of Object.entries(user["as-user-extra"] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values;
  }
  return headers;
}

/** An `auth-provider`, such as OIDC, is the only reason to pay for the client library's import. */
async function loadProvider(authProvider: object): Promise<KubeConfig> {
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "unused", server: "", skipTLSVerify: false }, { name: "user", authProvider });
  return config;
}
