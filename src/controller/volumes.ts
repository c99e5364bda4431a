import type { V1PersistentVolume } from "@kubernetes/client-node";
import type { ClaimFacts } from "../core/model/storage.ts";
import type { KubeClient } from "../kube/client.ts";
import { isWorthRedoing } from "../kube/errors.ts";
import { resourceOf } from "../translate/kinds.ts";
import type { Raw } from "../translate/object.ts";
import { SELECTED_NODE_ANNOTATION } from "../translate/storage.ts";
import type { Context, DecisionOf } from "./context.ts";
import { messageOf } from "./log.ts";

/**
 * Starts the binding of a pod's claims, which Kubernetes' volume controller or a provisioner completes. Each write
 * follows a fresh read and carries its version, so it can be repeated and never takes what another has claimed.
 */
export function prepareVolumes(context: Context, { pod, node, volumes }: DecisionOf<"prepareVolumes">): void {
  const { client, mirror, writes, setBack } = context;
  writes.main.add("placement", `volumes ${pod.uid}`, async () => {
    try {
      for (const { claim, volume } of volumes) {
        if (!mirror.waitingPod(pod)) return;
        await (volume === undefined ? selectNode(client, claim, node) : reserveVolume(client, claim, volume));
      }
    } catch (error) {
      if (isWorthRedoing(error)) throw error;
      setBack({ kind: "bindRefused", key: pod.uid, message: messageOf(error) });
    }
  });
}

async function reserveVolume(client: KubeClient, { uid, namespace, name }: ClaimFacts, volume: string): Promise<void> {
  const target = { ...resourceOf("volume"), name: volume };
  const { metadata, spec } = await client.get<Raw<V1PersistentVolume>>(target);
  const holder = spec?.claimRef;
  if (holder?.uid === uid) return;
  if (holder && (holder.uid || holder.namespace !== namespace || holder.name !== name)) {
    throw new Error(`The volume ${volume} has been taken by another claim`);
  }
  // A volume that a person reserved for the claim must not look like the controller's choice.
  const annotations = holder ? undefined : { "pv.kubernetes.io/bound-by-controller": "yes" };
  await client.patch(target, {
    metadata: { resourceVersion: metadata.resourceVersion, annotations },
    spec: { claimRef: { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name, uid } },
  });
}

async function selectNode(client: KubeClient, { uid, namespace, name }: ClaimFacts, node: string): Promise<void> {
  const target = { ...resourceOf("claim"), namespace, name };
  const { metadata } = await client.get<Raw>(target);
  const selected = metadata.annotations?.[SELECTED_NODE_ANNOTATION];
  if (metadata.uid !== uid) throw new Error(`The claim ${name} has been replaced`);
  if (selected === node) return;
  if (selected) throw new Error(`The claim ${name} is already being provisioned for ${selected}`);
  await client.patch(target, {
    metadata: { resourceVersion: metadata.resourceVersion, annotations: { [SELECTED_NODE_ANNOTATION]: node } },
  });
}
