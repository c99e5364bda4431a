import type { Manifest } from "../rig/api.ts";
import type { Dice } from "../rig/dice.ts";
import { claiming, hostPort, nearTo, spreadOver, awayFrom } from "./objects.ts";
import { GPU, NODE_CPUS, RACK, TEAMS, ZONE } from "./scene.ts";

/** A job of like pods. Tags, gangs and owners have names that never recur, so that anything kept of them shows. */
export function drawJob({ pick }: Dice, id: string) {
  const cpu = pick(0.5, 1, 1, 2);
  const user = { serviceAccountName: pick("ines", "ines", "omar", "wren") };
  const job = (size: number, sennit: Record<string, string>, options: Manifest = {}, inNamespace = "apps") => ({
    size,
    namespace: inNamespace,
    options: { cpu, owner: id, sennit, ...options },
  });
  return pick(
    job(pick(1, 4), { queue: "eng.web" }),
    job(1, { queue: "eng.web" }, { spec: { priorityClassName: "high" } }),
    job(1, { queue: "eng.web" }, { owner: undefined, spec: { nodeSelector: { disk: "ssd" } } }),
    job(3, { queue: "eng.web", tags: id, placement: `antiAffinity(${id}, node)` }),
    job(1, { queue: "eng.ml", partition: "gpu" }, { resources: { [GPU]: 1 } }),
    job(2, { queue: "eng.ml", partition: pick("lend", "gpu,lend") }, { cpu: 2 * cpu }),
    job(2, { queue: "eng.ml", tags: "hbase" }),
    job(2, { queue: "batch", tags: "cache", placement: "count(cache, rack) <= 2" }),
    job(1, { queue: "batch", tags: "cache", placement: "ssd" }),
    job(1, { queue: "batch", placement: "affinity(zk, rack)" }),
    job(3, { queue: "batch", gang: id, "gang-size": "3" }),
    job(1, { queue: pick("batch", "ops") }, { cpu: NODE_CPUS - 1 }, "ops"),
    job(2, { queue: "ops", partition: pick("default", "lend") }, {}, pick("ops", "ops", "apps", "guests")),
    job(1, pick({ queue: "eng.web", partition: "gpu" }, { queue: "nowhere" }, { queue: "core" })),
    job(pick(3, 8), {}, {}, pick(...TEAMS)),
    job(1, { queue: `teams.${pick(...TEAMS)}` }),
    job(2, { queue: "data.spark", role: "driver" }, { spec: user }),
    job(4, { queue: "data.spark", partition: "default" }, { spec: user }),
    job(2, { queue: "data.sql" }, { labels: { budget: pick("rationed", "spent") } }),
    job(1, { queue: "data.sql" }, { spec: claiming(pick("disk-0", "disk-1", "disk-2", "missing")) }),
    job(1, { queue: "data.sql" }, { spec: { tolerations: [{ key: "dedicated", operator: "Exists" }] } }),
    job(pick(1, 2), { queue: "core", app: id }, { cpu: 0.5 }),
    job(2, { queue: pick("eng.web", "data.sql") }, { spec: hostPort(8080) }),
    job(2, { queue: "data.sql" }, { labels: { app: "broker" }, spec: pick(awayFrom("broker", RACK), {}) }),
    job(1, { queue: "eng.web" }, { spec: nearTo("zk", RACK) }),
    job(3, { queue: "batch" }, { labels: { app: id }, spec: nearTo(id, ZONE) }),
    job(5, { queue: "eng.web", partition: "default" }, { cpu: 1, labels: { app: id }, spec: spreadOver(id, ZONE) }),
  );
}
