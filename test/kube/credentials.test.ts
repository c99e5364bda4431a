import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Connections } from "../../src/kube/connections.ts";
import { credentialsReader } from "../../src/kube/credentials.ts";
import { findContext } from "../../src/kube/kubeconfig.ts";

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "sennit-"));
  vi.stubEnv("HOME", home).stubEnv("KUBECONFIG", undefined).stubEnv("KUBERNETES_SERVICE_HOST", undefined);
});
afterEach(() => {
  vi.unstubAllEnvs().useRealTimers();
  rmSync(home, { recursive: true });
});

function write(name: string, text: string) {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const config = (name: string, user = `{token: ${name}-secret}`, scheme = "https") => `
current-context: ${name}
contexts: [{name: ${name}, context: {cluster: ${name}, user: me, namespace: ${name}-team}}]
clusters: [{name: ${name}, cluster: {server: "${scheme}://${name}.invalid"}}]
users: [{name: me, user: ${user}}]
`;
const read = (choice = {}) => credentialsReader(choice)(false);

test("the flag beats KUBECONFIG, which beats the home folder", async () => {
  write(".kube/config", config("home"));
  expect((await read()).namespace).toBe("home-team");
  vi.stubEnv("KUBECONFIG", write("variable", config("variable")));
  expect((await read()).namespace).toBe("variable-team");
  expect((await read({ kubeconfig: write("flag", config("flag")) })).namespace).toBe("flag-team");
});

test("KUBECONFIG's files merge with the first winning, and missing or empty ones are skipped", async () => {
  const files = [join(home, "missing"), write("empty", ""), write("a", config("a")), write("b", config("b"))];
  vi.stubEnv("KUBECONFIG", files.join(delimiter));
  expect((await read()).server.host).toBe("a.invalid");
  const other = await read({ context: "b" });
  expect([other.server.host, other.headers.authorization]).toEqual(["b.invalid", "Bearer a-secret"]);
});

test("paths are relative to the kubeconfig, which may have a BOM and CRLF", async () => {
  write("deep/token", "from-file\r\n");
  write("deep/me.crt", "certificate");
  const user = `{tokenFile: token, client-certificate: me.crt, client-key-data: ${btoa("key")}}`;
  const kubeconfig = write("deep/config", `\uFEFF${config("a", user).replaceAll("\n", "\r\n")}`);
  expect(await read({ kubeconfig })).toMatchObject({
    headers: { authorization: "Bearer from-file" },
    tls: { cert: "certificate", key: "key", rejectUnauthorized: true },
  });
});

test("a token stands in for a missing token file, and merge keys are applied", async () => {
  const kubeconfig = write("config", config("a", "{<<: {token: stated}, tokenFile: gone}"));
  expect((await read({ kubeconfig })).headers.authorization).toBe("Bearer stated");
});

test("an OIDC provider's token is sent while it lasts", async () => {
  const token = `e30.${Buffer.from('{"exp":99999999999}').toString("base64url")}.signature`;
  const kubeconfig = write("config", config("a", `{auth-provider: {name: oidc, config: {id-token: ${token}}}}`));
  expect((await read({ kubeconfig })).headers.authorization).toBe(`Bearer ${token}`);
});

test("no token is sent over plain HTTP", async () => {
  expect((await read({ kubeconfig: write("config", config("a", undefined, "http")) })).headers).toEqual({});
});

test("in a pod, the service account is used", () => {
  write("account/token", "secret");
  write("account/namespace", "sennit-system");
  vi.stubEnv("KUBERNETES_SERVICE_HOST", "::1").stubEnv("KUBERNETES_SERVICE_PORT", "6443");
  expect(findContext({}, join(home, "account"))).toEqual({
    cluster: { server: "https://[::1]:6443", "certificate-authority": join(home, "account/ca.crt") },
    user: { tokenFile: join(home, "account/token") },
    namespace: "sennit-system",
  });
});

test.each([
  [() => ({}), "No kubeconfig found"],
  [() => ({ kubeconfig: join(home, "missing") }), "Cannot read the kubeconfig"],
  [() => ({ kubeconfig: write("config", "") }), "no current context"],
  [() => ({ kubeconfig: write("config", config("a")), context: "b" }), 'no context "b". Its contexts: a.'],
  [() => ({ kubeconfig: write("config", config("a", "{tokenFile: gone}")) }), "gone"],
  [() => ({ kubeconfig: write("config", config("a", "{token: a-secret")) }), "Cannot read the kubeconfig"],
  [() => ({ kubeconfig: write("config", config("a", undefined, "http s")) }), "is not a URL"],
])("an unusable set-up says why, and quotes no secret (%#)", async (choice, message) => {
  const error = await read(choice()).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("a-secret");
});

test("credentials are read again each minute, but never those of another cluster or context", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const reader = vi.fn(credentialsReader({ kubeconfig: write("config", config("a")) }));
  const connections = new Connections(await reader(false), reader);
  const afterRewriting = async (text: string) => {
    write("config", text);
    vi.advanceTimersByTime(60_000);
    await Promise.allSettled(reader.mock.results.map(({ value }) => value));
    await new Promise(setImmediate);
    return connections.credentials.headers.authorization;
  };
  const { pools } = connections;
  expect(await afterRewriting(config("a", "{token: second}"))).toBe("Bearer second");
  expect(await afterRewriting("half-written: [")).toBe("Bearer second");
  expect(await afterRewriting(config("a").replace("a.invalid", "b.invalid"))).toBe("Bearer second");
  expect(await afterRewriting(config("b").replace("b.invalid", "a.invalid"))).toBe("Bearer second");
  expect(connections.pools).toBe(pools);
  await afterRewriting(config("a", `{client-certificate-data: ${btoa("renewed")}}`));
  expect(connections.pools).not.toBe(pools);
  await connections.close();
});
