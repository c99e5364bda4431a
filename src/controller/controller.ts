import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep, setImmediate as yieldToEventLoop } from "node:timers/promises";
import { Engine } from "../core/engine.ts";
import type { Settings } from "../core/model/settings.ts";
import { connect, type KubeClient } from "../kube/client.ts";
import type { KubeconfigChoice } from "../kube/kubeconfig.ts";
import type { LeaderElection } from "../kube/leader-election.ts";
import type { TranslateOptions } from "../translate/kinds.ts";
import type { Context } from "./context.ts";
import { Leader } from "./leader.ts";
import { createElection } from "./leadership.ts";
import type { Log } from "./log.ts";
import { Loop } from "./loop.ts";
import { Metrics } from "./metrics.ts";
import { Mirror, STALE_AFTER_MS } from "./mirror.ts";
import { renderReports } from "./report-metrics.ts";
import { UnseenWrites } from "./unseen-writes.ts";
import { createWrites } from "./writes.ts";

/** How long a stop waits for queued writes, which delays the next leader; for those in flight; and to see them land. */
const QUEUED_GRACE_MS = 300;
const IN_FLIGHT_GRACE_MS = 10_000;
const WATCH_GRACE_MS = 3000;

interface ControllerOptions extends KubeconfigChoice {
  readonly settings: Settings;
  readonly translate: TranslateOptions;
  readonly log: Log;
  /** What the engine has assumed can no longer be trusted, so the process must end. */
  readonly onLeaseLost: () => void;
}

export class Controller {
  readonly #context: Context;
  readonly #loop: Loop;
  readonly #election: LeaderElection;
  readonly #stopping = new AbortController();
  #elected = false;
  #loaded = false;
  #leader: Leader | undefined;

  static async create(options: ControllerOptions): Promise<Controller> {
    const metrics = new Metrics();
    const client = await connect({
      kubeconfig: options.kubeconfig,
      context: options.context,
      retriesItself: true,
      // The only write before an election is that of the Lease's namespace.
      mayWrite: () => !controller.#elected || controller.#election.isLeader(),
      onError: ({ verb, resource, code }) => metrics.apiErrors.inc({ verb, resource, code }),
    });
    const controller: Controller = new Controller(client, metrics, options);
    return controller;
  }

  private constructor(
    client: KubeClient,
    metrics: Metrics,
    { settings, translate, log, onLeaseLost }: ControllerOptions,
  ) {
    const identity = `${hostname()}_${randomUUID()}`;
    const engine = new Engine(settings);
    const unseen = new UnseenWrites();
    const onProblem = (object: string, message: string): void => log.trouble("object", `${object}: ${message}`);
    const mirror = new Mirror(client, { ...translate, onProblem }, log, {
      onChange: (change) => {
        unseen.observe(change);
        this.#loop.apply(change);
      },
      onEdit: (kind, object) => this.#leader?.noteEdit(kind, object),
      onDaemonSetChange: () => this.#loop.wake(),
    });
    this.#loop = new Loop(engine, mirror, metrics);
    // Every write that is backing off listens to it.
    setMaxListeners(0, this.#stopping.signal);
    this.#context = {
      client,
      engine,
      mirror,
      writes: createWrites(log),
      unseen,
      log,
      metrics,
      identity,
      taintKey: translate.taintKey,
      stopping: this.#stopping.signal,
      setBack: (setback) => this.#loop.apply(setback),
    };
    this.#election = createElection(client, log, {
      namespace: settings.namespace,
      identity,
      onElected: (handover) => void this.#lead(handover),
      onLost: onLeaseLost,
    });
  }

  start(): void {
    const { client, mirror, log, identity } = this.#context;
    log.info({ server: client.server, identity }, "Starting");
    this.#election.start();
    void mirror.start().then(() => {
      this.#loaded = true;
      log.info({}, "Loaded the cluster's state");
    });
  }

  async #lead(handover: string | undefined): Promise<void> {
    const { mirror, log, stopping } = this.#context;
    this.#elected = true;
    log.info({}, "Won the Lease");
    // A standby's watches may not yet have shown the last leader's last binds.
    await mirror.catchUp(handover);
    if (stopping.aborted) return;
    this.#leader = new Leader(this.#context, this.#loop);
    this.#loop.lead(this.#leader);
    log.info({}, "Scheduling");
  }

  async stop(): Promise<void> {
    const { client, mirror, writes, unseen, log } = this.#context;
    const queues = [writes.main, writes.side];
    this.#loop.stop();
    this.#stopping.abort();
    await endsWithin(QUEUED_GRACE_MS, Promise.all(queues.map((queue) => queue.idle())));
    // While a bind may still land, the next leader must not start early: the Lease is then left to lapse.
    const isSettled =
      (await endsWithin(IN_FLIGHT_GRACE_MS, Promise.all(queues.map((queue) => queue.stop())))) &&
      (await unseen.allSeenWithin(WATCH_GRACE_MS));
    // Only a leader that had caught up can say how far the next must come.
    if (isSettled) await this.#election.stop(this.#leader && mirror.position());
    else log.info({}, "Leaving the Lease to lapse, as a write may still land");
    mirror.stop();
    await client.close();
  }

  /** Why this replica could not schedule now, if it could not. A warm standby can. */
  unreadiness(): string | undefined {
    const watches = this.#context.mirror.watches();
    if (this.#stopping.signal.aborted) return "stopping";
    if (!this.#loaded) return `loading ${watches.flatMap((watch) => (watch.synced ? [] : watch.resource)).join(", ")}`;
    const stale = watches.filter(({ stalenessMs }) => stalenessMs > STALE_AFTER_MS);
    if (stale.length === 0) return undefined;
    return `stale: ${stale.map(({ resource, stalenessMs }) => `${resource} ${Math.round(stalenessMs / 1000)}s`).join(", ")}`;
  }

  /** In Prometheus' text format. */
  async renderMetrics(): Promise<(string | Buffer)[]> {
    const { engine, mirror, metrics } = this.#context;
    const digest = async (): Promise<void> => {
      await mirror.whenSynced();
      while (!this.#loop.digest()) await yieldToEventLoop();
    };
    const reports = this.#leader ? await renderReports(engine.reports, digest) : [];
    metrics.leader.set(this.#election.isLeader() ? 1 : 0);
    for (const { resource, stalenessMs } of mirror.watches()) metrics.staleness.set({ resource }, stalenessMs / 1000);
    return [await metrics.registry.metrics(), ...reports];
  }
}

function endsWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  return Promise.race([work.then(() => true), sleep(ms, false, { ref: false })]);
}
