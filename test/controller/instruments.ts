// Flags for Node that let a test ask something of a running controller, by a signal, with no hook in the product.
import { eventually } from "../rig/waiting.ts";

function instrument(setup: string, answer: string) {
  const script = `${setup}; process.on("SIGUSR2", () => console.error("answer", String(${answer})))`;
  return [`--import=data:text/javascript,${encodeURIComponent(script)}`];
}

export async function ask(controller) {
  const answers = () => [...controller.stderr().matchAll(/^answer (\d+)\n/gm)];
  const count = answers().length;
  controller.signal("SIGUSR2");
  return Number((await eventually(() => answers()[count] ?? false))[1]);
}

const STEP_SECONDS = 30;

/** `Date` is the engine's clock. `performance` is that of the watches and the Lease. Timers keep their own. */
export const skippable = (clock: "Date" | "performance") =>
  instrument(
    `let ahead = 0; const now = ${clock}.now.bind(${clock}); ${clock}.now = () => now() + ahead`,
    `ahead += ${STEP_SECONDS * 1000}`,
  );

export async function skip(controller, seconds: number) {
  for (let skipped = 0; skipped < seconds; skipped += STEP_SECONDS) await ask(controller);
}

/** Answers with the number of entries in all of the process's Maps and Sets that outlive a garbage collection. */
export const COUNTING_ENTRIES = instrument(
  `import { Session } from "node:inspector";
  const session = new Session();
  session.connect();
  const post = (method, params) => {
    let reply;
    session.post("Runtime." + method, { ...params, objectGroup: "count" }, (_, result) => (reply = result));
    return reply;
  };
  function entries(type) {
    const prototypeObjectId = post("evaluate", { expression: type + ".prototype" }).result.objectId;
    const { objectId } = post("queryObjects", { prototypeObjectId }).objects;
    const functionDeclaration = "function () { let n = 0; for (const each of this) try { n += each.size } catch {} return n }";
    const { value } = post("callFunctionOn", { objectId, functionDeclaration }).result;
    post("releaseObjectGroup");
    return value;
  }`,
  `entries("Map") + entries("Set")`,
);
