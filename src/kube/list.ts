import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { KubeClient, Unparsed } from "./client.ts";
import { hasStatus } from "./errors.ts";
import type { Target } from "./resources.ts";

export type Selectors = { labelSelector?: string; fieldSelector?: string };

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

const PAGE_SIZE = "500";
const ATTEMPTS = 5;
/** Kubernetes' own kinds put the next page's token before the items. Custom kinds put it after them. */
const LEADING_TOKEN = /^[^[]*"continue":"([\w-]+)"/;

/**
 * The pages of one consistent, current snapshot. The server prepares each page while the one before is parsed
 * and used. A 410 means that the snapshot has expired, and that the pages so far must be dropped.
 */
export async function* listPages<T>(
  client: KubeClient,
  target: Target,
  selectors: Selectors,
  signal?: AbortSignal,
): AsyncGenerator<Page<T>> {
  const fetchPage = (token?: string): Promise<Unparsed<Page<T>>> =>
    client.listUnparsed(target, { ...selectors, limit: PAGE_SIZE, continue: token }, signal);

  function fetchAhead(token: string | undefined): Promise<Unparsed<Page<T>>> | undefined {
    const page = token ? fetchPage(token) : undefined;
    // The caller may stop before it awaits this one.
    page?.catch(() => {});
    return page;
  }

  let next: ReturnType<typeof fetchAhead> = fetchPage();
  while (next) {
    const reply: Unparsed<Page<T>> = await next;
    next = fetchAhead(LEADING_TOKEN.exec(reply.text)?.[1]);
    // The request must leave before parsing holds the thread.
    await yieldToEventLoop();
    const { metadata, items } = reply.parse();
    next ??= fetchAhead(metadata.continue);
    // Some kinds leave out an empty list.
    yield { metadata, items: items ?? [] };
  }
}

export async function listAll<T>(client: KubeClient, target: Target, selectors: Selectors = {}): Promise<T[]> {
  for (let attempt = 1; ; attempt++) {
    try {
      const items: T[] = [];
      for await (const page of listPages<T>(client, target, selectors)) for (const item of page.items) items.push(item);
      return items;
    } catch (error) {
      if (!hasStatus(error, 410) || attempt === ATTEMPTS) throw error;
    }
  }
}
