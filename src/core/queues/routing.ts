import { LIMITS } from "../model/limits.ts";
import { DEFAULT_QUEUE, normalizePath, quote } from "../model/names.ts";
import { suggest } from "../model/nearest.ts";
import type { AccessList, Identity } from "../model/queue.ts";
import { Refusal } from "../model/wait.ts";
import { expand, isSteerable, type MappingRule, subjectKey } from "./mapping.ts";
import type { Queue } from "./queue.ts";
import type { QueueTree } from "./tree.ts";

/** Which queue a pod goes to, and why. Whether it may is a separate question. */
export interface Destination {
  readonly path: string;
  readonly via: "named" | "mapping" | "fallback" | "default" | "owner";
  /** The mapping rule that placed it or fell back. */
  readonly rule?: MappingRule;
}

export function destinationOf(tree: QueueTree, identity: Identity, named: string | undefined): Destination | Refusal {
  const isMapped = named === undefined || tree.root.spec.mappingsOverride;
  const mapped = isMapped ? applyMappings(tree, identity, named) : undefined;
  return (
    mapped ??
    (named === undefined ? { path: DEFAULT_QUEUE, via: "default" } : { path: normalizePath(named), via: "named" })
  );
}

/** The leaf, which may be one that has yet to be created, if the pod may enter it. */
export function enter(tree: QueueTree, identity: Identity, destination: Destination): Queue | Refusal {
  const { path } = destination;
  const queue = leafAt(tree, path);
  if (!queue) {
    const problem = tree.get(path)
      ? `queue ${path} is a parent, and pods run in leaves`
      : `unknown queue ${quote(path)}${suggest(tree.guess(path))}`;
    return new Refusal("InvalidRequest", problem);
  }
  if (queue.problem) return new Refusal("InvalidRequest", queue.problem.message);
  const denial = denialOf(tree, identity, destination, queue);
  return denial ? new Refusal("AccessDenied", `${describe(identity)} may not ${denial}`) : queue;
}

/** Each rule that no pod can reach, with the earlier one that takes all its pods. */
export function eclipsedRules(tree: QueueTree): [MappingRule, MappingRule][] {
  const final = new Map<string, MappingRule>();
  const eclipsed: [MappingRule, MappingRule][] = [];
  for (const rule of tree.mappings.rules) {
    if (!rule.subject) continue;
    const own = subjectKey(rule.subject);
    // A person may have no group, so `g:*` covers only other group rules.
    const covering = [own, `${rule.subject.kind}:*`, "u:*", "ns:*", "app:*"];
    const earlier = covering.map((key) => final.get(key)).find(Boolean);
    if (earlier) eclipsed.push([rule, earlier]);
    else if (!rule.problem && (rule.fallback !== "Skip" || alwaysPlaces(tree, rule))) final.set(own, rule);
  }
  return eclipsed;
}

function applyMappings(
  tree: QueueTree,
  identity: Identity,
  named: string | undefined,
): Destination | Refusal | undefined {
  for (const rule of tree.mappings.matching(identity)) {
    if (rule.problem)
      return new Refusal("InvalidRequest", `mapping ${quote(rule.text)} of Queue root: ${rule.problem}`);
    const path = expand(rule, identity, named, (each) => !!tree.get(each));
    if (path !== undefined && leafAt(tree, path)) return { path, via: "mapping", rule };
    if (rule.fallback === "Default") return { path: DEFAULT_QUEUE, via: "fallback", rule };
    if (rule.fallback === "Reject") {
      const why = path === undefined ? "one of its variables has no value" : `${quote(path)} is no leaf queue`;
      return new Refusal(
        "AccessDenied",
        `mapping ${quote(rule.text)} of Queue root rejects ${describe(identity)}: ${why}`,
      );
    }
  }
  return undefined;
}

function leafAt(tree: QueueTree, path: string): Queue | undefined {
  const isName = (): boolean =>
    path.length <= LIMITS.queueNameLength &&
    /(^|\.)[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(path) &&
    !path.startsWith("root.");
  const queue = tree.get(path) ?? (isName() ? tree.prospect(path) : undefined);
  return queue?.leaf ? queue : undefined;
}

function denialOf(tree: QueueTree, identity: Identity, destination: Destination, queue: Queue): string | undefined {
  const submit = rightOn(queue, "submit", identity);
  if (submit === "denied") return `submit to queue ${queue.path}: no acl.submit on its path lists them`;
  if (!queue.autoCreated) return undefined;

  // A pod may name the very leaf that the mappings would give it.
  const mapped = destination.via === "named" ? applyMappings(tree, identity, undefined) : destination;
  const rule = mapped && "path" in mapped && mapped.path === queue.path ? mapped.rule : undefined;
  const create = rightOn(queue, "createQueues", identity);
  // A name that the submitter chooses must neither make leaves nor open other users' leaves, unless they have that right.
  const isSent = !!rule && (create === "granted" || !isSteerable(rule));
  if (!queue.facts) {
    if (create === "denied") return `create queue ${queue.path}: no acl.createQueues on its path lists them`;
    if (create === "unset" && !isSent) {
      return `create queue ${queue.path}: a name that the submitter chooses needs acl.createQueues on its path`;
    }
  }
  if (isSent || destination.via === "owner" || submit === "granted") return undefined;
  return `submit to auto-created queue ${queue.path}: no mapping sends them there, and no acl.submit on its path lists them`;
}

/** The lists on a path add up. */
function rightOn(queue: Queue, right: "submit" | "createQueues", identity: Identity): "granted" | "denied" | "unset" {
  let answer: "denied" | "unset" = "unset";
  for (let each: Queue | undefined = queue; each; each = each.parent) {
    const list = each.spec.acl?.[right];
    if (list && isListed(list, identity)) return "granted";
    if (list) answer = "denied";
  }
  return answer;
}

function isListed(list: AccessList, { namespace, serviceAccount, user, groups }: Identity): boolean {
  const has = (entries: readonly string[] | undefined, names: readonly string[]): boolean =>
    !!entries?.some((entry) => entry === "*" || names.includes(entry));
  return (
    has(list.namespaces, [namespace]) ||
    has(list.serviceAccounts, [`${namespace}/${serviceAccount}`, `${namespace}/*`]) ||
    has(list.users, [user]) ||
    has(list.groups, groups)
  );
}

function describe({ user, namespace }: Identity): string {
  return `user ${quote(user)} in namespace ${namespace}`;
}

function alwaysPlaces(tree: QueueTree, { target, subject }: MappingRule): boolean {
  const last = target.at(-1)!;
  const parents = target.slice(0, -1);
  if (parents.some((part) => part.startsWith("%"))) return false;
  if (!last.startsWith("%")) return !!leafAt(tree, target.join("."));
  const hasValue =
    last === "%primary_group" ? subject?.kind === "g" : last !== "%specified" && last !== "%secondary_group";
  return hasValue && !!(parents.length > 0 ? tree.get(parents.join(".")) : tree.root)?.spec.autoCreate;
}
