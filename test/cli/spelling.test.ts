import { expect, test } from "vitest";
import { fromKubectlSpelling } from "../../src/bin/kubectl-spelling.ts";
import { runSennit } from "../rig/controller.ts";

test.each([
  ["simulate -f=a=b.yaml -o=json", "simulate -f a=b.yaml -o json"],
  ["--context=prod -n data partitions add gpu", "partitions add gpu --context=prod -n data"],
  ["-n=data explain -- -x=y", "explain -n data -- -x=y"],
  ["partitions remove gpu --dry-run=client", "partitions remove gpu --dry-run"],
  ["--context prod version", "--version"],
  ["nodes -l disk=ssd --help", "nodes -l disk=ssd --help"],
])("%s is read as %s", (typed, read) => {
  expect(fromKubectlSpelling(typed.split(" ")).join(" ")).toBe(read);
});

test("a listing takes kubectl's flags as kubectl does", async () => {
  const { stdout } = await runSennit(["-n", "data", "nodes", "ash", "-f=examples/00-nodes.yaml", "-o=JSON"]);
  expect(JSON.parse(stdout).nodes).toMatchObject([{ name: "ash" }]);
});

test("-f takes files joined by commas", async () => {
  const { stdout } = await runSennit(["partitions", "ssd", "-f", "examples/00-nodes.yaml,examples/10-partitions.yaml"]);
  expect(stdout).toMatch(/^ssd +true +Spread +3 /m);
});

test.concurrent.each([
  ["simulate examples", "needs a -f of its own: -f examples"],
  ["validate -f a.yaml b.yaml", "needs a -f of its own: -f b.yaml"],
  ["simulate -f https://127.0.0.1/a.yaml", "Download it first"],
  ["controller --scheduler-name a,b", "repeat the flag"],
  ["controller --gang-timeout 0", "above zero"],
  ["cleanup --taint-key node.kubernetes.io/unschedulable", "out of service"],
])("%s is told what to type", async (typed, advice) => {
  const result = await runSennit(typed.split(" "), { allowFailure: true });
  expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(advice) });
});

test("an alias that chooses a cluster does not break the importers", async () => {
  expect((await runSennit(["--context", "prod", "import", "placement", "zk(1)"])).stdout).toContain("name: zk");
});
