import { BINDING_KEYS, POD_KEYS } from "../api/keys.ts";
import type { LabelSelector, Labels } from "../core/model/labels.ts";
import { LIMITS } from "../core/model/limits.ts";
import { DEFAULT_PARTITION, isTag, normalizeName, normalizePath, quote } from "../core/model/names.ts";
import { nearest } from "../core/model/nearest.ts";
import type { PodRequest } from "../core/model/pod.ts";
import type { NodeRules } from "./native-rules.ts";
import { type Metadata, NONE, type Problems } from "./object.ts";

const POD_GROUP_LABEL = "scheduling.x-k8s.io/pod-group";
const ROLES = ["driver", "executor", "worker"];

/** A slip in the prefix, such as `Sennit.io` or `senit.dev`, is a misspelling too. */
export const MEANT_FOR_SENNIT = /^(sennit(\.[a-z]+)?|s[ei]n+[ei]t+\.dev)\//i;
const RECORD_KEYS = new Set<string>(Object.values(BINDING_KEYS));

const MAX_NAME_LENGTH = 512;
const MAX_LIST_LENGTH = 16_384;
const MAX_LENGTHS = new Map<string, number>([
  ...Object.values(POD_KEYS).map((key) => [key, MAX_NAME_LENGTH] as const),
  ...[POD_KEYS.tags, POD_KEYS.appTags, POD_KEYS.partition, POD_KEYS.groups].map(
    (key) => [key, MAX_LIST_LENGTH] as const,
  ),
  ...[POD_KEYS.placement, POD_KEYS.prefer].map((key) => [key, LIMITS.expressionLength] as const),
]);

/** The values of a pod's `sennit.dev/` keys, trimmed. An empty one is left out. */
export type PodKeys = ReadonlyMap<string, string>;

export function readPodKeys({ annotations, labels }: Metadata, problems: Problems): PodKeys {
  const keys = new Map<string, string>();
  collect(annotations, keys, problems);
  collect(labels, keys, problems);
  return keys;
}

function collect(source: Labels | undefined, keys: Map<string, string>, problems: Problems): void {
  for (const key in source) {
    if (!MEANT_FOR_SENNIT.test(key) || RECORD_KEYS.has(key)) continue;
    const value = String(source[key] ?? "").trim();
    const maxLength = MAX_LENGTHS.get(key);
    const annotation = keys.get(key);
    if (maxLength === undefined) {
      problems.add(describeUnknownKey(key));
    } else if (value.length > maxLength) {
      problems.add(`${key} has ${value.length} characters, and the limit is ${maxLength}`);
    } else if (value && annotation === undefined) {
      keys.set(key, value);
    } else if (value && annotation && meaningOf(key, value) !== meaningOf(key, annotation)) {
      problems.add(`${key} is ${quote(annotation)} as an annotation but ${quote(value)} as a label`);
    }
  }
}

function describeUnknownKey(key: string): string {
  const names = Object.values(POD_KEYS).map(withoutPrefix);
  const guess = nearest(withoutPrefix(key), names);
  const advice = guess ? `Did you mean sennit.dev/${guess}?` : `After sennit.dev/ comes one of ${names.join(", ")}`;
  return `${quote(key)} is not one of Sennit's keys. ${advice}`;
}

function withoutPrefix(key: string): string {
  return key.slice(key.indexOf("/") + 1);
}

function meaningOf(key: string, value: string): string {
  if (key === POD_KEYS.queue) return normalizePath(value);
  return splitList(key === POD_KEYS.partition ? normalizeName(value) : value).join();
}

export function splitList(text: string | undefined): readonly string[] {
  if (!text) return NONE;
  return [...new Set(text.split(",").map((item) => item.trim()))].filter(Boolean);
}

/** The good tags of a bad list are kept, as they still count on a pod that is already bound. */
export function readTags(keys: PodKeys, key: string, problems: Problems): readonly string[] {
  const tags = splitList(keys.get(key));
  if (tags.length === 0) return NONE;
  const bad = tags.find((tag) => !isTag(tag));
  if (bad) {
    problems.add(
      `${key}: ${quote(bad)} is not a tag. Use up to 253 letters, digits, "-", "_" and ".", and commas between tags`,
    );
  }
  if (tags.length > LIMITS.tags) problems.add(`${key} has ${tags.length} tags, and the limit is ${LIMITS.tags}`);
  return tags.filter(isTag).slice(0, LIMITS.tags).sort();
}

export function readGang(keys: PodKeys, labels: Labels, problems: Problems): PodRequest["gang"] {
  const group = labels[POD_GROUP_LABEL] || undefined;
  const name = keys.get(POD_KEYS.gang) ?? group;
  const size = keys.get(POD_KEYS.gangSize);
  if (name === undefined) {
    if (size !== undefined)
      problems.add(`${POD_KEYS.gangSize} needs ${POD_KEYS.gang}, the name that the members share`);
  } else if (group !== undefined && group !== name) {
    problems.add(`${POD_KEYS.gang} is ${quote(name)} but ${POD_GROUP_LABEL} is ${quote(group)}`);
  } else if (size === undefined) {
    if (group !== undefined) return { name };
    problems.add(`${POD_KEYS.gang} needs ${POD_KEYS.gangSize}, the number of members that must start together`);
  } else if (/^\d+$/.test(size) && Number(size) >= 1 && Number(size) <= LIMITS.gangSize) {
    return { name, size: Number(size) };
  } else {
    problems.add(`${POD_KEYS.gangSize} must be a whole number from 1 to ${LIMITS.gangSize}, not ${quote(size)}`);
  }
  return undefined;
}

export function readIsDriver(keys: PodKeys, labels: Labels, problems: Problems): boolean {
  const role = keys.get(POD_KEYS.role)?.toLowerCase();
  if (role !== undefined && !ROLES.includes(role)) {
    problems.add(`${POD_KEYS.role} must be one of ${ROLES.join(", ")}, not ${quote(role)}`);
  }
  return role === "driver" || labels["spark-role"] === "driver";
}

/** The partitions that the key lists and that the pod's own selectors, if they name any, allow. */
export function readPartitions(keys: PodKeys, rules: NodeRules, problems: Problems): readonly string[] {
  const listed = splitList(keys.get(POD_KEYS.partition));
  const selectors = (rules.nodeTerms ?? [{ labels: NONE }]).map(({ labels }) =>
    partitionsIn([...rules.nodeSelector, ...labels]),
  );
  if (selectors.every((names) => names === undefined)) return listed;

  // A term that names no partition allows those that the key lists, or else the default one.
  const unnamed = listed.length > 0 ? listed.map(normalizeName) : [DEFAULT_PARTITION];
  const selected = [...new Set(selectors.flatMap((names) => names ?? unnamed))];
  const misspelt = selected.find((name) => name !== normalizeName(name));
  if (misspelt) {
    problems.add(
      `The kubelet compares a node selector letter for letter, so write ${POD_KEYS.partition}=${normalizeName(misspelt)} there, not ${quote(misspelt)}`,
    );
  }
  const allowed = listed.length > 0 ? listed.filter((name) => selected.includes(normalizeName(name))) : selected;
  if (allowed.length === 0) {
    const named = [
      ...listed,
      ...[rules.nodeSelector, ...(rules.nodeTerms ?? []).map((term) => term.labels)].flatMap(
        (each) => partitionsIn(each) ?? [],
      ),
    ];
    problems.add(
      `${POD_KEYS.partition} and the pod's node selectors have no partition in common: they name ${quote(named.join(", "))}`,
    );
  }
  return allowed;
}

function partitionsIn(selector: LabelSelector): readonly string[] | undefined {
  let names: readonly string[] | undefined;
  for (const { key, operator, values } of selector) {
    if (key === POD_KEYS.partition && operator === "In")
      names = names?.filter((name) => values.includes(name)) ?? values;
  }
  return names;
}
