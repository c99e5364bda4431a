import { ApiError, hasStatus, isWorthRedoing } from "../kube/errors.ts";
import { WriteQueue } from "../kube/write-queue.ts";
import { type Log, messageOf } from "./log.ts";

/** Twice the most pods that Sennit is sized for, so that no burst loses an event. */
const MAX_EVENTS = 300_000;

type MainLane = "placement" | "status" | "podStatus" | "label" | "warning" | "scheduled";
type SideLane = "leaf" | "partitionMark";

export interface Writes {
  /** Placement first: binds, evictions and volumes. The other lanes get what it leaves. */
  readonly main: WriteQueue<MainLane>;
  /** What may neither wait behind a burst of binds nor hold one up. */
  readonly side: WriteQueue<SideLane>;
}

export function createWrites(log: Log): Writes {
  const onFailure = (error: unknown, lane: string): void => {
    // The object has gone, or the Lease has and the process is about to.
    if (hasStatus(error, 404) || isNotLeader(error)) return;
    log.trouble(`${lane} write`, messageOf(error));
  };
  // The engine asks only once for these, so even a denial is tried again: someone may lift it.
  const untilDone = (lane: string) => ({
    retries(error: unknown): boolean {
      if (!(error instanceof ApiError) || error.code === 404 || isNotLeader(error)) return false;
      if (error.code !== 409) onFailure(error, lane);
      return true;
    },
  });
  return {
    main: new WriteQueue<MainLane>({
      lanes: {
        placement: { retries: isWorthRedoing },
        status: untilDone("status"),
        podStatus: untilDone("pod status"),
        label: untilDone("node"),
        warning: { capacity: MAX_EVENTS },
        scheduled: { capacity: MAX_EVENTS },
      },
      onFailure,
      onDrop: () => log.trouble("dropped", "Events are being dropped, as the API server cannot take them fast enough"),
    }),
    side: new WriteQueue<SideLane>({
      lanes: { leaf: untilDone("queue"), partitionMark: untilDone("node") },
      onFailure,
    }),
  };
}

export function isNotLeader(error: unknown): boolean {
  return error instanceof ApiError && error.reason === "NotLeader";
}
