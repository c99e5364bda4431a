import { maySubmit, mayUsePartition } from "./promises/access.ts";
import { keepsAffinity, keepsAntiAffinity, keepsSpread } from "./promises/inter-pod.ts";
import { hasFreePorts, hasRoom, reachesVolumes, suitsNode, toleratesTaints } from "./promises/node.ts";
import { hasApplicationSlot, isWithinDriverLimit, isWithinMaximum, isWithinUserLimit } from "./promises/quotas.ts";
import { keepsBounds } from "./promises/tags.ts";
import type { Placement, View } from "./view.ts";

const PROMISES = Object.entries({
  capacity: hasRoom,
  node: suitsNode,
  taint: toleratesTaints,
  port: hasFreePorts,
  volume: reachesVolumes,
  partition: mayUsePartition,
  access: maySubmit,
  maximum: isWithinMaximum,
  user: isWithinUserLimit,
  driver: isWithinDriverLimit,
  applications: hasApplicationSlot,
  rule: keepsBounds,
  affinity: keepsAffinity,
  "anti-affinity": keepsAntiAffinity,
  spread: keepsSpread,
});

/** The names of the promises that a placement breaks. */
export const objections = (view: View, placement: Placement) =>
  PROMISES.filter(([, isKept]) => !isKept(view, placement)).map(([name]) => name);

export const isAllowed = (view: View, placement: Placement) => PROMISES.every(([, isKept]) => isKept(view, placement));
