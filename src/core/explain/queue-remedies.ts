import type { FieldPath } from "../model/field-path.ts";
import { normalizeName } from "../model/names.ts";
import type { AmountLimit, Limit } from "../model/obstacle.ts";
import type { Identity } from "../model/queue.ts";
import { formatAmount } from "../model/resources.ts";
import type { Queue } from "../queues/queue.ts";
import type { Context } from "../schedule/context.ts";
import { type Remedy, scaled, specField, unitOf, withField } from "./remedy.ts";

// Changes to a Queue, which are an admin's to make.

const PERCENT_FIELDS: Partial<Record<AmountLimit["kind"], string>> = {
  drivers: "maxDriverPercent",
  userMaximum: "userMaximumPercent",
  userShare: "userMinimumPercent",
};

/** `members` is how many pods must pass the limit together. */
export function raiseLimit({ queues, state }: Context, limit: Limit, members: number): Remedy[] {
  const queue = queues.get(limit.queue);
  if (!queue) return [];
  if (limit.kind === "stopped") return editQueue(queue, ["state"], "Running");
  if (limit.kind === "applications")
    return editQueue(queue, ["limits", "maxRunningApplications"], state.ledger.of(queue.path).applications.size + 1);

  const { kind, partition, resource, percent, used, requested } = limit;
  const raise = (present: number, ample: number, edit: (amount: number) => Remedy[]): Remedy[] =>
    ample > present && edit(ample).length > 0 ? [scaled(present, ample, (amount) => edit(amount)[0]!)] : [];
  const raisePercent = (field: FieldPath): Remedy[] =>
    raise(Math.floor(percent!), 100, (amount) => editQueue(queue, field, amount));
  if (PERCENT_FIELDS[kind]) return raisePercent(["limits", PERCENT_FIELDS[kind]]);
  if (kind !== "maximum") return [];
  const index = queue.spec.shares!.findIndex((share) => normalizeName(share.partition) === partition);
  if (percent !== undefined) return raisePercent(["shares", index, "maximum", "percent"]);
  const unit = unitOf(resource);
  const field = ["shares", index, "maximum", "resources", resource];
  const edit = (units: number): Remedy[] => editQueue(queue, field, formatAmount(resource, units * unit), units * unit);
  const ample = Math.ceil((used + requested * members) / unit);
  return members > 1 ? raise(Math.floor(limit.limit / unit), ample, edit) : edit(ample);
}

/** Opens the partition at the highest queue that shuts it. */
export function grantPartition(leaf: Queue, partition: string): Remedy[] {
  const queue = leaf.lineage().findLast((each) => !each.reaches(partition));
  if (!queue) return [];
  return editQueue(queue, ["accessiblePartitions"], [...(queue.spec.accessiblePartitions ?? []), partition]);
}

/** Names the person, or else the service account, which is the least that lets the pod in. */
export function grantAccess(leaf: Queue, { namespace, serviceAccount, user }: Identity): Remedy[] {
  const [list, entry] = user.startsWith("system:serviceaccount:")
    ? (["serviceAccounts", `${namespace}/${serviceAccount}`] as const)
    : (["users", user] as const);
  // A first list on the path would shut out everybody else.
  return (["submit", "createQueues"] as const).flatMap((right) => {
    const queue = leaf.lineage().find(({ spec }) => spec.acl?.[right]);
    const entries = queue?.spec.acl![right]![list] ?? [];
    return queue && !entries.includes(entry) ? editQueue(queue, ["acl", right, list], [...entries, entry]) : [];
  });
}

export function makeRoomForLeaf({ queues }: Context, parent: Queue): Remedy[] {
  if (parent.stoppedAt !== undefined) return editQueue(queues.get(parent.stoppedAt)!, ["state"], "Running");
  const leaves = queues.childrenOf(parent).filter(({ autoCreated }) => autoCreated).length;
  return [
    ...editQueue(parent, ["autoCreate", "maxQueues"], leaves + 1),
    ...editQueue(parent, ["autoCreate", "whenFull"], "BestEffort"),
  ];
}

/** `value` is as a manifest has it, and `fact` as the engine does. A queue that has no object cannot be edited. */
function editQueue(queue: Queue, within: FieldPath, value: unknown, fact: unknown = value): Remedy[] {
  const [name, field] = queue.autoCreated
    ? [queue.parent?.facts?.path, ["autoCreate", "template", ...within]]
    : [queue.facts?.path, within];
  if (name === undefined) return [];
  const text = Array.isArray(value)
    ? `add ${String(value.at(-1))} to ${specField(field)} of Queue ${name}`
    : `set ${specField(field)} of Queue ${name} to ${String(value)}`;
  return [
    {
      slot: `${name} ${field.join()} ${Array.isArray(value) ? text : ""}`,
      cost: 3.5,
      step: { kind: "editObject", object: "Queue", name, field, value, text },
      revisions: [{ kind: "queue", key: name, revise: (facts) => withField(facts, ["spec", ...field], fact) }],
    },
  ];
}
