import { describe, expect, test } from "vitest";
import { node, pod, sennitObject, times } from "../rig/objects.ts";
import { World } from "./world.ts";

const partition = (name: string, spec = {}) => sennitObject("NodePartition", name, spec);
const selecting = (pool: string) => ({ nodeSelector: { matchLabels: { pool } } });
const anywhere = sennitObject("Queue", "default", { accessiblePartitions: ["*"] });

describe("partitions", () => {
  const labelOf = (world: World, name: string) => world.get("Node", name).metadata.labels["sennit.dev/partition"];

  test("on overlap a name beats a selector, then the older wins, and the loser says so", () => {
    const world = new World().add(node("ash", { labels: { pool: "x" } }), partition("older", selecting("x")));
    world.advance(1).add(partition("newer", selecting("x")));
    expect(labelOf(world, "ash")).toBe("older");
    const loser = world.engine.reports.partitions().find(({ name }) => name === "newer")!;
    expect(loser.conditions[0]).toMatchObject({ status: false, reason: "Overlap" });
    world.advance(1).add(partition("newest", { nodeNames: ["ash"] }));
    expect(labelOf(world, "ash")).toBe("newest");
    expect(labelOf(world.remove("NodePartition", "newest", "older", "newer"), "ash")).toBe("default");
    expect(world.get("Node", "ash").spec.taints).toEqual([]);
  });

  test("a node that wears a partition's label does not join it", () => {
    const world = new World().add(
      anywhere,
      partition("gpu"),
      node("ash", { labels: { "sennit.dev/partition": "gpu" } }),
    );
    expect(labelOf(world, "ash")).toBe("default");
    expect(world.add(pod("train", { sennit: { partition: "gpu" } })).nodeOf("train")).toBeUndefined();
  });

  test("an exclusive node runs only pods that ask for it, by key, selector or host", () => {
    const world = new World().add(anywhere, partition("big-mem", { nodeNames: ["ash"] }), node("ash"));
    world.add(
      pod("silent"),
      pod("key", { sennit: { partition: " Big_Mem " } }),
      pod("selector", { spec: { nodeSelector: { "sennit.dev/partition": "big-mem" } } }),
      pod("host", { spec: { nodeSelector: { "kubernetes.io/hostname": "ash" } } }),
    );
    expect(world.bound()).toEqual(["key", "selector", "host"]);
  });

  test("moving a node evicts nothing, and its pods are charged to the new partition", () => {
    const world = new World().add(node("ash"), pod("web", { cpu: 1 }));
    world.add(partition("gpu", { nodeNames: ["ash"] })).advance(600);
    expect(world.evictions).toEqual([]);
    const used = world.engine.reports.partitions().map(({ name, used: { cpu } }) => [name, cpu]);
    expect(used).toEqual([
      ["default", undefined],
      ["gpu", 1000],
    ]);
  });
});

describe("attributes", () => {
  const reported = (name: string, type: string) =>
    sennitObject("NodeAttribute", name, { type, from: { annotation: name } });
  const values = {
    ash: { java: "1.8.0_392", cores: "8", os: "Debian GNU/Linux", ssd: "True" },
    birch: { java: "11.0.2", cores: "1e2", os: "ubuntu", ssd: "false" },
    cedar: { java: "none", cores: "many" },
  };

  test.each([
    ["java >= 9", ["birch"]],
    ["java < 1.10", ["ash"]],
    ["java == 11.0.2.0", ["birch"]],
    ["cores > 9", ["birch"]],
    ["cores in (8.0, 3)", ["ash"]],
    ['os == "Debian GNU/Linux"', ["ash"]],
    ["os != ubuntu", ["ash", "cedar"]],
    ["os notin (ubuntu)", ["ash", "cedar"]],
    ["ssd", ["ash"]],
    ["!ssd", ["birch", "cedar"]],
    ['label("kubernetes.io/hostname") == cedar || ssd && cores <= 8', ["ash", "cedar"]],
  ])("%s holds on %j", (placement, nodes) => {
    const world = new World().add(
      [reported("java", "Version"), reported("cores", "Number"), reported("os", "String"), reported("ssd", "Boolean")],
      Object.entries(values).map(([name, annotations]) => node(name, { annotations })),
      times(3, (index) => pod(`p${index}`, { cpu: 4, sennit: { placement } })),
    );
    expect(
      world
        .bound()
        .map((name) => world.nodeOf(name)!)
        .sort(),
    ).toEqual(nodes);
  });

  test.each([
    ["os > 3", "os is a String, which has no order"],
    ["os", "os is a String, so compare it with a value"],
    ["cores == lots", '"lots" is not a Number'],
    ["antiAffinity(web, row)", 'unknown attribute "row" as scope'],
    ['label("kernel") > 5.10', "a label is ordered only against a whole number"],
  ])("%s is refused", (placement, message) => {
    const world = new World().add(node("ash"), reported("os", "String"), reported("cores", "Number"));
    world.add(pod("web", { sennit: { placement } }));
    expect(world.waitOf("web")).toEqual({ reason: "InvalidRequest", message: expect.stringContaining(message) });
  });

  test("an attribute named rack takes the place of the rack label, for pods that already wait too", () => {
    const labels = { "topology.kubernetes.io/rack": "r1" };
    const sennit = { tags: "web", placement: "antiAffinity(web, rack)" };
    const world = new World().add(node("ash", { labels }), node("birch", { labels }));
    expect(world.add(times(2, (index) => pod(`web-${index}`, { sennit }))).bound()).toHaveLength(1);
    world.add(sennitObject("NodeAttribute", "rack", { from: { label: "kubernetes.io/hostname" } }));
    expect(world.bound()).toHaveLength(2);
  });
});

describe("packing", () => {
  const GPU = "nvidia.com/gpu";

  test.each(["Spread", "Pack"])("with %s, pods that need no device leave the devices usable", (strategy) => {
    const world = new World().add(
      partition("default", { strategy }),
      times(2, (index) => node(`a-gpu-${index}`, { cpu: 8, resources: { [GPU]: 2 } })),
      times(2, (index) => node(`plain-${index}`, { cpu: 8 })),
      times(4, (index) => pod(`web-${index}`, { cpu: 4 })),
    );
    world.add(times(4, (index) => pod(`train-${index}`, { cpu: 4, resources: { [GPU]: 1 } })));
    expect(world.bound()).toHaveLength(8);
  });
});

test.each([
  [{ queue: "eng.mll" }, "; did you mean eng.ml?"],
  [{ queue: "ml" }, "; did you mean eng.ml?"],
  [{ queue: "finance" }, '"finance"'],
  [{ partition: "gpus" }, "; did you mean gpu?"],
  [{ placement: "sdd" }, "; did you mean ssd?"],
  [{ placement: "ad" }, "; no NodeAttribute has that name"],
])("an unknown name in %o is answered with the nearest, if one is near", (sennit, ending) => {
  const known = [sennitObject("Queue", "eng"), sennitObject("Queue", "eng.ml"), partition("gpu")];
  const world = new World().add(known, sennitObject("NodeAttribute", "ssd", { type: "Boolean" }), pod("p", { sennit }));
  expect(world.waitOf("p")!.message.slice(-ending.length)).toBe(ending);
});
