import { BlockList, isIP } from "node:net";

/** Options for undici's EnvHttpProxyAgent, which matches the names in `noProxy`. */
export interface ProxyChoice {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

const LOOPBACK = "127.0.0.0/8,::1/128";

const variable = (name: string): string => process.env[name] || process.env[name.toLowerCase()] || "";

/** As kubectl chooses: the kubeconfig's `proxy-url`, else the environment's proxy, which loopback never uses. */
export function chooseProxy(server: URL, proxyUrl: string | undefined): ProxyChoice | undefined {
  if (proxyUrl) return through("The kubeconfig's proxy-url", proxyUrl, "");
  const name = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const noProxy = variable("NO_PROXY");
  const isDirect = !variable(name) || server.hostname === "localhost" || isInRanges(server, `${LOOPBACK},${noProxy}`);
  return isDirect ? undefined : through(name, variable(name), noProxy);
}

function through(source: string, address: string, noProxy: string): ProxyChoice {
  const url = address.includes("://") ? address : `http://${address}`;
  // The address may hold a password, so it is not quoted.
  if (!URL.canParse(url)) throw new Error(`${source} is not a URL.`);
  return { httpProxy: url, httpsProxy: url, noProxy };
}

/** Clusters are commonly exempted by a range such as 10.96.0.0/12, which undici does not read. */
function isInRanges({ hostname }: URL, list: string): boolean {
  const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const ranges = new BlockList();
  for (const [, start = "", bits] of list.matchAll(/([^,\s]+)\/(\d+)/g)) {
    const width = isIP(start) === 6 ? 128 : 32;
    if (isIP(start) && Number(bits) <= width) ranges.addSubnet(start, Number(bits), familyOf(start));
  }
  const host = hostname.replace(/^\[|\]$/g, "");
  return ranges.check(host, familyOf(host));
}
