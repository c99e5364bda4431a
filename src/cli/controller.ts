import { SCHEDULER_NAME } from "../api/keys.ts";
import { Controller } from "../controller/controller.ts";
import { createLog, messageOf } from "../controller/log.ts";
import type { KubeconfigChoice } from "../kube/kubeconfig.ts";
import { serveProbes } from "../server/probes.ts";

export interface ControllerFlags extends KubeconfigChoice {
  readonly namespace: string;
  readonly port: number;
  readonly bindAddress: string;
  readonly schedulerName?: readonly string[];
  readonly trustUserAnnotations?: boolean;
  readonly preemption: boolean;
  readonly failRefusedAfter?: number;
  readonly gangTimeout: number;
  readonly taintKey: string;
  readonly logLevel: string;
}

export async function runController(flags: ControllerFlags): Promise<void> {
  const log = createLog(flags.logLevel);
  const controller = await Controller.create({
    kubeconfig: flags.kubeconfig,
    context: flags.context,
    settings: {
      namespace: flags.namespace,
      trustUserAnnotations: flags.trustUserAnnotations ?? false,
      preemption: flags.preemption,
      gangTimeoutMs: flags.gangTimeout,
      failRefusedAfterMs: flags.failRefusedAfter,
    },
    translate: { schedulerNames: flags.schedulerName ?? [SCHEDULER_NAME], taintKey: flags.taintKey },
    log,
    onLeaseLost() {
      log.error({}, "Lost the Lease, so exiting to start afresh");
      process.exit(1);
    },
  });
  const server = await serveProbes(controller, flags.port, flags.bindAddress).catch((error: unknown) => {
    throw new Error(`Cannot serve probes and metrics: ${messageOf(error)}. Choose another --port or --bind-address.`);
  });
  log.info({ address: server.address() }, "Serving /healthz, /readyz and /metrics");

  process.on("uncaughtException", (error) => {
    log.error({ err: error }, "Exiting after a fault");
    process.exit(1);
  });
  controller.start();
  const signal = await new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  log.info({ signal }, "Stopping");
  await controller.stop();
  process.exit(0);
}
