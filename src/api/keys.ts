// Nothing here imports zod, so that a command can use these names without paying for the schemas.

export const GROUP = "sennit.dev";
export const VERSION = "v1alpha1";
export const API_VERSION = `${GROUP}/${VERSION}`;
export const SCHEDULER_NAME = "sennit";

/** How the API server addresses each kind. */
export const RESOURCES = {
  NodePartition: { plural: "nodepartitions", shortName: "npart", namespaced: false },
  NodeAttribute: { plural: "nodeattributes", shortName: "nattr", namespaced: false },
  Queue: { plural: "queues", shortName: "senq", namespaced: false },
  PlacementPolicy: { plural: "placementpolicies", shortName: "plpol", namespaced: true },
} as const;

export type Kind = keyof typeof RESOURCES;
export const KINDS = Object.keys(RESOURCES) as Kind[];

export const KEY_PREFIX = `${GROUP}/`;

// The engine reads these two as well, so they stand in its model.
export { ATTRIBUTE_LABEL_PREFIX, PARTITION_LABEL } from "../core/model/labels.ts";
/** On a node whose partition taint has another key than the label's: that key. */
export const TAINT_KEY_ANNOTATION = "sennit.dev/taint-key";
/** On a Queue that the controller made from a template. */
export const AUTO_CREATED_LABEL = "sennit.dev/auto-created";

/** What a pod may ask for, as an annotation or a label. */
export const POD_KEYS = {
  queue: "sennit.dev/queue",
  partition: "sennit.dev/partition",
  tags: "sennit.dev/tags",
  placement: "sennit.dev/placement",
  prefer: "sennit.dev/prefer",
  app: "sennit.dev/app",
  appTags: "sennit.dev/app-tags",
  gang: "sennit.dev/gang",
  gangSize: "sennit.dev/gang-size",
  role: "sennit.dev/role",
  user: "sennit.dev/user",
  groups: "sennit.dev/groups",
} as const;

/** The annotations that a binding records on its pod. */
export const BINDING_KEYS = {
  queue: "sennit.dev/assigned-queue",
  partition: "sennit.dev/assigned-partition",
  borrowed: "sennit.dev/borrowed",
  user: "sennit.dev/assigned-user",
  groups: "sennit.dev/assigned-groups",
  application: "sennit.dev/assigned-app",
} as const;
