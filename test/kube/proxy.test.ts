import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { chooseProxy } from "../../src/kube/proxy.ts";

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

const HTTPS_PROXY = "http://gateway.invalid:3128";

test.each([
  ["https://api.invalid", { HTTPS_PROXY }, true],
  ["https://api.invalid", { https_proxy: "gateway.invalid:3128" }, true],
  ["https://api.invalid", { HTTPS_PROXY, https_proxy: "http://other.invalid" }, true],
  ["https://api.invalid", { HTTP_PROXY: HTTPS_PROXY }, false],
  ["http://api.invalid", { HTTP_PROXY: HTTPS_PROXY }, true],
  ["http://api.invalid", { HTTPS_PROXY }, false],
  ["https://localhost:6443", { HTTPS_PROXY }, false],
  ["https://127.0.0.2:6443", { HTTPS_PROXY }, false],
  ["https://[::1]:6443", { HTTPS_PROXY }, false],
  ["https://192.0.2.9", { HTTPS_PROXY, NO_PROXY: "a.invalid, 192.0.2.0/24" }, false],
  ["https://192.0.2.200", { HTTPS_PROXY, NO_PROXY: "192.0.2.0/25,192.0.2.0/99,a/8" }, true],
  ["https://[2001:db8::1]", { HTTPS_PROXY, no_proxy: "2001:db8::/32" }, false],
])("for %s with %o, that a proxy is chosen is %s", (server, env, isChosen) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect(chooseProxy(new URL(server), undefined)?.httpsProxy).toBe(isChosen ? HTTPS_PROXY : undefined);
});

test("a proxy's address that cannot be read is named by its source, and not quoted", () => {
  vi.stubEnv("HTTPS_PROXY", "http://me:secret@gateway.invalid:port");
  expect(() => chooseProxy(new URL("https://api.invalid"), undefined)).toThrow(/^HTTPS_PROXY is not a URL\.$/);
});
