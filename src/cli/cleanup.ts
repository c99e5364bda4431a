import { setTimeout as sleep } from "node:timers/promises";
import { LEASE_NAME } from "../controller/leadership.ts";
import { backoffMs } from "../kube/backoff.ts";
import { connect, type KubeClient } from "../kube/client.ts";
import { hasStatus, isWorthRedoing } from "../kube/errors.ts";
import type { KubeconfigChoice } from "../kube/kubeconfig.ts";
import { listAll } from "../kube/list.ts";
import { LEASES, NODES } from "../kube/resources.ts";
import { WriteQueue } from "../kube/write-queue.ts";
import { type MarkedNode, marksPatch } from "../translate/node.ts";

const NO_MARKS = { labels: {} };
const ATTEMPTS = 5;
const LEASE_POLL_MS = 250;

export interface CleanupFlags extends KubeconfigChoice {
  readonly namespace?: string;
  readonly taintKey: string;
  readonly dryRun?: boolean;
}

interface Lease {
  readonly metadata: { readonly namespace: string; readonly resourceVersion: string };
  readonly spec?: { readonly holderIdentity?: string; readonly leaseDurationSeconds?: number };
}

export async function runCleanup({ kubeconfig, context, namespace, taintKey, dryRun }: CleanupFlags): Promise<void> {
  const client = await connect({ kubeconfig, context });
  try {
    await refuseIfRunning(client, namespace);
    const marked = (await listAll<MarkedNode>(client, NODES)).filter((node) => marksPatch(node, NO_MARKS, taintKey));
    const failures: string[] = [];
    const writes = new WriteQueue({
      lanes: { node: { retries: () => false } },
      onFailure: (error) => failures.push((error as Error).message),
    });
    for (const node of marked) {
      writes.add("node", node.metadata.name, async () => {
        if (!dryRun) await unmark(client, node, taintKey);
        console.log(`node/${node.metadata.name} cleaned${dryRun ? " (dry run)" : ""}`);
      });
    }
    await writes.idle();
    if (failures.length > 0)
      throw new Error(`${failures.length} of ${marked.length} nodes were not cleaned. ${failures[0]}`);
    if (marked.length === 0) console.error("No node has Sennit's labels or taint.");
  } finally {
    await client.close();
  }
}

/** A killed controller leaves its name in the Lease, so only a renewal proves that one is running. */
async function refuseIfRunning(client: KubeClient, given: string | undefined): Promise<void> {
  const leasesIn = (namespace: string | undefined): Promise<Lease[]> =>
    listAll<Lease>(client, { ...LEASES, namespace }, { fieldSelector: `metadata.name=${LEASE_NAME}` });
  // A Lease outlives its controller, so a namespace that has none is likely the wrong one.
  const home = given !== undefined && (await leasesIn(given)).length > 0 ? given : undefined;
  const readHeld = async (): Promise<Lease[]> => (await leasesIn(home)).filter(({ spec }) => spec?.holderIdentity);
  const before = await readHeld();
  if (before.length === 0) return;
  const seconds = Math.max(...before.map(({ spec }) => spec?.leaseDurationSeconds ?? 0));
  console.error(`Waiting up to ${seconds}s to see whether a controller still renews its Lease.`);
  for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
    await sleep(LEASE_POLL_MS);
    const held = await readHeld();
    if (held.length === 0) return;
    const renewed = held.find(({ metadata }) =>
      before.every((old) => old.metadata.resourceVersion !== metadata.resourceVersion),
    );
    if (renewed) {
      throw new Error(
        `A controller holds the Lease ${renewed.metadata.namespace}/${LEASE_NAME}, and would mark the nodes again. Stop or uninstall it first.`,
      );
    }
  }
}

async function unmark(client: KubeClient, listed: MarkedNode, taintKey: string): Promise<void> {
  const target = { ...NODES, name: listed.metadata.name };
  for (let attempt = 1; ; attempt++) {
    try {
      const patch = marksPatch(attempt === 1 ? listed : await client.get(target), NO_MARKS, taintKey);
      if (patch) await client.patch(target, patch);
      return;
    } catch (error) {
      if (hasStatus(error, 404)) return;
      if (!isWorthRedoing(error) || attempt === ATTEMPTS) throw error;
      await sleep(backoffMs(attempt, 5000, error));
    }
  }
}
