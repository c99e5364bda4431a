import type { V1Pod } from "@kubernetes/client-node";
import { GROUP } from "../api/keys.ts";
import { connect, type KubeClient } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import type { KubeconfigChoice } from "../kube/kubeconfig.ts";
import { listAll } from "../kube/list.ts";
import { PODS } from "../kube/resources.ts";
import { ADMISSION_KINDS } from "../sim/defaults.ts";
import type { ApiObject, ObjectOf } from "../sim/objects.ts";
import type { Setup } from "../sim/setup.ts";
import { WATCHED_KINDS, type WatchedKind } from "../translate/kinds.ts";
import { detectSetup, overriddenBy, type SetupFlags } from "./controller-setup.ts";
import { findPod, kindOf, type PodReference } from "./pod-reference.ts";

const NEEDS_INSPECTOR =
  "This command reads the whole cluster, which the ClusterRole sennit-inspector allows. `kubectl get sennit` needs only sennit-viewer.";

export async function withClient<Result>(
  { kubeconfig, context }: KubeconfigChoice,
  use: (client: KubeClient) => Promise<Result>,
): Promise<Result> {
  const client = await connect({ kubeconfig, context });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

/** Everything that the controller reads, and what the API server would add to a new pod. */
export async function listState(client: KubeClient): Promise<ApiObject[]> {
  const lists = await Promise.all([
    ...Object.values(WATCHED_KINDS).map((kind) =>
      // Before Sennit is installed it has no objects, and a preview is still worth having.
      listKind(client, kind, kind.optional || kind.apiVersion.startsWith(GROUP) ? [404] : []),
    ),
    // A role that covers what the controller reads need not cover these.
    ...ADMISSION_KINDS.map((kind) => listKind(client, kind, [403])),
  ]);
  return lists.flat();
}

/** The controller's settings alone, for a caller that watches the state by itself. */
export async function readSetup(client: KubeClient, flags: SetupFlags): Promise<Setup> {
  const pods = await listAll<ApiObject>(client, PODS, { labelSelector: "app.kubernetes.io/name=sennit" }).catch(
    failNamingRole,
  );
  const objects = pods.map((pod) => ({ ...pod, kind: "Pod" }));
  return overriddenBy(detectSetup(objects, flags.controllerNamespace), flags);
}

/** For a caller who may read only their own namespace. */
export function readOwnPod(
  reference: PodReference,
  flags: KubeconfigChoice & { readonly namespace?: string },
): Promise<ObjectOf<V1Pod>> {
  return withClient(flags, async (client) => {
    const { name, prefix } = reference;
    const namespace = flags.namespace ?? client.namespace ?? "default";
    if (!kindOf(prefix)) return client.get<ObjectOf<V1Pod>>({ ...PODS, name, namespace: prefix ?? namespace });
    return findPod(await listAll(client, { ...PODS, namespace }), reference, namespace, namespace);
  });
}

async function listKind(
  client: KubeClient,
  { apiVersion, kind, plural, fieldSelector }: Omit<WatchedKind, "toFacts">,
  meansNone: readonly number[],
): Promise<ApiObject[]> {
  try {
    const items = await listAll<ApiObject>(client, { apiVersion, plural }, { fieldSelector });
    return items.map((item) => ({ ...item, apiVersion, kind }));
  } catch (error) {
    if (hasStatus(error, ...meansNone)) return [];
    return failNamingRole(error);
  }
}

function failNamingRole(error: unknown): never {
  if (hasStatus(error, 403)) error.message += `\n${NEEDS_INSPECTOR}`;
  throw error;
}
