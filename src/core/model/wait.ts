export const WAIT_REASONS = [
  "InvalidRequest",
  "AccessDenied",
  "ConstraintConflict",
  "QueueLimit",
  "WaitingForGang",
  "Unsupported",
  "Unschedulable",
  "SchedulerError",
] as const;

export type WaitReason = (typeof WAIT_REASONS)[number];

/** Why a pod waits. The message holds no figure that moves with the cluster, so it is rarely rewritten. */
export interface Wait {
  readonly reason: WaitReason;
  readonly message: string;
}

/** A check's answer when the pod cannot go on. A class, so that `instanceof` tells it from any result. */
export class Refusal implements Wait {
  readonly reason: WaitReason;
  readonly message: string;

  constructor(reason: WaitReason, message: string) {
    this.reason = reason;
    this.message = message;
  }
}

const RESERVED = /^room is reserved for it on node ([^\s;]+)(; |$)/;

/** A status is a reservation's only record, from which the next controller takes it up. No user's text starts a message. */
export function withReservation(node: string, message?: string): string {
  return [`room is reserved for it on node ${node}`, message?.replace(RESERVED, "")].filter(Boolean).join("; ");
}

export function reservedNodeIn({ message }: Wait): string | undefined {
  return RESERVED.exec(message)?.[1];
}

/** The reasons that only a change to the pod or to the rules can mend. YARN fails a submission for these. */
export function isRefusedOutright(reason: WaitReason): boolean {
  return reason === "InvalidRequest" || reason === "AccessDenied" || reason === "ConstraintConflict";
}
