import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ApiError } from "../../src/kube/errors.ts";
import { PODS } from "../../src/kube/resources.ts";
import { WriteQueue } from "../../src/kube/write-queue.ts";

function queueOf(concurrency: number, event = {}) {
  const done: string[] = [];
  const lost: string[] = [];
  const queue = new WriteQueue({
    lanes: { bind: {}, status: {}, event },
    concurrency,
    onFailure: (_, lane, key) => lost.push(`failed ${lane} ${key}`),
    onDrop: (lane, key) => lost.push(`dropped ${lane} ${key}`),
  });
  const add = (lane: "bind" | "status" | "event", key: string, label = key) =>
    queue.add(lane, key, async () => done.push(label));
  return { queue, done, lost, add };
}

const apiError = (code: number, retryAfterSeconds?: number) =>
  new ApiError("patch", PODS, { code, details: { retryAfterSeconds } });

test("urgent lanes go first, each oldest first, and the latest write for a key wins", async () => {
  const { queue, done, add } = queueOf(1);
  add("event", "running");
  add("event", "event");
  add("status", "web", "stale");
  add("status", "db");
  add("status", "web", "fresh");
  add("bind", "bind");
  await queue.idle();
  expect(done).toEqual(["running", "bind", "fresh", "db", "event"]);
});

test("a flood of binds slows the other lanes without stopping them", async () => {
  const { queue, done, add } = queueOf(1);
  for (let i = 0; i < 1000; i++) add("bind", `bind-${i}`, "bind");
  for (let i = 0; i < 100; i++) for (const lane of ["status", "event"] as const) add(lane, `${i}`, lane);
  await queue.idle();
  const early = done.slice(0, 1000);
  expect(new Set(early)).toEqual(new Set(["bind", "status", "event"]));
  expect(early.filter((label) => label === "bind").length).toBeGreaterThan(970);
});

test("status writes that hang leave room for a bind", () => {
  const { queue, done, add } = queueOf(8);
  for (let i = 0; i < 100; i++) queue.add("status", `${i}`, () => new Promise(() => {}));
  add("bind", "bind");
  expect(done).toEqual(["bind"]);
});

test("a full lane drops its oldest waiting writes", async () => {
  const { queue, done, lost, add } = queueOf(1, { capacity: 3 });
  for (const key of "abcde") add("event", key);
  await queue.idle();
  expect([done, lost]).toEqual([
    ["a", "d", "e"],
    ["dropped event b", "dropped event c"],
  ]);
});

test("a transient failure is retried no sooner than the server asks; a refusal is reported once", async () => {
  const { queue, lost } = queueOf(4);
  const attempts: number[] = [];
  queue.add("bind", "throttled", async () => {
    if (attempts.push(performance.now()) === 1) throw apiError(429, 1);
  });
  queue.add("bind", "denied", () => Promise.reject(apiError(403)));
  await queue.idle();
  expect(attempts[1]! - attempts[0]!).toBeGreaterThan(1000);
  expect(lost).toEqual(["failed bind denied"]);
});

test("a newer write takes the place of a retry, and a cancelled one has none", async () => {
  const { queue, done, add } = queueOf(4);
  for (const key of ["replaced", "cancelled"]) {
    queue.add("bind", key, async () => {
      done.push(key);
      throw apiError(500);
    });
  }
  add("bind", "replaced", "newer");
  queue.cancel("bind", "cancelled");
  await queue.idle();
  expect(done).toEqual(["replaced", "cancelled", "newer"]);
});

test("stopping waits for what is in flight and drops the rest", async () => {
  const { queue, done, add } = queueOf(1);
  queue.add("bind", "slow", () => tick().then(() => done.push("slow")));
  add("bind", "waiting");
  await queue.stop();
  add("bind", "late");
  expect(done).toEqual(["slow"]);
});

test("in any interleaving, writes are bounded, a key's never overlap, and its last one lands last", async () => {
  const action = fc.record({
    lane: fc.constantFrom("bind" as const, "status" as const),
    key: fc.constantFrom("a", "b", "c", "d"),
    cancel: fc.boolean(),
    wait: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(action, { maxLength: 60, size: "max" }), async (actions) => {
    const { queue, lost } = queueOf(3);
    const running = new Set();
    const wanted = new Map();
    const written = new Map();
    for (const [index, { lane, key, cancel, wait }] of actions.entries()) {
      const id = `${lane} ${key}`;
      if (cancel) {
        wanted.delete(id);
        queue.cancel(lane, key);
      } else {
        wanted.set(id, index);
        queue.add(lane, key, async () => {
          expect(running.has(id)).toBe(false);
          expect(running.add(id).size).toBeLessThanOrEqual(3);
          await tick();
          written.set(id, index);
          running.delete(id);
        });
      }
      if (wait) await tick();
    }
    await queue.idle();
    expect(lost).toEqual([]);
    for (const [id, index] of wanted) expect(written.get(id)).toBe(index);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
