import { load } from "js-yaml";
import { expect, test } from "vitest";
import { roughAmount } from "../../src/core/explain/figures.ts";
import { runSennit } from "../rig/controller.ts";
import { node, sennitObject } from "../rig/objects.ts";
import { asList, scene } from "./admin-scene.ts";

const list = (command, objects = scene) =>
  runSennit([...command.split(" "), "-f", "-"], { input: asList(objects), allowFailure: true });
const cells = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => line.split(/ {3,}/));

test("queues draws the tree, with each share's fullest resource against its guarantee", async () => {
  expect(`\n${(await list("queues")).stdout}`).toBe(`
QUEUE         RUNNING   WAITING   PARTITION   RESOURCE         USED            GUARANTEE   MAXIMUM   USE OF GUARANTEE   NOTES
root          4         1         default     cpu              8               16          16        █████░░░░░   50%
│                                 gpu         nvidia.com/gpu   3               4           4         ████████░░   75%
├─ default    0         0         default     cpu              0               0           16        -
├─ eng        2         1         default     cpu              6               12          16        █████░░░░░   50%
│  │                              gpu         nvidia.com/gpu   3               4           4         ████████░░   75%
│  ├─ etl     1         0         default     cpu              6               3           16        ██████████+ 200%
│  └─ ml      1         1         default     cpu              0               9           12        ░░░░░░░░░░    0%
│                                 gpu         nvidia.com/gpu   3               4           4         ████████░░   75%
└─ users      2         0         default     cpu              2               4           16        █████░░░░░   50%
   │                              gpu         cpu              0 +1 borrowed   0           16        -
   └─ alice   2         0         default     cpu              2               4           16        █████░░░░░   50%   auto-created
                                  gpu         cpu              0 +1 borrowed   0           16        -
`);
});

test("queues narrows to a subtree and a partition, named as YARN spells them, and gives exact data", async () => {
  const { queues } = JSON.parse((await list("queues root.ENG -p GPU -o json")).stdout);
  expect(queues).toMatchObject([
    { path: "eng", leaf: false },
    { path: "eng.ml", shares: [{ partition: "gpu", used: { cpu: 2000 }, guaranteed: { "nvidia.com/gpu": 4 } }] },
  ]);
});

test("a queue whose parent does not exist stays in the tree, with what is wrong", async () => {
  const { stdout, stderr } = await list("queues -r memory", [node("ash"), sennitObject("Queue", "lost.child")]);
  expect(stdout).toMatch(/^└─ lost\.child .* memory /m);
  expect(stderr).toMatch(/^warning: queue lost\.child: .*lost/);
});

test("partitions shows use, capacity and what is lent", async () => {
  expect(cells((await list("partitions default gpu")).stdout)).toEqual([
    ["NAME", "EXCLUSIVE", "STRATEGY", "NODES", "CPU", "MEMORY", "NVIDIA.COM/GPU", "LENT"],
    ["default", "-", "Spread", "2", "8/16", "0/32Gi", "-", "-"],
    ["gpu", "false", "Spread", "1", "2/16", "0/16Gi", "3/4", "cpu=1"],
  ]);
});

test("attributes goes from attribute to nodes, and from node to attributes", async () => {
  expect(cells((await list("attributes")).stdout).slice(1)).toEqual([
    ["java", "Version", "17", "2", "birch, cedar"],
    ["java", "Version", "11", "1", "ash"],
    ["ssd", "Boolean", "true", "1", "ash"],
  ]);
  expect(load((await list("attributes --by-node ash -o yaml")).stdout)).toEqual({
    nodes: [{ name: "ash", attributes: { java: "11", ssd: "true" } }],
  });
});

test("nodes filters by partition, typed attribute and label", async () => {
  expect(cells((await list("nodes -a java=17.0 -l !accelerator")).stdout).slice(1)).toEqual([
    ["birch", "default", "ready", "6/8", "0/16Gi", "1/110", "java=17"],
  ]);
  expect((await list("nodes -p spare")).stdout).toMatch(/\nelm +spare +cordoned [^\n]*\n$/);
});

test("queues names the refused pods, which no row counts", async () => {
  expect((await list("queues")).stderr).toBe('In no queue, for a reason that "explain" gives: default/lost\n');
});

test.concurrent.each([
  ["queues eng.elt", 'There is no queue "eng.elt". Did you mean eng.etl?'],
  ["queues alice", 'There is no queue "alice". Did you mean users.alice?'],
  ["queues -r gpu", 'There is no resource "gpu". Did you mean nvidia.com/gpu?'],
  ["partitions list", 'There is no partition "list". Known: default, gpu, spare.'],
  ["nodes -a java>=11", '-a takes NAME or NAME=VALUE, not "java>=11".'],
  ["explain huge --node brich", 'There is no node "brich". Did you mean birch?'],
])("%s fails with what was likely meant", async (command, message) => {
  expect(await list(command)).toEqual({ code: 1, stdout: "", stderr: `error: ${message}\n` });
});

test("terminal escapes in a value stay text", async () => {
  const { stdout } = await list("nodes", [
    node("ash", { annotations: { note: "\u001b[2J\nbirch" } }),
    sennitObject("NodeAttribute", "note", { from: { annotation: "note" } }),
  ]);
  expect(cells(stdout)[1].at(-1)).toBe(String.raw`note=\u001b[2J\u000abirch`);
});

test.each([
  ["cpu", 250, "0.25"],
  ["cpu", 1_234_567, "1235"],
  ["memory", (100 * 2 ** 30) / 3, "33.3Gi"],
  ["memory", 0, "0"],
  ["nvidia.com/gpu", 2048, "2048"],
])("%s of %d is shown as %s", (resource, amount, text) => {
  expect(roughAmount(resource, amount)).toBe(text);
});
