import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../rig/cluster.ts";
import type { Dice } from "../rig/dice.ts";
import type { Replicas } from "./replicas.ts";

type Replica = Replicas["all"][number];
type Fault = (leader: Replica, standby: Replica) => unknown;

const isWrite = ({ verb, resource }) => ["create", "patch", "delete"].includes(verb) && resource !== "leases";
const binds = { resource: "pods/binding" };

async function pauseFor({ process }: Replica, ms: number) {
  process.signal("SIGSTOP");
  await sleep(ms);
  process.signal("SIGCONT");
}

/** Faults that a leader should outlive, and faults that may end it. */
export function createFaults(cluster: Cluster, { pick, between }: Dice) {
  const someWatch = () => ({ resource: pick("pods", "pods", "nodes", "queues", "placementpolicies") });
  async function strike({ proxy }: Replica, ...rule: Parameters<Replica["proxy"]["inject"]>) {
    const { remove } = proxy.inject(...rule);
    await sleep(1000);
    remove();
  }

  const mild: Record<string, Fault> = {
    "lost replies": (leader) => strike(leader, isWrite, { forward: true, ...pick({ status: 504 }, { reset: true }) }),
    "lost binds": (leader) => strike(leader, binds, { reset: true, times: 2 }),
    "slow writes": (leader) => strike(leader, isWrite, { delay: between(100, 800) }),
    "429s": (leader) => strike(leader, isWrite, { status: 429, retryAfter: 1 }),
    "5xx or 403": (leader) => strike(leader, isWrite, { status: pick(500, 503, 403) }),
    "cut watches": ({ proxy }) => proxy.cutWatches(),
    "silent watch": (...replicas) => pick(...replicas).proxy.silenceWatches(someWatch()),
    async "held watch"({ proxy }) {
      const release = proxy.holdWatches(someWatch());
      await sleep(between(500, 2000));
      release();
    },
    async "410 and a slow list"(leader) {
      const watch = someWatch();
      leader.proxy.inject({ ...watch, verb: "watch" }, { watchError: 410, times: 1 });
      leader.proxy.cutWatches(watch);
      await strike(leader, { verb: "list" }, { delay: 500 });
    },
    "short pause": (leader) => pauseFor(leader, between(200, 2000)),
    "standby killed": (_, standby) => standby.process.stop("SIGKILL"),
  };
  const harsh: Record<string, Fault> = {
    "leader killed": (leader) => leader.process.stop("SIGKILL"),
    "leader stopped": (leader) => leader.process.stop("SIGTERM"),
    "API server restarted": () => cluster.restartApiServer(),
    async "leader paused past its lease"(leader) {
      const { exited } = leader.process;
      await pauseFor(leader, 18_000);
      await exited;
    },
  };
  return { mild, harsh };
}
