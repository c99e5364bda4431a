import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeProblem } from "../../src/manifests/manifest.ts";
import { parseManifests } from "../../src/manifests/parse.ts";
import { toYaml } from "../../src/manifests/write.ts";

const parse = (text: string) => parseManifests(text, "f.yaml");
const names = (text: string) => parse(text).manifests.map(({ object }) => `${object.kind}/${object.metadata.name}`);
const problems = (text: string) => parse(text).problems.map(describeProblem);

const pod = (name: string) => ({ apiVersion: "v1", kind: "Pod", metadata: { name } });
const podYaml = (name: string, rest = "") => `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\n${rest}`;
const ours = (kind: string, rest: string) =>
  `apiVersion: sennit.dev/v1alpha1\nkind: ${kind}\nmetadata: {name: a}\n${rest}`;
const list = (items: object[], kind = "List") => ({ apiVersion: "v1", items, kind });

describe("the same two pods", () => {
  const plain = `${podYaml("a")}---\n${podYaml("b")}`;
  const pods = [pod("a"), pod("b")];
  test.each(
    Object.entries({
      plain,
      "with CRLF": plain.replaceAll("\n", "\r\n"),
      "from files with byte order marks, joined": `\uFEFF${podYaml("a")}---\n\uFEFF${podYaml("b")}`,
      "among empty documents and comments": `# top\n---\n---\n${podYaml("a")}--- # next\n# none\n---\n${podYaml("b")}---`,
      "with directives and end markers": `%YAML 1.2\n---\n${podYaml("a")}...\n%YAML 1.2\n---\n${podYaml("b")}...\n`,
      "as a YAML List": toYaml([list(pods)]),
      "as a JSON List, indented with tabs": JSON.stringify(list(pods), null, "\t"),
      "as a JSON array": JSON.stringify(pods),
      "as JSON lines": pods.map((each) => JSON.stringify(each)).join("\n"),
      "as jq prints them": pods.map((each) => JSON.stringify(each, null, 2)).join("\n"),
      "as a PodList, whose items have no kind": JSON.stringify(
        list(
          pods.map(({ metadata }) => ({ metadata })),
          "PodList",
        ),
      ),
      "as nested and empty Lists": toYaml([list([list(pods)]), list([]), { ...list([]), items: null }]),
      "with anchors and merge keys":
        "- &p {apiVersion: v1, kind: Pod, metadata: {name: a}}\n- {<<: *p, metadata: {name: b}}",
    }),
  )("%s", (_, text) => {
    expect(problems(text)).toEqual([]);
    expect(parse(text).manifests.map(({ object }) => object)).toEqual(pods);
  });
});

describe("lines", () => {
  test.each(["\n", "\r\n"])("of a field, and of the nearest parent of a missing one (%j)", (ending) => {
    const text = `${podYaml("a")}---\n# b\n${podYaml("b", "spec:\n  containers:\n    - name: x\n    - name: z\n      image: i\n")}`;
    const [, second] = parse(text.replaceAll("\n", ending)).manifests;
    expect(second!.lineOf()).toBe(7);
    expect(second!.lineOf(["spec"])).toBe(11);
    expect(second!.lineOf(["spec", "containers", 1, "image"])).toBe(15);
    expect(second!.lineOf(["spec", "containers", 1, "resources", "limits"])).toBe(14);
  });

  test("of a merged field, where its anchor is", () => {
    const [manifest] = parse(
      podYaml("a", "  labels: &l\n    app: web\n  annotations:\n    <<: [*l]\n    own: x\n"),
    ).manifests;
    expect(manifest!.object.metadata.annotations).toEqual({ app: "web", own: "x" });
    expect(manifest!.lineOf(["metadata", "annotations", "app"])).toBe(6);
    expect(manifest!.lineOf(["metadata", "annotations", "own"])).toBe(9);
  });

  test("in JSON, whatever its strings hold", () => {
    const text = JSON.stringify(
      list([{ ...pod("a"), note: `}]"\\{${'\\"'.repeat(3e6)}\\`, empty: [] }, pod("b")]),
      null,
      1,
    );
    const line = parse(text).manifests[1]!.lineOf(["metadata", "name"]);
    expect(text.split("\n")[line - 1]).toContain('"name": "b"');
  });

  test.each([
    ["as kubectl prints it", "", "List"],
    ["as yq prints it", "  ", '"List"'],
  ])("in a List so large that it is read an item at a time, %s", (_, indent, kind) => {
    const item = (i: number) =>
      `- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: p${i}\n  note: ${"x".repeat(1000)}\n`;
    const items = Array.from({ length: 1100 }, (_, i) => (i === 5 ? "- a: b: c\n\n\n\n\n" : item(i)));
    const body = items.join("").replace(/^(?=.)/gm, indent);
    const { manifests, problems } = parse(`apiVersion: v1\nitems:\n${body}kind: ${kind}\nmetadata: {}\n`);
    expect(manifests).toHaveLength(1099);
    expect(problems).toMatchObject([{ line: 28 }]);
    expect(manifests.at(-1)!.lineOf(["metadata", "name"])).toBe(2 + 1099 * 5 + 4);
  });
});

describe("scalars", () => {
  test("are read as kubectl reads them", () => {
    const [manifest] = parse(
      podYaml("a", "x: [yes, Off, n, 010, 0x10, 1_000, 08, 1e3, 1:30, 2026-01-01, 1.2.3, ~]"),
    ).manifests;
    expect(manifest!.object.x).toEqual([true, false, false, 8, 16, 1000, 8, 1000, "1:30", "2026-01-01", "1.2.3", null]);
  });

  test.each(["1.10", "yes", "010", "1e3"])("an unquoted %s is refused where text belongs", (typed) => {
    const advice = `must be text: write "${typed}", in quotes`;
    expect(problems(podYaml("a", `  labels: {v: ${typed}}`))).toEqual([
      `f.yaml:5: Pod/a: metadata.labels.v: ${advice}`,
    ]);
    expect(problems(ours("NodeAttribute", `spec:\n  values:\n    - {value: ${typed}, nodeNames: [ash]}`))).toEqual([
      `f.yaml:6: NodeAttribute/a: spec.values[0].value: ${advice}`,
    ]);
    expect(
      problems(
        `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: d}\nspec: {template: {spec: {nodeSelector: {a.b/c: ${typed}}}}}`,
      ),
    ).toEqual([`f.yaml:4: Deployment/d: spec.template.spec.nodeSelector["a.b/c"]: ${advice}`]);
  });

  test("an unquoted 1.10 is refused as a key too", () => {
    expect(problems(podYaml("a", "  labels:\n    1.10: x"))).toEqual([
      'f.yaml:6: this key would be read as 1.1: write "1.10", in quotes',
    ]);
    expect(problems(podYaml("a", "spec:\n  nodeSelector: {on: x}"))).toEqual([
      expect.stringContaining('write "on", in quotes'),
    ]);
    expect(problems(podYaml("a", '  labels: {"1.10": x, 7: z}'))).toEqual([]);
  });

  test("any text comes back from toYaml unchanged", () => {
    const lookalikes = fc.constantFrom(
      "1.10",
      "yes",
      "y",
      "010",
      "1_0",
      "0o7",
      "0_x1",
      "1e3",
      "~",
      "<<",
      "---",
      "a\n---\nb",
      "",
    );
    const text = fc.oneof(lookalikes, fc.string({ unit: "grapheme" }), fc.stringMatching(/^[-+0-9_.exob]{1,5}$/));
    fc.assert(
      fc.property(text, (value) => {
        const object = { ...pod("a"), metadata: { name: "a", annotations: { key: value } } };
        expect(parse(toYaml([object, object])).manifests.map((each) => each.object)).toEqual([object, object]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("a bad document", () => {
  test.each([
    ["a: b: c", "f.yaml:6: bad indentation"],
    ["a: 1\na: 2", "f.yaml:7: duplicated mapping key"],
    ["a:\n\tb: 1", "f.yaml:7: tab"],
    ["a:\u00a01\nb: 2", "f.yaml:6: this line has a no-break space"],
    ["```yaml\na: 1", "f.yaml:6: this line is a Markdown fence"],
    ["a: 1\n```", "f.yaml:7: this line is a Markdown fence"],
    ['// saved today\n{\n"a": 1}', "f.yaml:6: neither JSON nor YAML has // comments"],
    ["just words", "f.yaml:6: this is not a Kubernetes object"],
    ["metadata: {name: x}", "f.yaml:6: kind: is required"],
    ["apiVersion: v1\nkind: pod", "f.yaml:7: pod: kind: must be Pod"],
    ["apiVersion: v1\nkind: Pod", "f.yaml:6: Pod: metadata.name: is required"],
    ["apiVersion: v1\nkind: Pod\nmetadata: x", "f.yaml:8: Pod: metadata: must be a map"],
    ["apiVersion: v1\nkind: Queue", "f.yaml:6: Queue: apiVersion: must be sennit.dev/v1alpha1"],
    ["apiVersion: sennit.dev/v1\nkind: Queue", "f.yaml:6: Queue: apiVersion: must be sennit.dev/v1alpha1"],
    [ours("Partition", ""), "f.yaml:7: Partition/a: kind: must be one of NodePartition"],
    [
      ours("Queue", "spec:\n  shares:\n    - guaranteed: {precent: 3}"),
      "f.yaml:11: Queue/a: spec.shares[0].guaranteed.precent: unknown field; did you mean percent?",
    ],
    [ours("Queue", "spec: {ordering: fair}"), "f.yaml:9: Queue/a: spec.ordering: must be one of Fifo, Fair"],
    [
      ours("Queue", "spec: {constructor: 1}"),
      "spec.constructor: unknown field; the fields here are accessiblePartitions",
    ],
    [podYaml("x", 'spec: {priority: "5"}'), "f.yaml:10: Pod/x: spec.priority: must be a number"],
    ["a: &a [*a]", "f.yaml:6: aliases make this document too large"],
    [
      `a0: &a0 [x]\n${Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join("\n")}`,
      "aliases make this document too large",
    ],
    ["[".repeat(10_000), "f.yaml:6: nesting exceeded"],
  ])("gets its own error and spoils no other: %#", (bad, error) => {
    const text = `${podYaml("a")}---\n${bad}\n---\n${podYaml("b")}`;
    expect(names(text)).toEqual(["Pod/a", "Pod/b"]);
    expect(problems(text)).toEqual([expect.stringContaining(error)]);
  });

  test("broken JSON names its line, whether small or large", () => {
    for (const size of [1, 2 ** 20]) {
      expect(parse(`{\n"a": "${"x".repeat(size)}",\n"b": 1,\n"c" "d"}`).problems).toMatchObject([{ line: 4 }]);
    }
  });

  test("of a file that is no manifest at all, the first 1,000 problems are listed and the rest counted", () => {
    const text = `${'{"level": "info"}\n'.repeat(1500)}---\n${podYaml("a")}`;
    expect(names(text)).toEqual(["Pod/a"]);
    expect(problems(text).slice(999)).toEqual([
      "f.yaml:1000: kind: is required",
      "f.yaml: has 500 more problems, which are not listed",
    ]);
  });

  test("Lists nested without end are refused", () => {
    const text = `${'{"kind":"List","items":['.repeat(50_000)}${"]}".repeat(50_000)}`;
    expect(problems(text)).toHaveLength(1);
  });

  test("terminal escapes in it stay text", () => {
    expect(problems('apiVersion: v1\nkind: Pod\nmetadata: {name: "\\e[2J", labels: {a: 1}}')[0]).toContain(
      "Pod/\\u001b[2J",
    );
  });
});

test("any damage to a file gives objects, or problems with their lines", () => {
  const whole = `${toYaml([list([pod("a")])])}---\n${ours("Queue", "spec: {shares: &s [{partition: x}], acl: *s}")}`;
  const noise = fc.constantFrom(
    ..."\n\r\t :-,[]{}&*#|>'\"%!?\u00a0".split(""),
    "\n---\n",
    "<<: ",
    "null",
    "- ",
    "*s",
    "",
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(6), noise), { minLength: 1, maxLength: 3 });
  const property = fc.property(
    fc.constantFrom(whole, JSON.stringify(list([pod("a")]), null, 1)),
    edits,
    (sound, changes) => {
      let text = sound;
      for (const [at, cut, put] of changes)
        text = text.slice(0, at % sound.length) + put + text.slice((at % sound.length) + cut);
      const { manifests, problems } = parse(text);
      const lines = [
        ...manifests.map((each) => each.lineOf(["metadata", "name"])),
        ...problems.map(({ line }) => line!),
      ];
      return lines.every((line) => line >= 1 && line <= text.split(/\r\n?|\n/).length);
    },
  );
  fc.assert(property, { seed: 2, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) });
});

test("unrelated kinds pass through, even another group's Queue", () => {
  const text =
    "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: v}\nspec: {weight: 1}\n---\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization";
  expect(problems(text)).toEqual([]);
  expect(names(text)).toEqual(["Queue/v", "Kustomization/undefined"]);
});

test("Sennit's kinds come back with their defaults", () => {
  expect(parse(ours("NodePartition", "")).manifests[0]!.object.spec).toEqual({ exclusive: true, strategy: "Spread" });
});
