import { maySubmit, mayUsePartition } from "./promises/access.ts";
import { keepsAffinity, keepsAntiAffinity, keepsSpread } from "./promises/inter-pod.ts";
import { hasFreePorts, hasRoom, reachesVolumes, suitsNode, toleratesTaints } from "./promises/node.ts";
import { hasApplicationSlot, isWithinDriverLimit, isWithinMaximum, isWithinUserLimit } from "./promises/quotas.ts";
import { keepsBounds } from "./promises/tags.ts";
import type { Placement, View } from "./view.ts";

type Test = (view: View, placement: Placement) => boolean;

/** If a node goes while a bind to it is on the way, that pod counts nowhere, and a later one may fairly overtake it. */
const unlessNodeWent =
  (isKept: Test): Test =>
  (view, placement) =>
    !view.countsAgainst({ ...placement.pod, node: placement.node }) || isKept(view, placement);

const PROMISES = Object.entries({
  capacity: hasRoom,
  node: suitsNode,
  taint: toleratesTaints,
  port: hasFreePorts,
  volume: reachesVolumes,
  partition: mayUsePartition,
  access: maySubmit,
  maximum: unlessNodeWent(isWithinMaximum),
  user: unlessNodeWent(isWithinUserLimit),
  driver: unlessNodeWent(isWithinDriverLimit),
  applications: unlessNodeWent(hasApplicationSlot),
  rule: unlessNodeWent(keepsBounds),
  affinity: unlessNodeWent(keepsAffinity),
  "anti-affinity": unlessNodeWent(keepsAntiAffinity),
  spread: unlessNodeWent(keepsSpread),
});

/** The names of the promises that a placement breaks. */
export const objections = (view: View, placement: Placement) =>
  PROMISES.filter(([, isKept]) => !isKept(view, placement)).map(([name]) => name);

export const isAllowed = (view: View, placement: Placement) => PROMISES.every(([, isKept]) => isKept(view, placement));
