import type { FieldPath } from "../model/field-path.ts";
import { formatSelector, PARTITION_LABEL } from "../model/labels.ts";
import type { Taint } from "../model/node.ts";
import type { RuleLabel } from "../model/obstacle.ts";
import type { PodRequest } from "../model/pod.ts";
import { amountOf, formatAmount } from "../model/resources.ts";
import type { Pod } from "../state/pod.ts";
import type { Step } from "./explanation.ts";
import { type Remedy, scaled, specField, unitOf } from "./remedy.ts";
import { describeTaint } from "./wording.ts";

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

/** Changes to a pod that its owner can make, each made alike to the other waiting members of its gang. */
export class PodRemedies {
  private readonly pod: Pod;
  private readonly members: readonly Pod[];

  constructor(pod: Pod, members: readonly Pod[]) {
    this.pod = pod;
    this.members = members;
  }

  /** `available` is the most that one pod could have, which says little of what a whole gang can. */
  lowerRequest(resource: string, available: number): Remedy[] {
    const requested = amountOf(this.pod.request.resources, resource);
    const unit = unitOf(resource);
    const units = this.members.length > 1 ? 1 : Math.floor(available / unit);
    if (resource === "pods" || units < 1 || units * unit >= requested) return [];
    const at = (count: number): Remedy => {
      const amount = count * unit;
      const value = formatAmount(resource, amount);
      const text = `lower the ${resource} request from ${formatAmount(resource, requested)} to ${value}`;
      const step: Step = { kind: "lowerRequest", resource, value, text };
      return this.remedy(`request ${resource}`, 1 + 6 * (1 - amount / requested), step, ({ resources }) => ({
        resources: amountOf(resources, resource) > amount ? { ...resources, [resource]: amount } : resources,
      }));
    };
    return [this.members.length > 1 ? scaled(Math.ceil(requested / unit), units, at) : at(units)];
  }

  tolerate(taint: Taint): Remedy {
    const text = `tolerate the taint ${describeTaint(taint)}`;
    return this.remedy(text, 3, { kind: "tolerate", taint, text }, ({ tolerations }) => ({
      tolerations: [...tolerations, { ...taint, operator: "Equal" }],
    }));
  }

  setQueue(queue: string | undefined): Remedy {
    return this.setKey("queue", queue, 2, { queue });
  }

  setPartition(partition: string | undefined): Remedy {
    return this.setKey("partition", partition, 4, { partitions: partition === undefined ? [] : [partition] });
  }

  setPlacement(placement: string | undefined, cost: number, why: string): Remedy {
    const remedy = this.setKey("placement", placement, cost, { placement });
    const text = placement === undefined ? remedy.step.text : `${why} sennit.dev/placement`;
    return { ...remedy, slot: why, step: { ...remedy.step, text: this.forAll(text) } };
  }

  lowerGangSize(): Remedy[] {
    const { gang } = this.pod.request;
    if (gang?.size === undefined || gang.size <= 2) return [];
    const at = (size: number): Remedy =>
      this.setKey("gang-size", String(size), 3 + 4 * (1 - size / gang.size!), { gang: { ...gang, size } });
    return [scaled(gang.size, 2, at)];
  }

  removeHostPort(port: number): Remedy {
    const text = `give up host port ${port}`;
    return this.remedy(text, 5, { kind: "removeHostPort", port, text }, ({ ports }) => ({
      ports: ports.filter((each) => each.port !== port),
    }));
  }

  /** For a rule that Kubernetes' own fields of the pod state. */
  removeNativeRule({ text, source }: RuleLabel): Remedy[] {
    const { nodeSelector, nodeTerms = [] } = this.pod.request;
    switch (source.name.replace("the pod's spec.", "")) {
      case "nodeSelector": {
        const key = nodeSelector.find((each) => text.endsWith(` ${formatSelector([each])}`))?.key;
        if (key === undefined || key === PARTITION_LABEL) return [];
        return this.removeField(["nodeSelector", key], (request) => ({
          nodeSelector: request.nodeSelector.filter((each) => each.key !== key),
        }));
      }
      case "affinity.nodeAffinity":
        // Terms on this label also choose the partition, which a trial on the request alone would not follow.
        if (nodeTerms.some(({ labels }) => labels.some(({ key }) => key === PARTITION_LABEL))) return [];
        return this.removeField(["affinity", "nodeAffinity", REQUIRED], () => ({ nodeTerms: undefined }));
      case "affinity.podAffinity":
        return this.removePodTerms("podAffinity", false);
      case "affinity.podAntiAffinity":
        return this.removePodTerms("podAntiAffinity", true);
      case "topologySpreadConstraints":
        return this.removeField(["topologySpreadConstraints"], () => ({ spread: [] }));
      default:
        return [];
    }
  }

  private removePodTerms(field: string, anti: boolean): Remedy[] {
    return this.removeField(["affinity", field, REQUIRED], ({ podTerms }) => ({
      podTerms: podTerms.filter((term) => term.anti !== anti || term.weight !== undefined),
    }));
  }

  private removeField(field: FieldPath, change: (request: PodRequest) => Partial<PodRequest>): Remedy[] {
    const text = `remove ${specField(field)}`;
    return [this.remedy(text, 4, { kind: "removePodField", field, text }, change)];
  }

  private setKey(name: string, value: string | undefined, cost: number, change: Partial<PodRequest>): Remedy {
    const key = `sennit.dev/${name}`;
    const text = value === undefined ? `remove ${key}` : `set ${key} to ${value}`;
    return this.remedy(key, cost, { kind: "setPodKey", key, value, text }, () => change);
  }

  private remedy(slot: string, cost: number, step: Step, change: (request: PodRequest) => Partial<PodRequest>): Remedy {
    return {
      slot,
      cost,
      step: { ...step, text: this.forAll(step.text) },
      revisions: this.members.map(({ facts: { uid } }) => ({
        kind: "pod",
        key: uid,
        revise: (facts) => facts && { ...facts, request: { ...facts.request, ...change(facts.request) } },
      })),
    };
  }

  private forAll(text: string): string {
    const suffix = ", in each member of the gang";
    return this.members.length > 1 && !text.endsWith(suffix) ? text + suffix : text;
  }
}
