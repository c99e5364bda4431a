import fc from "fast-check";
import { expect, test } from "vitest";
import { withValue } from "../../src/cli/edits/attribute-values.ts";
import { parseSelector } from "../../src/cli/selector.ts";
import { runSennit } from "../rig/controller.ts";
import { sennitObject } from "../rig/objects.ts";
import { asList, running, scene } from "./admin-scene.ts";

const preview = (command, objects = scene) =>
  runSennit([...command.split(" "), "--dry-run", "-f", "-"], { input: asList(objects), allowFailure: true });

test("moving a node names the pods that asked for its partition, themselves, by a policy or by their queue", async () => {
  const { stdout, stderr } = await preview("partitions assign spare cedar", [
    ...scene,
    sennitObject("PlacementPolicy", "default/serve", { sourceTags: ["serve"], partition: "gpu" }),
    running("serve", "cedar", "eng.ml", { partition: "gpu", sennit: { tags: "serve" } }),
    running("sent", "cedar", "eng.ml", { partition: "gpu" }),
    running("either", "cedar", "eng.ml", { partition: "gpu", sennit: { partition: "gpu,spare" } }),
  ]);
  expect(stdout).toBe("nodepartition.sennit.dev/spare configured (dry run)\n");
  expect(stderr).toContain("Partition gpu becomes spare on 1 node: cedar\nThe new partition is charged for 5 running");
  expect(stderr.match(/^ {2}.*/gm)).toEqual(["train", "serve", "sent"].map((name) => `  default/${name} on cedar`));
});

test("a new value names only the pods whose rule it breaks", async () => {
  expect((await preview("attributes assign java=21 birch")).stderr).toBe(
    'Attribute java goes from "17" to "21" on 1 node: birch\n',
  );
  expect((await preview("attributes assign java=1.8 birch")).stderr).toContain(
    "the rule java >= 17 (from the pod's sennit.dev/placement) of 1 running pod:\n  default/load on birch",
  );
});

test("deleting an attribute names the pods that select its label, and the policies that it spoils", async () => {
  const policy = sennitObject("PlacementPolicy", "data/fast", { constraints: [{ expression: "ssd" }] });
  const { stderr } = await preview("attributes delete ssd", [...scene, policy]);
  expect(stderr).toContain("  default/notebook on ash");
  expect(stderr).toMatch(/warning: policy data\/fast: .*unknown attribute "ssd"/);
});

test("a new partition takes named nodes from the old one, and loses an overlap as the younger", async () => {
  const { stdout, stderr } = await preview("partitions add Big_Mem elm -l accelerator --strategy pack -o json");
  expect(JSON.parse(stdout).items.map(({ metadata, spec }) => [metadata.name, spec.nodeNames, spec.strategy])).toEqual([
    ["big-mem", ["elm"], "Pack"],
    ["spare", undefined, "Spread"],
  ]);
  expect(stderr).toContain("warning: partition big-mem: Partition gpu has cedar");
});

test.each([
  ["partitions assign default cedar", "A nodeSelector keeps cedar in gpu"],
  ["partitions assign gpu ash,brich", 'There is no node "brich". Did you mean birch?'],
  ["attributes assign java=new ash", "must be a version"],
  ["attributes remove ssd ash", "ssd comes to ash by a nodeSelector"],
])("%s is refused", async (command, message) => {
  expect(await preview(command)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("files are never edited", async () => {
  const { code, stderr } = await runSennit(["partitions", "remove", "gpu", "-f", "-"], { allowFailure: true });
  expect([code, stderr]).toEqual([1, expect.stringContaining("Add --dry-run")]);
});

test("selectors are read as kubectl reads them", () => {
  expect(parseSelector("disk==ssd, zone in (a, b),!spot,arch!=arm64,example.com/gpu,disk=hdd")).toEqual({
    matchLabels: { disk: "ssd" },
    matchExpressions: [
      { key: "zone", operator: "In", values: ["a", "b"] },
      { key: "spot", operator: "DoesNotExist" },
      { key: "arch", operator: "NotIn", values: ["arm64"] },
      { key: "example.com/gpu", operator: "Exists" },
      { key: "disk", operator: "In", values: ["hdd"] },
    ],
  });
  for (const text of ["", "a=b,", "a=b c", "a in ()"]) expect(() => parseSelector(text)).toThrow("is not a label test");
});

test("assigning a value gives it to those nodes and changes no other, whatever the entries were", () => {
  const nodes = ["a1", "a2", "b1", "b2", "c1"];
  const value = fc.constantFrom("x", "y", "z");
  const someNodes = fc.subarray(nodes, { minLength: 1 });
  const nodeSelector = fc.record({ matchLabels: fc.record({ rack: fc.constantFrom("a", "b") }) });
  const entry = fc.oneof(
    fc.record({ value, nodeNames: someNodes }),
    fc.record({ value, nodeNames: someNodes, nodeSelector }, { requiredKeys: ["value", "nodeSelector"] }),
  );
  const valueOn = (values, name) =>
    values.find((each) => each.nodeNames?.includes(name) || each.nodeSelector?.matchLabels.rack === name[0])?.value;
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 5 }), value, someNodes, (values, given, chosen) => {
      const spec = withValue({ type: "String", values }, given, chosen, undefined);
      expect(nodes.map((name) => valueOn(spec.values, name))).toEqual(
        nodes.map((name) => (chosen.includes(name) ? given : valueOn(values, name))),
      );
      expect(withValue(spec, given, chosen, undefined)).toEqual(spec);
    }),
    { seed: 1, numRuns: 500 },
  );
});
