import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { credentialsReader } from "../../src/kube/credentials.ts";
import { runSennit } from "../rig/controller.ts";
import { scratchFolder } from "../rig/processes.ts";

const folder = scratchFolder();
afterAll(folder.remove);

const apiVersion = "client.authentication.k8s.io/v1";
const running = (script: string) => ({ apiVersion, command: process.execPath, args: ["-e", script] });
const issuing = (status: string) => running(`console.log(JSON.stringify({ status: ${status} }))`);

function kubeconfigFor(user: object, cluster: object = {}) {
  const path = join(folder.path, "config");
  const config = {
    "current-context": "c",
    contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster: { server: "https://api.invalid", ...cluster } }],
    users: [{ name: "u", user }],
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}
const readerFor = (user: object, cluster?: object) => credentialsReader({ kubeconfig: kubeconfigFor(user, cluster) });

test.each([
  [undefined, 2],
  ["2999-01-01T00:00:00Z", 2],
  ["2001-01-01T00:00:00Z", 3],
])("a token that expires at %s is asked for %d times in three readings, the last after a 401", async (time, runs) => {
  const read = readerFor({
    exec: issuing(`{ token: crypto.randomUUID(), expirationTimestamp: ${JSON.stringify(time)} }`),
  });
  const readings = [await read(false), await read(false), await read(true)];
  expect(new Set(readings.map(({ headers }) => headers.authorization)).size).toBe(runs);
});

test("a plugin gets its variables and, if it asks, the cluster's details, and may issue a certificate", async () => {
  const exec = {
    ...issuing("{ clientCertificateData: process.env.KUBERNETES_EXEC_INFO, clientKeyData: process.env.ROLE }"),
    env: [{ name: "ROLE", value: "admin" }],
    interactiveMode: "Never",
    provideClusterInfo: true,
  };
  const authority = { "certificate-authority-data": btoa("authority") };
  const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "lab" } }];
  const { tls } = await readerFor({ exec }, { ...authority, extensions })(false);
  const cluster = { server: "https://api.invalid", ...authority, config: { audience: "lab" } };
  expect(JSON.parse(tls.cert!)).toEqual({ apiVersion, kind: "ExecCredential", spec: { interactive: false, cluster } });
  expect(tls.key).toBe("admin");
});

test("a plugin is not run beside a stated token", async () => {
  const { headers } = await readerFor({ token: "stated", exec: running("process.exit(1)") })(false);
  expect(headers.authorization).toBe("Bearer stated");
});

test.each([
  [{ command: "./absent", installHint: "Ask your admin." }, /absent cannot be run \(ENOENT\)\. Ask your admin\.$/],
  [running("console.log('secret')"), /printed neither a token nor a certificate\.$/],
  [{ ...running(""), interactiveMode: "Always" }, /needs a terminal/],
])("a plugin that gives nothing is named, with the cause (%#)", async (exec, message) => {
  await expect(readerFor({ exec })(false)).rejects.toThrow(message);
});

test("what a plugin tells its user reaches the terminal", async () => {
  const exec = running("console.error('Enter the code 1234 to log in'); process.exit(3)");
  const { stderr } = await runSennit(["queues", "--kubeconfig", kubeconfigFor({ exec })], { allowFailure: true });
  expect(stderr).toMatch(/^Enter the code 1234 to log in\n.*failed \(exit code 3\)/);
});
