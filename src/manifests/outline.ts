import { EVENT_ID, type Event, getScalarValue, parseEvents } from "js-yaml";
import type { FieldPath } from "../core/model/field-path.ts";

/** Where a value and its parts are written. */
export interface Outline {
  /** Of the value's key, if it has one. */
  readonly offset: number;
  /** A YAML scalar as it was typed, before it became a number or a Boolean. */
  readonly typed?: string;
  parts(): ReadonlyMap<string, Outline>;
}

/** The field itself if `exact`, and otherwise its nearest parent that is written. */
export function find(root: Outline, path: FieldPath): { outline: Outline; exact: boolean } {
  let outline = root;
  for (const step of path) {
    const part = outline.parts().get(String(step));
    if (!part) return { outline, exact: false };
    outline = part;
  }
  return { outline, exact: true };
}

export function lazy<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}

const BLOCK_LENGTH = 1024;

/** Turns offsets in a text into line numbers. It remembers one number for each block, however short the lines are. */
export function lineFinder(text: string): (offset: number) => number {
  const firstLines = [1];
  const lineIn = (block: number, end: number): number => {
    let line = firstLines[block]!;
    for (let at = block * BLOCK_LENGTH; at < end; at++)
      if (text[at] === "\n" || (text[at] === "\r" && text[at + 1] !== "\n")) line++;
    return line;
  };
  return (offset) => {
    const block = Math.floor(offset / BLOCK_LENGTH);
    for (let next = firstLines.length; next <= block; next++) firstLines.push(lineIn(next - 1, next * BLOCK_LENGTH));
    return lineIn(block, offset);
  };
}

/** Scans valid JSON a level at a time, so that one line of a huge snapshot costs no tree of the whole. */
export function outlineJson(text: string, offset = text.search(/\S/), valueAt = offset): Outline {
  return { offset, parts: lazy(() => jsonParts(text, valueAt)) };
}

function jsonParts(text: string, start: number): Map<string, Outline> {
  const parts = new Map<string, Outline>();
  const inList = text[start] === "[";
  if (!inList && text[start] !== "{") return parts;
  const tokens = /".*?(?<!\\)(?:\\\\)*"|[{}[\]]|[^\s,:{}[\]"]+/gs;
  tokens.lastIndex = start + 1;
  let key: RegExpExecArray | undefined;
  for (let depth = 0, token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [word] = token;
    if (word === "}" || word === "]") {
      if (depth-- === 0) break;
    } else if (depth === 0 && !inList && !key) {
      key = token;
    } else {
      if (depth === 0) {
        parts.set(key ? JSON.parse(key[0]) : String(parts.size), outlineJson(text, (key ?? token).index, token.index));
        key = undefined;
      }
      if (word === "{" || word === "[") depth++;
    }
  }
  return parts;
}

/** One outline for each document of valid YAML. An aliased or merged field is found where its anchor is. */
export function outlineYaml(text: string): Outline[] {
  const events = parseEvents(text, {}).values();
  const anchors = new Map<string, Outline>();

  function* untilClosed(parentOffset: number): Generator<Outline> {
    for (let event = events.next().value; event && event.type !== EVENT_ID.POP; event = events.next().value) {
      if (event.type === EVENT_ID.DOCUMENT) yield* untilClosed(0);
      else yield read(event, parentOffset);
    }
  }

  function read(event: Extract<Event, { anchorStart: number }>, parentOffset: number): Outline {
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    const parts = new Map<string, Outline>();
    if (event.type === EVENT_ID.ALIAS) return anchors.get(anchor) ?? { offset: event.anchorStart, parts: () => parts };
    const outline: Outline =
      event.type === EVENT_ID.SCALAR
        ? { offset: Math.max(event.valueStart, parentOffset), typed: getScalarValue(text, event), parts: () => parts }
        : { offset: event.start, parts: () => parts };
    if (anchor) anchors.set(anchor, outline);
    if (event.type === EVENT_ID.SEQUENCE) {
      for (const item of untilClosed(event.start)) parts.set(String(parts.size), item);
    } else if (event.type === EVENT_ID.MAPPING) {
      const entries = untilClosed(event.start);
      for (const key of entries) {
        const value: Outline = entries.next().value;
        if (key.typed === "<<") merge(parts, value);
        else parts.set(key.typed ?? "", { ...value, offset: key.offset });
      }
    }
    return outline;
  }

  return [...untilClosed(0)];
}

function merge(parts: Map<string, Outline>, source: Outline): void {
  const isList = source.parts().has("0");
  for (const [key, part] of source.parts()) {
    if (isList) merge(parts, part);
    else if (!parts.has(key)) parts.set(key, part);
  }
}
