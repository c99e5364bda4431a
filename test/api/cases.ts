const object =
  (kind: string) =>
  (spec?: unknown, name = "a", rest = {}) => ({
    apiVersion: "sennit.dev/v1alpha1",
    kind,
    metadata: { name, ...(kind === "PlacementPolicy" && { namespace: "default" }) },
    ...(spec !== undefined && { spec }),
    ...rest,
  });
const partition = object("NodePartition");
const attribute = object("NodeAttribute");
const queue = object("Queue");
const policy = object("PlacementPolicy");

const selecting = (nodeSelector: object) => partition({ nodeSelector });
const testing = (requirement: object) => selecting({ matchExpressions: [requirement] });
const valued = (type: string, value?: unknown) => attribute({ type, values: [{ value, nodeNames: ["ash"] }] });
const sharing = (share: object) => queue({ shares: [share] });
const amount = (cpu: unknown) => sharing({ guaranteed: { resources: { cpu } } });
const constrained = (entry: object) => policy({ constraints: [entry] });
const counting = (fields: object) => constrained({ type: "Cardinality", scope: "rack", targetTags: ["db"], ...fields });
const many = <T>(length: number, make: (i: number) => T) => Array.from({ length }, (_, i) => make(i));
const path = (levels: number) => many(levels, () => "q").join(".");
const labels = (size: number) => Object.fromEntries(many(size, (i) => [`example.com/k${i}`, "v"]));

export const valid = {
  "a bare partition": partition(),
  "a bare attribute": attribute(),
  "a bare queue": queue(),
  "a null spec": queue(null),
  "null fields": queue({ shares: null, acl: { submit: null }, ordering: null }),
  "a full partition": partition({
    nodeSelector: { matchLabels: { accelerator: "a100" }, matchExpressions: [{ key: "a/b", operator: "Exists" }] },
    nodeNames: ["cedar"],
    exclusive: false,
    lending: { queues: ["root.Eng_ML"], maximumPercent: 12.5 },
    otherSchedulers: "Allow",
    strategy: "Pack",
  }),
  "settings for the default partition": partition({ strategy: "Pack", nodeNames: [] }, "default"),
  "a 63-character partition": partition({}, "p".repeat(63)),
  "the largest selector": selecting({ matchLabels: labels(32) }),
  "an attribute named label": attribute({}, "label"),
  "a Boolean without a value": valued("Boolean"),
  "a false Boolean": valued("Boolean", "false"),
  "a Number": valued("Number", "-2.5"),
  "a Version": valued("Version", "1.8.0_292"),
  "a String that no label can hold": valued("String", "Debian GNU/Linux 13"),
  "an attribute from a field": attribute({ from: { field: "status.nodeInfo.kernelVersion" } }),
  "the most values": attribute({
    type: "Version",
    values: many(1000, (i) => ({ value: `5.15.${i}-1051-aws`, nodeSelector: { matchLabels: labels(4) } })),
  }),
  "a full queue": queue({
    accessiblePartitions: ["GPU_a100", "*"],
    shares: [
      { guaranteed: { percent: 33.3 }, maximum: { percent: 80 } },
      {
        partition: "gpu",
        guaranteed: { resources: { "nvidia.com/gpu": 8 } },
        maximum: { resources: { memory: "1.5Gi" } },
      },
      { partition: "ssd", guaranteed: { weight: 0.5 } },
    ],
    defaultPartition: "GPU",
    acl: {
      submit: { namespaces: ["*"], serviceAccounts: ["ci/runner", "ci/*", "*"], users: ["a@b.c"] },
      createQueues: {},
    },
    autoCreate: { template: { shares: [{ guaranteed: { percent: 25 } }] } },
    ordering: "Fair",
    limits: { maxRunningApplications: 20, maxDriverPercent: 50, userMinimumPercent: 25, userMaximumPercent: 50 },
    preemption: { delaySeconds: 0, protected: true },
    state: "Stopped",
  }),
  "the most shares": queue({ shares: many(100, (i) => ({ partition: `${"p".repeat(60)}${i}` })) }),
  "mappings on root": queue({ mappings: [{ rule: "u:%user:people.%user" }], mappingsOverride: true }, "root"),
  "the longest expression": constrained({ expression: "a".repeat(4096) }),
  "32 tags": policy({ sourceTags: many(32, (i) => `t${i}`), partition: "ssd" }),
  "16 levels": queue({}, path(16)),
  "a name that starts like root": queue({}, "rooted.x"),
  "quantities of each form": sharing({ maximum: { resources: { a: "500m", b: ".5", c: "1e3", d: "1E", e: 0 } } }),
  "a policy with only a partition": policy({ partition: "ssd" }),
  "a weighted expression": constrained({ expression: "java >= 11", weight: 50 }),
  "a weighted bound": counting({ min: 1, max: 1, weight: 2.5 }),
  "a Cluster policy": policy({ level: "Cluster", namespaceSelector: {}, podSelector: {}, constraints: [] }),
};

/** Each with words that both the API server and the offline check must say. */
export const invalid: Record<string, [object: ReturnType<typeof queue>, says: string]> = {
  "a long partition name": [partition({}, "p".repeat(64)), "at most 63 characters"],
  "a name in capitals": [partition({}, "GPU"), "metadata.name"],
  "a name with an empty part": [queue({}, "a..b"), "metadata.name"],
  "a bad label": [queue({}, "a", { metadata: { name: "a", labels: { team: "a b" } } }), "metadata.labels"],
  "an unknown metadata field": [queue({}, "a", { metadata: { name: "a", label: {} } }), "metadata.label"],
  "an unknown field": [queue({ shares: [{ guarenteed: {} }] }), "spec.shares[0].guarenteed"],
  "a default partition with nodes": [
    partition({ nodeNames: ["ash"] }, "default"),
    "holds the nodes that no other takes",
  ],
  "a default partition that lends": [partition({ exclusive: false, lending: {} }, "default"), "cannot lend"],
  "lending while exclusive": [partition({ lending: {} }), "lending needs exclusive: false"],
  "an empty selector": [selecting({ matchLabels: {} }), "an empty selector"],
  "a selector on the partition label": [selecting({ matchLabels: { "sennit.dev/partition": "a" } }), "Sennit writes"],
  "a selector on an attribute label": [
    testing({ key: "attribute.sennit.dev/os", operator: "Exists" }),
    "Sennit writes",
  ],
  "a selector with a bad key": [selecting({ matchLabels: { "a b": "c" } }), "every key must be a label key"],
  "a selector with a number": [selecting({ matchLabels: { version: 1.1 } }), "matchLabels"],
  "too large a selector": [selecting({ matchLabels: labels(33) }), "at most 32"],
  "In without values": [testing({ key: "a", operator: "In" }), "In and NotIn need values"],
  "Exists with values": [testing({ key: "a", operator: "Exists", values: ["b"] }), "In and NotIn need values"],
  "an enum in lower case": [partition({ strategy: "pack" }), "spec.strategy"],
  "a long attribute name": [attribute({}, "a".repeat(64)), "at most 63 characters"],
  "an attribute named node": [attribute({}, "node"), "reserved"],
  "a String without a value": [valued("String"), "each entry needs a value"],
  "a Boolean of yes": [valued("Boolean", "yes"), "each value of a Boolean"],
  "a Number with a unit": [valued("Number", "8Gi"), "each value of a Number"],
  "a Version in words": [valued("Version", "latest"), "each value of a Version"],
  "an unquoted Version": [valued("Version", 1.1), "spec.values[0].value"],
  "a value for no nodes": [attribute({ values: [{ value: "a" }] }), "say which nodes"],
  "no source": [attribute({ from: {} }), "exactly one of label, annotation and field"],
  "two sources": [attribute({ from: { label: "a", annotation: "b" } }), "exactly one of label"],
  "a source that Sennit writes": [attribute({ from: { label: "sennit.dev/partition" } }), "may not be read from"],
  "a name below root": [queue({}, "root.x"), "the root is implicit"],
  "17 levels": [queue({}, path(17)), "at most 16 levels"],
  "mappings elsewhere": [queue({ mappings: [] }), "belong on the Queue named root"],
  "mappingsOverride elsewhere": [queue({ mappingsOverride: true }), "belong on the Queue named root"],
  "shares on root": [queue({ shares: [] }, "root"), "root holds all of every partition"],
  "one partition twice": [queue({ shares: [{ partition: "A_b" }, { partition: "a-b" }] }), "only one share"],
  "the default partition twice": [queue({ shares: [{}, { partition: "default" }] }), "only one share"],
  "two guarantees": [
    sharing({ guaranteed: { percent: 1, weight: 1 } }),
    "exactly one of percent, weight and resources",
  ],
  "an empty maximum": [sharing({ maximum: {} }), "exactly one of percent and resources"],
  "no resources": [sharing({ maximum: { resources: {} } }), "at least one resource"],
  "101 percent": [sharing({ guaranteed: { percent: 101 } }), "guaranteed.percent"],
  "a negative amount": [amount(-1), "resources.cpu"],
  "an unquoted fraction": [amount(0.5), "resources.cpu"],
  "an unknown unit": [amount("4GB"), "resources.cpu"],
  "a bad template": [queue({ autoCreate: { template: { shares: [{ guaranteed: {} }] } } }), "exactly one of"],
  "a namespace in upper case": [queue({ acl: { submit: { namespaces: ["ML"] } } }), "namespaces[0]"],
  "two nodes in one name": [partition({ nodeNames: ["ash,fir"] }), "nodeNames[0]"],
  "a service account without a namespace": [
    queue({ acl: { submit: { serviceAccounts: ["ci"] } } }),
    "serviceAccounts[0]",
  ],
  "a policy without a spec": [policy(), "spec"],
  "two source tags in one entry": [policy({ sourceTags: ["db,web"], partition: "ssd" }), "sourceTags[0]"],
  "a source tag with a target's prefix": [policy({ sourceTags: ["self/db"], partition: "ssd" }), "sourceTags[0]"],
  "a policy that says nothing": [policy({ sourceTags: ["db"] }), "needs a partition or constraints"],
  "a namespaceSelector at level Application": [
    policy({ namespaceSelector: {}, partition: "a" }),
    "needs level: Cluster",
  ],
  "a mix of forms": [constrained({ expression: "ssd", scope: "node" }), "give either expression"],
  "half a form": [constrained({ type: "Affinity", scope: "node" }), "give either expression"],
  "Cardinality without bounds": [counting({}), "Cardinality needs min or max"],
  "a bound on an expression": [constrained({ expression: "ssd", max: 1 }), "Cardinality needs min or max"],
  "min above max": [counting({ min: 2, max: 1 }), "min may not be above max"],
  "a weight of zero": [counting({ max: 1, weight: 0 }), "weight"],
  "33 tags": [policy({ sourceTags: many(33, (i) => `t${i}`), partition: "ssd" }), "at most 32"],
  "too long an expression": [constrained({ expression: "a".repeat(4097) }), "4096"],
};
