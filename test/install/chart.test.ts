import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { dashboardFiles } from "../../scripts/dashboards.ts";
import { deployFiles } from "../../scripts/deploy.ts";
import { readManifests } from "../rig/objects.ts";
import { run } from "../rig/processes.ts";
import { tool } from "../rig/tools.ts";
import { only, renderChart } from "./chart.ts";

const read = (path: string) => readFileSync(path, "utf8");
const filesIn = (folder: string) =>
  new Map(readdirSync(folder).map((name) => [`${folder}/${name}`, read(`${folder}/${name}`)]));
const podSpec = async (values: object) => only(await renderChart(values), "Deployment").spec.template.spec;

describe("generated files are current (npm run manifests)", () => {
  test("deploy/", async () => expect(filesIn("deploy")).toEqual(await deployFiles()));
  test("the dashboards", () => expect(filesIn("charts/sennit/dashboards")).toEqual(dashboardFiles()));
});

test("helm lint passes", async () => {
  const { stdout } = await run(await tool("helm"), ["lint", "--strict", "--kube-version", "1.30.0", "charts/sennit"]);
  expect(stdout).toContain("0 chart(s) failed");
});

test("actionlint passes", async () => {
  expect(await run(await tool("actionlint"), [".github/workflows/ci.yaml"])).toMatchObject({ code: 0, stdout: "" });
});

test("the chart has the package's version, which is the tag that the workflow publishes", () => {
  const { version } = JSON.parse(read("package.json"));
  expect(readManifests("charts/sennit/Chart.yaml")).toMatchObject([{ version, appVersion: version }]);
});

test("the install guide has a row for every value", () => {
  const guide = read("docs/install.md");
  const [values = {}] = readManifests("charts/sennit/values.yaml");
  expect(Object.keys(values).filter((key) => !guide.includes(`\`${key}`))).toEqual([]);
});

test.each([
  [{ replica: 3 }, "replica"],
  [{ admission: { enable: false } }, "enable"],
  [{ schedulerNames: [] }, "schedulerNames"],
  [{ schedulerNames: ["default-scheduler"] }, "schedulerNames"],
  [{ taintKey: "it's" }, "taintKey"],
  [{ failRefusedAfter: "five minutes" }, "failRefusedAfter"],
  [{ image: { tag: 1.1 } }, "tag"],
  [{ admission: { delegates: [{ kind: "ServiceAccount", name: "operator" }] } }, "namespace"],
])("the values %j are refused", async (values, field) => {
  await expect(renderChart(values)).rejects.toThrow(new RegExp(`schema[^]*${field}`));
});

test.each([
  [{ image: { repository: "example.com:5000/sennit:0.1.0" } }, "takes no tag"],
  [{ taintKey: "node.kubernetes.io/unschedulable" }, "out of service"],
  [{ gangTimeout: "0s" }, "above zero"],
])("the values %j are refused, with the reason", async (values, reason) => {
  await expect(renderChart(values)).rejects.toThrow(reason);
});

test("values reach the command line", async () => {
  const values = { schedulerNames: ["sennit", "yarn"], taintKey: "a.io/b", preemption: false, failRefusedAfter: "5m" };
  const { containers, tolerations } = await podSpec(values);
  expect(containers[0].args).toEqual(
    expect.arrayContaining([
      "--scheduler-name=sennit",
      "--scheduler-name=yarn",
      "--taint-key=a.io/b",
      "--no-preemption",
      "--fail-refused-after=5m",
      "--trust-user-annotations",
    ]),
  );
  expect(tolerations).toMatchObject([{ key: "a.io/b" }]);
});

test("without the policies, claimed users are not trusted and no role relies on them", async () => {
  const objects = await renderChart({ admission: { enabled: false } });
  expect(JSON.stringify(objects)).not.toMatch(/trust-user-annotations|ValidatingAdmissionPolicy|sennit-queue-editor/);
});

test("a digest takes the place of the tag", async () => {
  const digest = `sha256:${"a".repeat(64)}`;
  const { containers } = await podSpec({ image: { repository: "example.com:5000/sennit", tag: "1", digest } });
  expect(containers[0].image).toBe(`example.com:5000/sennit@${digest}`);
});

test("the monitoring objects carry the rules and dashboards whole, and find the controller's port", async () => {
  const on = { enabled: true, labels: { release: "stack" } };
  const objects = await renderChart({ serviceMonitor: on, prometheusRule: on, dashboards: on });
  expect([only(objects, "PrometheusRule").spec]).toEqual(readManifests("charts/sennit/prometheus/alerts.yaml"));
  expect(Object.values(only(objects, "ConfigMap").data).map((text) => JSON.parse(String(text)))).toEqual(
    [...dashboardFiles().values()].map((text) => JSON.parse(text)),
  );
  const { metadata, spec } = only(objects, "ServiceMonitor");
  expect(metadata.labels.release).toBe("stack");
  expect(only(objects, "Service")).toMatchObject({
    metadata: { labels: spec.selector.matchLabels },
    spec: { ports: [{ name: spec.endpoints[0].port }] },
  });
});
