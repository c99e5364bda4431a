import { YAMLException } from "js-yaml";
import type { FieldPath } from "../core/model/field-path.ts";
import { isRecord } from "./manifest.ts";
import { find, lazy, lineFinder, type Outline, outlineJson, outlineYaml } from "./outline.ts";
import { parseYaml } from "./yaml.ts";

interface Place {
  readonly line: number;
  /** The scalar as it was typed. */
  readonly typed?: string;
}

export interface Document {
  readonly value: unknown;
  readonly locate: (path: FieldPath) => Place;
}

export interface UnreadableDocument {
  readonly line: number;
  readonly error: string;
}

/** A part of the file that parses alone, and where it starts. */
interface Piece {
  readonly text: string;
  readonly start: number;
}

// `---` starts a document wherever it stands; and JSON objects may follow one another, as jq prints them.
const DOCUMENT_START = /^(?=---(?:\s|$))(?<!^%.*\r?\n)|^(?=\{)(?<=^(?:\{.*)?\}\s+)/gm;
const LOOKS_LIKE_JSON = /^\s*(\[\s*)?\{\s*"/;
const MAX_LIST_DEPTH = 8;
const BATCH_LENGTH = 2 ** 16;
const SLIP_REACH = 80;
const LARGE = 2 ** 20;

/** A bad document costs only itself. */
export function* documentsOf(file: string): Generator<Document | UnreadableDocument> {
  const lineAt = lineFinder(file);

  function* read(pieces: readonly Piece[]): Generator<Document | UnreadableDocument> {
    const start = pieces[0]?.start ?? 0;
    const text = file.slice(start, start + pieces.reduce((length, piece) => length + piece.text.length, 0));
    const parsed = parse(text);
    if ("error" in parsed) {
      if (pieces.length > 1) for (const piece of pieces) yield* read([piece]);
      else yield { line: lineAt(start + Math.min(parsed.offset, text.trimEnd().length)), error: parsed.error };
      return;
    }
    const outlines = lazy(parsed.outline);
    for (const [index, value] of parsed.values.entries()) {
      const locate = (path: FieldPath): Place => {
        const { outline, exact } = find(outlines()[index] as Outline, path);
        return { line: lineAt(start + outline.offset), typed: exact ? outline.typed : undefined };
      };
      yield { value, locate };
    }
  }

  for (const batch of batches(split({ text: file, start: 0 }, DOCUMENT_START))) {
    const items = batch.length === 1 ? itemsOfLargeList(batch[0] as Piece) : undefined;
    for (const pieces of items ? batches(items) : [batch]) yield* read(pieces);
  }
}

/** Starting the parser costs about as much as a small document does, so neighbours are first tried together. */
function* batches(pieces: Iterable<Piece>): Generator<Piece[]> {
  let batch: Piece[] = [];
  for (const piece of pieces) {
    if (batch[0] && piece.start + piece.text.length - batch[0].start > BATCH_LENGTH) {
      yield batch;
      batch = [];
    }
    batch.push(piece);
  }
  yield batch;
}

function* split({ text, start }: Piece, boundary: RegExp): Generator<Piece> {
  let from = 0;
  for (const { index } of text.matchAll(boundary)) {
    yield { text: text.slice(from, index), start: start + from };
    from = index;
  }
  yield { text: text.slice(from), start: start + from };
}

/**
 * Parsing takes many times a document's size in memory, so the List that `kubectl get -o yaml` prints for a whole
 * cluster is cut into its items. An anchor could be used across items, so a list with one stays whole.
 */
function itemsOfLargeList(piece: Piece): Iterable<Piece> | undefined {
  if (piece.text.length < LARGE || !/^kind: ["']?List["']?\s*$/m.test(piece.text)) return undefined;
  if (/[:,[-] +&[^\s&]/.test(piece.text)) return undefined;
  for (const { text, start } of split(piece, /^(?=[a-z])/gm)) {
    const [head, indent] = /^items:\s*\n(?=( *)-\s)/.exec(text) ?? [];
    if (head)
      return split({ text: text.slice(head.length), start: start + head.length }, new RegExp(`^${indent}-\\s`, "gm"));
  }
  return undefined;
}

type Parsed = { values: unknown[]; outline: () => Outline[] } | { offset: number; error: string };

function parse(text: string): Parsed {
  if (LOOKS_LIKE_JSON.test(text)) {
    try {
      return { values: [JSON.parse(text)], outline: () => [outlineJson(text)] };
    } catch (error) {
      // It may yet be YAML in flow style, but nobody writes a large file that way.
      if (text.length >= LARGE) return jsonFailure((error as SyntaxError).message, text);
    }
  }
  try {
    return { values: parseYaml(text), outline: () => outlineYaml(text) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const offset = error.mark?.position ?? 0;
    return slipIn(text, offset) ?? { offset, error: error.reason };
  }
}

/** What pasting leaves in a file. The parser's own message names none of them, and may point at a later line. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^ *(-|[\w./-]+:)?\u00a0/m, "this line has a no-break space where a plain one belongs"],
  [/^```/m, "this line is a Markdown fence: remove it"],
  [/^ *\/\//m, "neither JSON nor YAML has // comments"],
];

/** Only near the error, since a block of text elsewhere may rightly hold any of them. */
function slipIn(text: string, offset: number): Parsed | undefined {
  const from = Math.max(0, text.lastIndexOf("\n", offset - SLIP_REACH));
  for (const [pattern, error] of SLIPS) {
    const at = text.slice(from, offset + 3).search(pattern);
    if (at >= 0) return { offset: from + at, error };
  }
  return undefined;
}

function jsonFailure(message: string, text: string): Parsed {
  const position = /at position (\d+)/.exec(message)?.[1];
  return { offset: Number(position ?? (message.includes("end of JSON") ? text.length : 0)), error: message };
}

/** The objects of a document: itself, or the items of a list. */
export function* objectsOf(document: Document, depth = 0): Generator<Document> {
  const { value, locate } = document;
  if (value === null) return;
  const list = isRecord(value) && String(value.kind).endsWith("List") && "items" in value ? value : undefined;
  const items = list ? (list.items ?? []) : value;
  if (!Array.isArray(items) || depth === MAX_LIST_DEPTH) return yield document;
  // The API server leaves the kind out of the items of a typed list, such as a PodList.
  const kind = list && String(list.kind).slice(0, -"List".length);
  for (const [index, item] of items.entries()) {
    const prefix = list ? ["items", index] : [index];
    yield* objectsOf(
      {
        value: kind && isRecord(item) ? { apiVersion: list.apiVersion, kind, ...item } : item,
        locate: (path) => locate([...prefix, ...path]),
      },
      depth + 1,
    );
  }
}
