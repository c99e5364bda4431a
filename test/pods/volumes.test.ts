import { describe, expect, test } from "vitest";
import { node, pod, times } from "../rig/objects.ts";
import { diceOf } from "../rig/dice.ts";
import { among, bindClaim, claim, csiDriver, csiNode, diskOn, HOST, member, nodesIn } from "./objects.ts";
import { attachment, storageCapacity, storageClass, using, volume, ZONE } from "./objects.ts";
import { cordon, nodesOf, SELECTED_NODE, StorageWorld } from "./world.ts";

const BETA_ZONE = "failure-domain.beta.kubernetes.io/zone";
const start = () =>
  new StorageWorld().add(nodesIn(ZONE, { a: 1, b: 1, c: 1 }), storageClass("local"), storageClass("made", "disks"));
const user = (name: string, ...claims: string[]) => pod(name, { spec: using(...claims) });
const made = (name: string, more = {}) => claim(name, { storageClassName: "made", ...more });
const preparations = (world) => world.decisions.filter(({ kind }) => kind === "prepareVolumes");
const deselect = (world, name) => world.put({ ...world.claim(name), metadata: { name, namespace: "default" } });

describe("a bound claim", () => {
  test.each([
    [{ reach: among(HOST, "b0") }, "b0"],
    [{ reach: among(ZONE, "c", "d") }, "c0"],
    [{ metadata: { labels: { [ZONE]: "d__c" } } }, "c0"],
    [{ metadata: { labels: { [BETA_ZONE]: "b" } } }, "b0"],
    [{ metadata: { labels: { [ZONE]: "" } }, reach: among(ZONE, "b") }, "b0"],
    [{ reach: among(HOST, "gone") }, undefined],
  ])("on a volume with %j takes its pod to %s", (options, host) => {
    const world = start().add(bindClaim(claim("data"), volume("disk", options)), user("db", "data"));
    expect([world.nodeOf("db"), preparations(world)]).toEqual([host, []]);
  });

  test.each([
    ["does not exist", (objects) => objects.shift()],
    ["is bound to a volume that does not exist", (objects) => objects.pop()],
    ["is being deleted", ([data]) => (data.metadata.deletionTimestamp = "2030-01-01T00:00:00Z")],
    ["has lost its volume", ([data]) => (data.status = { phase: "Lost" })],
    ["is not bound yet", ([data]) => (data.metadata.annotations = {})],
  ])("that %s holds its pod until that is mended", (problem, spoil) => {
    const objects = bindClaim(claim("data"), volume("disk"));
    spoil(objects);
    const world = start().add(objects, user("db", "data"));
    expect(world.waitOf("db").message).toContain(`volume claim data ${problem}`);
    expect(world.add(bindClaim(claim("data"), volume("disk"))).nodeOf("db")).toBeDefined();
  });

  test("that is ReadWriteOncePod has one pod at a time", () => {
    const data = bindClaim(claim("data", { accessModes: ["ReadWriteOncePod"] }), volume("disk"));
    const world = start().add(data, user("db-0", "data"), user("db-1", "data"));
    expect(world.waitOf("db-1").message).toContain("is ReadWriteOncePod, and another pod uses it");
    expect(world.remove("Pod", "db-0").bound()).toEqual(["db-1"]);
  });
});

describe("a claim that waits for its first consumer", () => {
  test("takes the smallest volume that suits it, and its pod is bound only after it", () => {
    const fast = { labels: { speed: "fast" } };
    const unsuitable = [
      { size: "1Gi" },
      { storageClassName: "other" },
      { volumeMode: "Block" },
      { accessModes: ["ReadOnlyMany"] },
      { volumeAttributesClassName: "gold" },
      { claimRef: { namespace: "default", name: "another" } },
      { claimRef: { namespace: "default", name: "data", uid: "of-an-earlier-claim" } },
      { metadata: {} },
      { metadata: { ...fast, deletionTimestamp: "2030-01-01T00:00:00Z" } },
      { metadata: { labels: { ...fast.labels, [ZONE]: "c" } } },
    ].map((flaw, i) => diskOn("b0", `flawed-${i}`, { size: "2Gi", metadata: fast, ...flaw }));
    const released = { ...diskOn("b0", "released", { size: "2Gi", metadata: fast }), status: { phase: "Released" } };
    const world = start().add(
      unsuitable,
      released,
      claim("data", { size: "2Gi", selector: { matchLabels: fast.labels } }),
    );
    expect(world.add(user("db", "data")).waitOf("db").message).toContain("has no volume that suits it there");
    world.add(["9Gi", "3Gi", "5Gi"].map((size) => diskOn("b0", size, { size, metadata: fast })));
    expect(preparations(world)).toMatchObject([{ node: "b0", volumes: [{ volume: "3Gi" }] }]);
    expect(world.nodeOf("db")).toBeUndefined();
    expect(world.add(bindClaim(world.claim("data"), world.get("PersistentVolume", "3Gi"))).nodeOf("db")).toBe("b0");
  });

  test("goes where the pod's other claims can have volumes too", () => {
    const world = start().add(diskOn("a0", "lone"), diskOn("c0", "small", { size: "2Gi" }), diskOn("c0", "large"));
    world.add(claim("data", { size: "5Gi" }), claim("log"), user("db", "data", "log")).bindClaims();
    expect([world.nodeOf("db"), world.claim("log").spec.volumeName]).toEqual(["c0", "small"]);
  });

  test("needs one volume, however often its pod lists it", () => {
    const world = start().add(diskOn("b0", "disk"), claim("data"), user("db", "data", "data"));
    expect(world.bindClaims().nodeOf("db")).toBe("b0");
  });

  test("takes the volume that names it, and no other", () => {
    const promised = diskOn("c0", "promised", { claimRef: { namespace: "default", name: "data" } });
    const world = cordon(start(), "c0").add(diskOn("a0", "free"), promised, claim("data"), user("db", "data"));
    expect(preparations(world)).toEqual([]);
    expect(cordon(world, "c0", false).bindClaims().nodeOf("db")).toBe("c0");
  });

  test("keeps its pod's room and its volume from others, and gives both up with the pod", () => {
    const world = start().add(diskOn("a0", "disk"), claim("one"), claim("two"));
    world.onDecision = ({ kind }) => kind !== "prepareVolumes";
    world.add(pod("first", { cpu: 3, spec: using("one") }), user("second", "two"));
    world.add(pod("rival", { cpu: 3, spec: { nodeSelector: { [ZONE]: "a" } } }));
    expect([world.bound(), preparations(world).length]).toEqual([[], 1]);
    world.remove("Pod", "first");
    expect([world.bound(), preparations(world)[1].pod.name]).toEqual([["rival"], "second"]);
  });

  test("chooses again when another claim gets its volume first", () => {
    const world = start().add(diskOn("a0", "disk"), claim("data"), user("db", "data")).add(diskOn("b0", "spare"));
    world.edit("PersistentVolume", "disk", ({ spec }) => (spec.claimRef = { namespace: "x", name: "y", uid: "z" }));
    expect(world.waitOf("db").reason).toBe("SchedulerError");
    expect(world.advance(1).bindClaims().nodeOf("db")).toBe("b0");
  });

  test("is provisioned once, inside the class's topologies, for all the pods that share it", () => {
    const allowedTopologies = [{ matchLabelExpressions: [{ key: ZONE, values: ["b", "c"] }] }];
    const world = start().add(storageClass("made", "disks", { allowedTopologies }), made("data"));
    world.add(times(3, (i) => user(`db-${i}`, "data"))).bindClaims();
    expect(nodesOf(world).join()).toMatch(/^(b0,b0,b0|c0,c0,c0)$/);
  });

  test("keeps the node that was chosen before a restart", () => {
    const world = start().add(made("data", { metadata: { annotations: { [SELECTED_NODE]: "c0" } } }));
    expect(world.add(user("db", "data")).restart().bindClaims().nodeOf("db")).toBe("c0");
  });

  test.each([
    ["after a while", (world) => world.add(user("db", "data"))],
    ["after a restart", (world) => world.add(user("db", "data")).restart()],
    ["before the next step", (world) => world.put(user("db", "data")).onDecision(firstDecision(world))],
  ])("starts over when its provisioner gives up %s", (_, select) => {
    const world = start().add(made("data"));
    select(world);
    deselect(world, "data").run();
    expect(world.waitOf("db").message).toContain("did not get the volume that was chosen for it");
    expect(world.advance(1).bindClaims().nodeOf("db")).toBeDefined();
  });

  test("gives up its pod's room after ten minutes without a volume", () => {
    const world = start().add(made("data"), user("db", "data"));
    expect(world.advance(599).waitOf("db")).toBeUndefined();
    expect(world.advance(1).waitOf("db").message).toContain("not bound within 600 s");
  });

  test("does not bind its pod to a node that was cordoned meanwhile, or that the new volume is not on", () => {
    const cordoned = start().add(diskOn("a0", "disk"), claim("data"), user("db", "data"));
    expect(cordon(cordoned, "a0").bindClaims().advance(5).waitOf("db").message).toContain("node is cordoned");
    const moved = start().add(
      made("data", { metadata: { annotations: { [SELECTED_NODE]: "a0" } } }),
      user("db", "data"),
    );
    expect(
      moved
        .add(bindClaim(moved.claim("data"), diskOn("c0", "disk")))
        .advance(1)
        .nodeOf("db"),
    ).toBe("c0");
  });

  test("needs a pool with room only if the driver reports its capacity", () => {
    const pool = (host, more) => storageCapacity(host, "made", { [HOST]: host }, more);
    const world = start().add(csiDriver("disks", true), pool("a0", { capacity: "9Ti", maximumVolumeSize: "1Gi" }));
    world.add(made("one", { size: "2Gi" }), made("two", { size: "1Pi" }), user("db", "one"), user("vast", "two"));
    expect(world.waitOf("db").message).toContain("needs more storage than is left there");
    expect(
      world
        .add(pool("c0", { capacity: "2Gi" }))
        .bindClaims()
        .bound(),
    ).toEqual(["db"]);
    expect(world.nodeOf("db")).toBe("c0");
    expect(world.add(csiDriver("disks", false)).bindClaims().nodeOf("vast")).toBeDefined();
  });

  test("wakes no pod that waits for another claim", () => {
    const world = start().add(times(20, (i) => [claim(`lost-${i}`), user(`waiting-${i}`, `lost-${i}`)]).flat());
    world.add(made("data"), user("db", "data")).put(bindClaim(world.claim("data"), volume("disk")));
    expect(world.engine.scheduler.room.parking.woken.size).toBe(0);
    expect(world.run().bound()).toEqual(["db"]);
  });
});

function firstDecision({ engine, now }) {
  return engine.step(now, { work: 1e9, binds: 1 }).decisions[0];
}

test("an ephemeral volume's claim must have been made for that very pod", () => {
  const world = start().add(pod("db", { spec: { volumes: [{ name: "scratch", ephemeral: {} }] } }));
  const ownedBy = (uid) => made("db-scratch", { metadata: { ownerReferences: [{ uid, controller: true }] } });
  expect(world.add(ownedBy("an-earlier-db")).advance(5).waitOf("db").message).toContain("was not made for this pod");
  expect(
    world
      .add(ownedBy(world.get("Pod", "db").metadata.uid))
      .bindClaims()
      .nodeOf("db"),
  ).toBeDefined();
});

describe("an attach limit", () => {
  const limited = () => new StorageWorld().add(node("ash"), csiNode("ash", "disks", 2), storageClass("made", "disks"));

  test("counts each volume once, and a claim that has none yet", () => {
    const world = limited().add(bindClaim(claim("shared"), volume("disk")), made("one"), made("two"));
    world.add(user("a", "shared"), user("b", "one"), user("c", "two"), user("d", "shared")).bindClaims();
    expect(world.bound()).toEqual(["a", "b", "d"]);
    expect(world.waitOf("c").message).toContain("driver disks can attach no more volumes");
    expect(world.remove("Pod", "b").bindClaims().nodeOf("c")).toBe("ash");
  });

  test("counts a volume until it is detached, and only once if a pod uses it again", () => {
    const disks = ["a", "b", "c"].map((name) =>
      bindClaim(claim(name), volume(name, { csi: { driver: "disks", volumeHandle: name } })),
    );
    const world = limited().add(disks.flat(), attachment("a", "ash", "disks"), attachment("b", "ash", "disks"));
    world.add(user("new", "c"), user("back", "a"));
    expect(world.bound()).toEqual(["back"]);
    expect(world.waitOf("new").message).toContain("driver disks can attach no more volumes");
    expect(world.remove("VolumeAttachment", "b-ash").nodeOf("new")).toBe("ash");
  });

  test("has room again when a claim gets a volume of another driver", () => {
    const world = limited().add(times(3, (i) => [made(`data-${i}`), user(`db-${i}`, `data-${i}`)]).flat());
    expect(preparations(world)).toHaveLength(2);
    world.add(bindClaim(world.claim("data-0"), volume("share", { csi: { driver: "files", volumeHandle: "1" } })));
    expect(preparations(world)).toHaveLength(3);
  });
});

test.each([
  ["awsElasticBlockStore", { volumeID: "v", readOnly: true }, 1],
  ["gcePersistentDisk", { pdName: "v" }, 1],
  ["gcePersistentDisk", { pdName: "v", readOnly: true }, 2],
  ["iscsi", { iqn: "v" }, 1],
  ["rbd", { monitors: ["m"], image: "v" }, 1],
])("an inline %s disk %j serves %d of two pods on a node", (type, source, count) => {
  const pods = times(2, (i) => pod(`db-${i}`, { spec: { volumes: [{ name: "data", [type]: source }] } }));
  expect(new StorageWorld().add(node("ash"), pods).bound()).toHaveLength(count);
});

describe("a gang with volumes", () => {
  const broker = (i: number) => [claim(`data-${i}`), member(`kafka-${i}`, 2, { spec: using(`data-${i}`) })];

  test("claims none until every member has a place, and binds none until every claim is bound", () => {
    const world = start().add(diskOn("a0", "one"), broker(0), broker(1));
    expect(preparations(world)).toEqual([]);
    expect(world.add(diskOn("b0", "two")).bindClaims("data-0").bound()).toEqual([]);
    expect(nodesOf(world.bindClaims())).toEqual(["a0", "b0"]);
  });

  test.each([
    ["ReadWriteMany", undefined, ["a0", "b0", "c0"]],
    ["ReadWriteMany", among(ZONE, "a"), []],
    ["ReadWriteOnce", undefined, []],
  ])("on three nodes, sharing a new %s volume that reaches %j, starts on %j", (mode, reach, hosts) => {
    const world = start().add(made("shared", { accessModes: [mode] }));
    world.add(times(3, (i) => member(`train-${i}`, 3, { cpu: 4, spec: using("shared") })));
    expect([world.bound(), preparations(world).length]).toEqual([[], mode === "ReadWriteMany" ? 1 : 0]);
    if (mode === "ReadWriteMany") world.add(bindClaim(world.claim("shared"), volume("nfs", { reach })));
    expect(nodesOf(world.advance(5))).toEqual(hosts);
  });

  test("keeps a member beyond its size waiting with it", () => {
    const world = start().add(diskOn("a0", "one"), diskOn("b0", "two"), broker(0), broker(1));
    expect(world.add(member("kafka-spare", 2)).bound()).toEqual([]);
    expect(world.bindClaims().bound()).toHaveLength(3);
  });
});

test("in any order of events, with restarts, no disk is given twice and none is left idle while a pod wants it", () => {
  for (let seed = 0; seed < 150; seed++) {
    const { some, pick, chance, shuffled } = diceOf(seed);
    const hosts = ["a0", "b0", "c0"];
    const disks = some(1, 6, (i) => diskOn(pick(...hosts), `disk-${i}`));
    const claims = some(1, 6, (i) => claim(`data-${i}`));
    const pods = some(1, 8, (i) => user(`db-${i}`, pick(...claims).metadata.name));
    const world = new StorageWorld();
    const write = world.onDecision;
    world.onDecision = (decision) => {
      for (const choice of decision.kind === "prepareVolumes" ? decision.volumes : []) {
        const holder = world.get("PersistentVolume", choice.volume).spec.claimRef?.name;
        expect([undefined, choice.claim.name], `seed ${seed}`).toContain(holder);
        expect([undefined, choice.volume], `seed ${seed}`).toContain(world.volumeFor(choice.claim.name)?.metadata.name);
      }
      return write(decision);
    };
    for (const object of shuffled([
      ...hosts.map((host) => node(host)),
      storageClass("local"),
      ...disks,
      ...claims,
      ...pods,
    ])) {
      world.put(object);
      if (chance(0.7)) world.run();
      if (chance(0.2)) world.bindClaims();
      if (chance(0.1)) world.restart();
      if (chance(0.1) && world.list("Pod").length > 0) world.remove("Pod", pick(...world.list("Pod")).metadata.name);
    }
    world.run().bindClaims();

    const hasIdleDisk = world.list("PersistentVolume").some(({ spec }) => !spec.claimRef);
    for (const { spec } of world.list("Pod")) {
      const disk = world.volumeFor(spec.volumes[0].persistentVolumeClaim.claimName);
      const host = disk?.spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0];
      expect(spec.nodeName, `seed ${seed}`).toBe(host);
      expect(!disk && hasIdleDisk, `seed ${seed}`).toBe(false);
    }
  }
});
