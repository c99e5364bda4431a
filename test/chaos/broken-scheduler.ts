import type { Manifest } from "../rig/api.ts";
import type { Cluster } from "../rig/cluster.ts";
import { pod } from "../rig/objects.ts";
import { startChecker } from "./checker/checker.ts";
import { createSpentBudget } from "./objects.ts";

/** A scheduler that does whatever it is told, under the checker. Pods ask for one CPU of the queue `open` by default. */
export async function startBrokenScheduler(cluster: Cluster, objects: Manifest[], budgets: Manifest[] = []) {
  const { api } = cluster;
  const checker = await startChecker(cluster, 60_000);
  await api.create(objects);
  for (const budget of budgets) await createSpentBudget(api, budget);
  await checker.forgetPast();

  const post = (name: string, subresource: string, body: Manifest) =>
    api.request("POST", `/api/v1/namespaces/default/pods/${name}/${subresource}`, body);
  const setCondition = (name: string, type: string) =>
    api.patch(
      "Pod",
      name,
      { status: { conditions: [{ type, status: "True" }] } },
      { subresource: "status", type: "strategic" },
    );
  const submit = (name: string, sennit: Manifest = {}, options: Manifest = {}) =>
    api.create(pod(name, { cpu: 1, owner: "app", sennit: { queue: "open", ...sennit }, ...options }));

  return {
    checker,
    submit,
    setCondition,
    /** Whatever it puts on the node `elm` is a loan. */
    place: async (name: string, target: string, sennit: Manifest = {}, options: Manifest = {}) => {
      const { metadata } = await submit(name, sennit, options);
      const annotations = {
        "sennit.dev/assigned-queue": metadata.annotations?.["sennit.dev/queue"] ?? "teams.default",
        "sennit.dev/borrowed": String(target === "elm"),
      };
      await post(name, "binding", { metadata: { name, annotations }, target: { name: target } });
    },
    evict: (name: string) => post(name, "eviction", { apiVersion: "policy/v1", kind: "Eviction", metadata: { name } }),
    /** As `promise pod`. */
    violations: async () => {
      await checker.caughtUp();
      return checker.violations().map((text) => text.replace(/: default\/(\S+).*/, " $1"));
    },
  };
}
