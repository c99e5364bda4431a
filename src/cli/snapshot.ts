import { writeFile } from "node:fs/promises";
import { LIMITS } from "../core/model/limits.ts";
import { counted } from "../core/explain/figures.ts";
import { writeSnapshot } from "../sim/snapshot.ts";
import { readSource, type SourceFlags } from "./load.ts";
import { escapeJson, printNote } from "./output.ts";

export async function runSnapshot(file: string | undefined, flags: SourceFlags): Promise<void> {
  const { state = [], setup, now } = await readSource({ manifests: [], problems: [] }, flags);
  const text = escapeJson([...writeSnapshot({ state, setup, now })].join(""));
  if (Buffer.byteLength(text) > LIMITS.fileBytes)
    throw new Error("The state is larger than 256 MiB, which -f could not read back. Use --cluster instead.");
  if (file === undefined || file === "-") process.stdout.write(text);
  else
    await writeFile(file, text).catch((error: Error) => {
      throw new Error(`Cannot save the snapshot: ${error.message}`);
    });
  const count = (kind: string): string =>
    counted(state.filter((each) => each.kind === kind).length, kind.toLowerCase());
  printNote(`Saved ${count("Node")}, ${count("Pod")} and ${count("Queue")}.`);
}
