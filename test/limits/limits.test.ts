import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { LIMITS } from "../../src/core/model/limits.ts";
import { pod, sennitObject, times } from "../rig/objects.ts";
import { asJson, fleet, gang, lineage, longest, nested } from "./inputs.ts";
import { measure } from "./measure.ts";

const folder = mkdtempSync(join(tmpdir(), "sennit-limits-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** A run that passes a cap has no status. */
const sennit = (...args: string[]) => measure(args, { heapMib: 256, timeoutMs: 100_000 });

function simulate(...files: string[]) {
  const { status, stdout, stderr } = sennit("simulate", "-o", "json", ...files.flatMap((each) => ["-f", each]));
  expect(status, stderr).not.toBeNull();
  const outcomes = JSON.parse(stdout).pods.map((each) => [each.name, each.node ? "starts" : each.message]);
  return { status, stderr, outcomes: Object.fromEntries(outcomes) };
}

const widest = longest((i) => `count(t${i},node)<9`, "||");
const tags = (count: number) => times(count, (i) => String(i).padEnd(253, "t")).join();
const queues = lineage("q", LIMITS.queueDepth + 1);
const policy = (name: string, expression: string) =>
  sennitObject("PlacementPolicy", name, { sourceTags: [name], constraints: [{ expression }] });

const AT_THE_LIMIT = {
  length: { placement: widest, prefer: widest },
  depth: { placement: nested(LIMITS.expressionDepth) },
  tags: { tags: tags(LIMITS.tags), "app-tags": tags(LIMITS.tags) },
  levels: { queue: queues.at(-2)! },
  policy: { tags: "widest" },
};

const PAST_THE_LIMIT = {
  "over-length": [{ placement: widest.replace("||", " ||") }, "has 4097 characters, and the limit is 4096"],
  "over-preferred-length": [{ prefer: "!".repeat(200_000) }, "has 200000 characters, and the limit is 4096"],
  "over-depth": [{ placement: nested(LIMITS.expressionDepth + 1) }, "nested deeper than 32 levels"],
  "over-negations": [{ placement: "!".repeat(LIMITS.expressionLength) }, "nested deeper than 32 levels"],
  "over-tags": [{ tags: tags(LIMITS.tags + 1) }, "has 33 tags, and the limit is 32"],
  "over-app-tags": [{ "app-tags": tags(LIMITS.tags + 1) }, "has 33 tags, and the limit is 32"],
  "over-levels": [{ queue: queues.at(-1)! }, queues.at(-1)!],
  "over-policy-depth": [{ tags: "too-deep" }, "nested deeper than 32 levels"],
  "over-gang": [{ gang: "g", "gang-size": String(LIMITS.gangSize + 1) }, "from 1 to 10000"],
} as const;

const scene = file(
  "scene.json",
  asJson([
    ...fleet(2),
    ...queues.map((name) => sennitObject("Queue", name)),
    policy("widest", widest),
    policy("too-long", `${widest} `),
    policy("too-deep", nested(LIMITS.expressionDepth + 1)),
    ...Object.entries(PAST_THE_LIMIT).map(([name, [keys]]) => pod(name, { sennit: keys })),
    ...Object.entries(AT_THE_LIMIT).map(([name, keys]) => pod(name, { sennit: keys })),
  ]),
);

test("simulate starts each pod that is at a limit, and refuses only the objects that are past one", () => {
  const { status, stderr, outcomes } = simulate(scene);
  expect(outcomes).toEqual({
    ...Object.fromEntries(Object.keys(AT_THE_LIMIT).map((name) => [name, "starts"])),
    ...Object.fromEntries(
      Object.entries(PAST_THE_LIMIT).map(([name, [, why]]) => [name, expect.stringContaining(why)]),
    ),
  });
  expect(stderr).toContain(`Queue/${queues.at(-1)}: metadata.name: a queue path may have at most 16 levels`);
  expect(stderr).toContain(
    "PlacementPolicy/too-long: spec.constraints[0].expression: may have at most 4096 characters",
  );
  expect(status).toBe(1);
});

test("validate finds an error in those objects and no others", () => {
  const { findings } = JSON.parse(sennit("validate", "-o", "json", "-f", scene).stdout);
  const faulty = findings.filter(({ severity }) => severity === "error").map(({ object }) => object.split("/")[1]);
  // The policy is at fault, not its pod.
  const pods = Object.keys(PAST_THE_LIMIT).filter((name) => name !== "over-policy-depth");
  expect(new Set(faulty)).toEqual(new Set([...pods, queues.at(-1), "too-long", "too-deep"]));
});

test("explain answers on both sides of a limit", () => {
  const explain = (name: string) => sennit("explain", name, "-f", scene).stdout;
  expect(explain("depth")).toContain("count(t32, node) <= 8");
  expect(explain("over-depth")).toContain("nested deeper than 32 levels");
});

test("the largest gang starts whole, with rules and unlike members", () => {
  const rules = { tags: "w", placement: "count(w, node) <= 50" };
  const members = gang("g", LIMITS.gangSize, (i) => ({ cpu: `${100 + (i % 100)}m`, sennit: rules }));
  const { outcomes } = simulate(file("gang.json", asJson([...fleet(200), ...members])));
  expect(Object.values(outcomes).filter((outcome) => outcome === "starts")).toHaveLength(LIMITS.gangSize);
});

const good = file("good.json", asJson([...fleet(1), pod("good")]));

test("a file of the largest size is read, and one byte more costs only that file", () => {
  const huge = file("huge.yaml", `${JSON.stringify(pod("inside"))}\n---\n#`.padEnd(LIMITS.fileBytes, "x"));
  // The YAML parser copies its input, so the heap must hold the text twice.
  const { stdout } = measure(["simulate", "-f", huge, "-f", good], { heapMib: 768, timeoutMs: 100_000 });
  expect(stdout).toContain("2 pods would start");
  truncateSync(huge, LIMITS.fileBytes + 1);
  expect(simulate(huge, good)).toMatchObject({
    stderr: expect.stringContaining("huge.yaml: is larger than 256 MiB"),
    outcomes: { good: "starts" },
  });
});

test.each([
  ["aliases of aliases", `- &a0 [x]\n${times(60, (i) => `- &a${i + 1} [*a${i}, *a${i}]\n`).join("")}`, "too large"],
  ["one huge line", `x: [${"a,".repeat(5e6)}]`, "more than 4 million values"],
  ["a log", '{"level":"info"}\n'.repeat(500_000), "has 499000 more problems"],
])("a file that holds %s is refused within the heap, and the next is read", (_, text, why) => {
  expect(simulate(file("bad.yaml", text), good)).toEqual({
    status: 1,
    stderr: expect.stringContaining(why),
    outcomes: { good: "starts" },
  });
});
