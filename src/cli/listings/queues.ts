import { someOf } from "../../core/explain/conditions.ts";
import { mainResources, roughAmount, troublesOf } from "../../core/explain/figures.ts";
import { layOut, type OutlineLine, shareIn, withAncestors } from "../../core/explain/queue-outline.ts";
import { SetMap } from "../../core/model/collections.ts";
import { DEFAULT_PARTITION, isWithin, normalizePath, ROOT_QUEUE } from "../../core/model/names.ts";
import type { QueueReport, QueueShareReport, WaitingReport } from "../../core/model/report.ts";
import { amountOf } from "../../core/model/resources.ts";
import { loadEngine } from "../load.ts";
import { printNote } from "../output.ts";
import { type ListingFlags, NOTHING, printListing, resolve } from "./listing.ts";

export interface QueuesFlags extends ListingFlags {
  readonly partition?: string;
  readonly resource?: string;
}

const BAR_CELLS = 10;
const HEADER = ["QUEUE", "RUNNING", "WAITING", "PARTITION", "RESOURCE", "USED", "GUARANTEE", "MAXIMUM"];
const ORIGIN_NOTES = { declared: "", implicit: "", autoCreated: "auto-created", missing: "deleted" };

export async function listQueues(reference: string | undefined, flags: QueuesFlags): Promise<void> {
  const { reports } = (await loadEngine(flags)).engine;
  const paths = reports.queuePaths();
  const top = resolve("queue", reference ?? ROOT_QUEUE, paths, normalizePath);
  let queues = paths.filter((path) => isWithin(path, top)).flatMap((path) => reports.queue(path) ?? []);

  const partitions = reports.partitions();
  if (flags.partition !== undefined) {
    const names = partitions.map(({ name }) => name);
    const partition = resolve("partition", flags.partition, names);
    queues = withAncestors(queues, (queue) => !!shareIn(queue, partition)).map((queue) => ({
      ...queue,
      shares: queue.shares.filter((share) => share.partition === partition),
    }));
  }
  const resources = new Set(partitions.flatMap(({ capacity }) => Object.keys(capacity)));
  const resource = flags.resource && resolve("resource", flags.resource, [...resources], String);

  await printListing("queues", queues, flags, () => [
    [...HEADER, "USE OF GUARANTEE", "NOTES"],
    ...treeRows(layOut(queues), resource),
  ]);
  warnOnce(queues);
  if (reference === undefined && flags.partition === undefined) noteRefused(reports.waiting());
}

/** No row counts them, so without this the tree would show a cluster in which nothing waits. */
function noteRefused(waiting: readonly WaitingReport[]): void {
  const names = waiting.filter(({ queue }) => queue === undefined).map(({ pod }) => `${pod.namespace}/${pod.name}`);
  if (names.length > 0) printNote(`In no queue, for a reason that "explain" gives: ${someOf(names.sort())}`);
}

function treeRows(lines: readonly OutlineLine[], resource: string | undefined): string[][] {
  /** By depth: what runs down the margin beside the subtree of the latest queue there. */
  const margins: string[] = [];
  return lines.flatMap(({ queue, label, depth, children, isLastChild }) => {
    const above = margins[depth - 1] ?? "";
    margins[depth] = depth === 0 ? "" : above + (isLastChild ? "   " : "│  ");
    const branch = depth === 0 ? "" : above + (isLastChild ? "└─ " : "├─ ");
    const shares = queue.shares.filter((share) => queue.shares.length === 1 || isWorthARow(share));
    const [first = Array<string>(6).fill(NOTHING), ...others] = shares.map((share) => shareCells(share, resource));
    return [
      [branch + label, String(queue.runningPods), String(queue.pendingPods), ...first, notesOn(queue)],
      ...others.map((cells) => [margins[depth] + (children > 0 ? "│" : ""), "", "", ...cells, ""]),
    ];
  });
}

function isWorthARow({ partition, guaranteed, used, borrowed, pending }: QueueShareReport): boolean {
  return partition === DEFAULT_PARTITION || Object.keys({ ...guaranteed, ...used, ...borrowed, ...pending }).length > 0;
}

function shareCells(share: QueueShareReport, resource = dominantResource(share)): string[] {
  const spell = (field: "used" | "borrowed" | "guaranteed" | "maximum"): string =>
    roughAmount(resource, amountOf(share[field], resource));
  const borrowed = amountOf(share.borrowed, resource) > 0 ? ` +${spell("borrowed")} borrowed` : "";
  const bar = barOf(amountOf(share.used, resource), amountOf(share.guaranteed, resource));
  return [share.partition, resource, spell("used") + borrowed, spell("guaranteed"), spell("maximum"), bar];
}

/** The one that fills most of the guarantee, or else of the maximum. An idle queue shows a device, or CPU. */
function dominantResource({ used, borrowed, guaranteed, maximum }: QueueShareReport): string {
  const whole = Object.keys(guaranteed).length > 0 ? guaranteed : maximum;
  const fill = (name: string): number => (amountOf(used, name) + amountOf(borrowed, name)) / amountOf(whole, name) || 0;
  const [cpu, memory, ...devices] = mainResources([whole, used]);
  const candidates = [...devices, cpu!, memory!, ...Object.keys(used)];
  return candidates.reduce((best, name) => (fill(name) > fill(best) ? name : best));
}

function barOf(used: number, guaranteed: number): string {
  if (guaranteed === 0) return used > 0 ? "no guarantee" : NOTHING;
  const share = used / guaranteed;
  const filled = Math.min(BAR_CELLS, Math.max(Math.round(share * BAR_CELLS), used > 0 ? 1 : 0));
  const percent = Math.round(100 * share);
  return `${"█".repeat(filled).padEnd(BAR_CELLS, "░")}${percent > 100 ? "+" : " "}${`${percent}%`.padStart(5)}`;
}

function notesOn({ origin, stopped, conditions }: QueueReport): string {
  const troubles = troublesOf(conditions).map(({ type, reason }) => (type === "Ready" ? reason : type));
  return [ORIGIN_NOTES[origin], stopped && "stopped", ...troubles].filter(Boolean).join(", ");
}

/** Siblings share a finding such as over-subscription, and there may be thousands of them. */
function warnOnce(queues: readonly QueueReport[]): void {
  const paths = new SetMap<string, string>();
  for (const { path, conditions } of queues) for (const { message } of troublesOf(conditions)) paths.add(message, path);
  for (const [message, sharing] of paths) printNote(`warning: queue ${someOf([...sharing])}: ${message}`);
}
