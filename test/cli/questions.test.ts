// simulate, explain and validate as whole processes, with no cluster and no kubeconfig.
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { withProgress } from "../../src/cli/progress.ts";
import { runSennit } from "../rig/controller.ts";
import { node, pod } from "../rig/objects.ts";
import { running, workload, yamlOf } from "../sim/scenes.ts";

const env = { KUBECONFIG: "/nonexistent", KUBERNETES_SERVICE_HOST: undefined };
const sennit = (args: string, input = "") => runSennit(args.split(" "), { input, env, allowFailure: true });
const crowd = yamlOf([node("ash"), workload("Deployment", "web", { replicas: 2 }, { cpu: 3 })]);
const NO_ROOM = "no node in partition default fits: insufficient cpu (needs 3)";

describe.concurrent("simulate", () => {
  test("prints exactly the documented data", async () => {
    const [json, yaml] = await Promise.all(
      ["json", "yaml"].map((format) => sennit(`simulate -f - -n shop -o ${format}`, crowd)),
    );
    const common = { namespace: "shop", queue: "default", partition: "default" };
    expect(JSON.parse(json.stdout)).toEqual({
      pods: [
        { ...common, name: "web-0", node: "ash", reason: null, message: null },
        { ...common, name: "web-1", node: null, reason: "Unschedulable", message: NO_ROOM },
      ],
      evictions: [],
    });
    expect(load(yaml.stdout)).toEqual(JSON.parse(json.stdout));
    expect(json).toMatchObject({ code: 0, stderr: "" });
  });

  test("reads a file as people have it, and goes on past a bad object", async () => {
    const unrelated = "# a comment\n---\n---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\n---\n";
    const bad = "---\napiVersion: v1\nkind: Node\nmetadata:\n  name: elm\n  labels: {jdk: 1.10}\n";
    const { code, stdout, stderr } = await sennit(
      "simulate -f -",
      `\uFEFF${unrelated}${crowd}${bad}`.replaceAll("\n", "\r\n"),
    );
    expect(stdout).toContain("1 pod would start, 1 would wait and 0 would be evicted.");
    expect(stderr).toMatch(
      /^error: <stdin>:\d+: Node\/elm: metadata.labels.jdk: must be text: write "1.10", in quotes\n$/,
    );
    expect(code).toBe(1);
  });

  test.each([
    ["simulate", "Give manifests with -f"],
    ["simulate -f /nonexistent.yaml", "/nonexistent.yaml: no such file"],
    ["simulate -f -", "There are no objects in -"],
    ["simulate --cluster", "No kubeconfig found"],
  ])("%s fails with one line", async (args, message) => {
    expect(await sennit(args)).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(`^error: ${message}.*\n$`),
    });
  });
});

describe.concurrent("explain", () => {
  test("picks the replica that would wait", async ({ expect }) => {
    expect((await sennit("explain -f - --node ash", crowd)).stdout).toMatchInlineSnapshot(`
      "Pod default/web-1 would wait: Unschedulable
        no node in partition default fits: insufficient cpu (needs 3)

      Node ash cannot take it
        - insufficient cpu (needs 3): it has 1 free

      What would help (any one is enough; each passed a trial placement)
        1. Wait for default/web-0 to finish: it then fits on ash.
        2. Lower the cpu request from 3 to 1: it then fits on ash.
        3. Add a node like ash to partition default.

      Queue:         default, since the pod names no queue and no mapping places it
      User:          system:serviceaccount:default:default
      Application:   web
      Requests:      cpu 3
      In line:       alone
      Preemption:    no: queue default would be above its guarantee of 4 cpu, so it may take no other queue's room

      Partition default: 0 of 1 node could take the pod
        NODES   REJECTED BY                  SUCH AS
        1       insufficient cpu (needs 3)   ash has 1 free

      Who holds the cpu of partition default (4 in all)
        QUEUE     USED   GUARANTEED   MAXIMUM
        default   3      4            4

        APPLICATION   USED   PODS   QUEUE     USER
        default/web   3      1      default   system:serviceaccount:default:default
      "
    `);
  });

  test("suggests the pod that was meant", async () => {
    expect(await sennit("explain pod/wev-1 -f -", crowd)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Did you mean web-1\?/),
    });
  });

  test("says when a pod would be evicted", async () => {
    const urgent = pod("urgent", { cpu: 3, spec: { priority: 9 } });
    const { stdout } = await sennit(
      "explain old -f -",
      yamlOf([node("ash"), running("old", "ash", { cpu: 3 }), urgent]),
    );
    expect(stdout).toMatch(/^Pod default\/old would be evicted from node ash\. Preempted for default\/urgent/);
  });

  test("says when a pod is another scheduler's", async () => {
    const { stdout } = await sennit("explain p -f -", yamlOf([pod("p", { spec: { schedulerName: undefined } })]));
    expect(stdout).toBe("Pod default/p is not Sennit's: its spec.schedulerName is default-scheduler.\n");
  });
});

test.concurrent("validate fails on an error, and not on a warning", async () => {
  const [clean, warned, failed] = await Promise.all(
    [crowd, yamlOf([pod("p", { sennit: { queue: "a" } })]), `${crowd}---\nkind: [`].map((text) =>
      sennit("validate -f -", text),
    ),
  );
  expect(clean).toMatchObject({ code: 0, stdout: "No problem in 2 objects.\n" });
  expect(warned).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^warning: <stdin>:\d+: Pod\/p: .*\n0 errors and 1 warning/),
  });
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringMatching(/^error: <stdin>:\d+: /) });
});

test.concurrent.each(["simulate", "explain", "explain -o json", "explain -o yaml", "validate"])(
  "%s shows escapes as text",
  async (command) => {
    const evil = "\u001b[31m\u009b\u202e";
    const objects = [node(`ash${evil}`), pod(`p${evil}`, { cpu: 9, sennit: { app: evil, user: evil } })];
    const { stdout, stderr } = await sennit(`${command} -f -`, yamlOf(objects));
    expect(stdout).toContain("[31m");
    expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  },
);

test("progress shows only on a terminal, only after a while, and is cleared", () => {
  const drawn = (isTTY: boolean) => {
    const written: string[] = [];
    let time = 0;
    const stream = { isTTY, write: (text: string) => written.push(text) > 0 };
    const work = (report) => {
      for (time of [500, 1000, 1050, 1200]) report(time, 2000);
    };
    withProgress("pods", work, { stream, clock: () => time });
    return written;
  };
  expect(drawn(true)).toEqual(["1000 of 2000 pods", "1200 of 2000 pods", ""].map((text) => `\r\u001b[K${text}`));
  expect(drawn(false)).toEqual([]);
});
