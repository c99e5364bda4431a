import { expect, test } from "vitest";
import { findPod, readPodReference } from "../../src/cli/pod-reference.ts";
import { pod } from "../rig/objects.ts";

const ofWeb = { owner: "web-abc", labels: { "pod-template-hash": "abc" } };
const pods = [
  pod("shop/web-abc-1", { ...ofWeb, spec: { nodeName: "ash" } }),
  pod("shop/web-abc-2", ofWeb),
  pod("jobs/etl"),
  pod("shop/twin"),
  pod("jobs/twin"),
] as never[];

function find(typed: string, namespace?: string) {
  const { metadata } = findPod(pods, readPodReference(typed.split(" ")), namespace, "default");
  return `${metadata.namespace}/${metadata.name}`;
}

test.each([
  ["web-abc-1", "shop/web-abc-1"],
  ["pod web-abc-1", "shop/web-abc-1"],
  ["po/shop/twin", "shop/twin"],
  ["jobs/etl", "jobs/etl"],
  ["web", "shop/web-abc-2"],
  ["shop/web", "shop/web-abc-2"],
  ["deployment.apps/web", "shop/web-abc-2"],
  ["deploy web", "shop/web-abc-2"],
  ["rs/web-abc", "shop/web-abc-2"],
])("%s is %s", (typed, meant) => {
  expect(find(typed)).toBe(meant);
});

test.each([
  ["twin", undefined, "Did you mean shop/twin or jobs/twin?"],
  ["etl", "shop", "Did you mean jobs/etl?"],
  ["deploy/wev", "shop", 'There is no pod of Deployment "wev" in namespace shop. Did you mean web?'],
  ["sts/web", "shop", /^There is no pod of StatefulSet "web" in namespace shop\.$/],
  ["b.yaml c.yaml", undefined, "Name one pod"],
  ["a/shop/twin", undefined, "Name one pod"],
])("%s in %s is refused", (typed, namespace, message) => {
  expect(() => find(typed, namespace)).toThrow(message);
});
