import { parseArgs } from "node:util";
import type { V1Pod } from "@kubernetes/client-node";
import type { ApiObject, ObjectOf } from "../sim/objects.ts";
import { DEFAULT_SETUP, type Setup } from "../sim/setup.ts";
import { readDuration } from "./duration.ts";

const TRUST_FLAG = "trust-user-annotations";

/** Flags that say how the controller was started, for where that cannot be found out or is to be changed. */
export interface SetupFlags {
  readonly controllerNamespace?: string;
  readonly schedulerName?: readonly string[];
  readonly trustUserAnnotations?: boolean;
  readonly preemption?: boolean;
}

export function overriddenBy(setup: Setup, flags: SetupFlags): Setup {
  return {
    ...setup,
    namespace: flags.controllerNamespace ?? setup.namespace,
    schedulerNames: flags.schedulerName ?? setup.schedulerNames,
    trustUserAnnotations: flags.trustUserAnnotations ?? setup.trustUserAnnotations,
    preemption: flags.preemption ?? setup.preemption,
  };
}

/** Reads the arguments of the controller's pod. Anyone can label a pod, so only one unrivalled namespace is believed. */
export function detectSetup(objects: readonly ApiObject[], namespace: string | undefined): Setup {
  const pods = objects.filter(({ kind }) => kind === "Pod") as ObjectOf<V1Pod>[];
  const controllers = pods.filter(
    ({ metadata, spec }) =>
      metadata.labels?.["app.kubernetes.io/name"] === "sennit" && spec?.containers[0]?.args?.[0] === "controller",
  );
  const namespaces = new Set(controllers.map(({ metadata }) => metadata.namespace));
  const home = namespace ?? (namespaces.size === 1 ? [...namespaces][0] : DEFAULT_SETUP.namespace);
  const [newest] = controllers
    .filter(({ metadata }) => metadata.namespace === home)
    .sort((a, b) => Date.parse(b.metadata.creationTimestamp!) - Date.parse(a.metadata.creationTimestamp!));
  if (newest) return setupFrom(newest.spec!.containers[0]!.args!);
  // A controller that runs elsewhere shows this one setting in what it tells the pods that it refuses.
  const distrusts = pods.some(({ status }) => status?.conditions?.some(({ message }) => message?.endsWith(TRUST_FLAG)));
  return { ...DEFAULT_SETUP, trustUserAnnotations: !distrusts };
}

function setupFrom(args: readonly string[]): Setup {
  const { values } = parseArgs({
    args: [...args],
    strict: false,
    options: {
      namespace: { type: "string", short: "n" },
      "scheduler-name": { type: "string", multiple: true },
      "taint-key": { type: "string" },
      "gang-timeout": { type: "string" },
    },
  });
  return {
    namespace: String(values.namespace ?? DEFAULT_SETUP.namespace),
    schedulerNames: (values["scheduler-name"] as string[] | undefined) ?? DEFAULT_SETUP.schedulerNames,
    taintKey: String(values["taint-key"] ?? DEFAULT_SETUP.taintKey),
    gangTimeoutMs: readDuration(String(values["gang-timeout"])) ?? DEFAULT_SETUP.gangTimeoutMs,
    trustUserAnnotations: TRUST_FLAG in values,
    preemption: !("no-preemption" in values),
  };
}
