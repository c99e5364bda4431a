import {
  boolYaml11Tag,
  CORE_SCHEMA,
  constructFromEvents,
  defineScalarTag,
  EVENT_ID,
  type Event,
  load,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  SCALAR_STYLE,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";

const NUMBER = /^([+-]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)$/i;

/** kubectl reads 010 as 8 and 1_000 as 1000, like YAML 1.1, but leaves that version's 1:30 and its dates as text. */
export function kubectlNumberTag(name: string): ScalarTagDefinition<number> {
  return defineScalarTag(name, {
    implicit: true,
    implicitFirstChars: "+-0123456789".split(""),
    identify: () => false,
    resolve: (source) => {
      const [, sign, digits] = NUMBER.exec(source.replaceAll("_", "")) ?? [];
      if (digits === undefined) return NOT_RESOLVED;
      const size = /^0[0-7]+$/.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
      if (size === Infinity) return NOT_RESOLVED;
      return sign === "-" ? -size : size;
    },
  });
}

const KUBECTL_SCHEMA = CORE_SCHEMA.withTags(mergeTag, boolYaml11Tag, kubectlNumberTag("tag:yaml.org,2002:int"));

const MAY_NOT_BE_TEXT = /^([-+]?\.?\d[\w.+-]*|y|n|yes|no|on|off|true|false)$/i;
const MAX_ALIAS_GROWTH = 100;
const MAX_ALIASED_CHARACTERS = 64 * 2 ** 20;
/** Parsing takes about 300 bytes for each, so many more would use up Node's heap. */
const MAX_VALUES = 4_000_000;

/** Reads YAML as kubectl does. Throws a YAMLException that holds the position. */
export function parseYaml(source: string): unknown[] {
  if (source.length > MAX_VALUES) refuseTooManyValues(source);
  const events = parseEvents(source, {});
  if (events.some(({ type }) => type === EVENT_ID.ALIAS)) refuseAliasBomb(source, events);
  refuseRespeltKeys(source, events);
  return constructFromEvents(events, { source, schema: KUBECTL_SCHEMA, maxTotalMergeKeys: -1 });
}

function refuseTooManyValues(source: string): void {
  const advice = "use JSON, a document for each object, or a List without anchors as kubectl prints it";
  let count = 0;
  for (const [, beforeValue] of source.matchAll(/^ *#.*|([:-]\s|[,[{])/gm)) {
    if (beforeValue && ++count > MAX_VALUES)
      throw new YAMLException(`this YAML document has more than ${MAX_VALUES / 1e6} million values: ${advice}`);
  }
}

/** Adds up what the aliases stand for, without expanding any. */
function refuseAliasBomb(source: string, events: readonly Event[]): void {
  const limit = source.length + Math.min(source.length * MAX_ALIAS_GROWTH, MAX_ALIASED_CHARACTERS);
  const sizes = new Map<string, number>();
  const open: { anchor: string; sizeBefore: number }[] = [];
  let size = 0;
  for (const event of events) {
    const anchor = "anchorStart" in event ? source.slice(event.anchorStart, event.anchorEnd) : "";
    if (event.type === EVENT_ID.ALIAS) {
      size += sizes.get(anchor) ?? 0;
      if (size > limit) YAMLException.throwAt(source, event.anchorStart, "aliases make this document too large");
    } else if (event.type === EVENT_ID.SCALAR) {
      sizes.set(anchor, 1 + event.valueEnd - event.valueStart);
      size += 1 + event.valueEnd - event.valueStart;
    } else if (event.type === EVENT_ID.POP) {
      const closed = open.pop();
      if (closed) sizes.set(closed.anchor, size - closed.sizeBefore);
    } else {
      // Until it closes, an alias to this node would be a cycle.
      sizes.set(anchor, Infinity);
      open.push({ anchor, sizeBefore: size++ });
    }
  }
}

/** The keys `1.10` and `on` would become `1.1` and `true`, and no later check could tell. */
function refuseRespeltKeys(source: string, events: readonly Event[]): void {
  for (const event of events) {
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN || source[event.valueEnd] !== ":")
      continue;
    const typed = source.slice(event.valueStart, event.valueEnd);
    const value = MAY_NOT_BE_TEXT.test(typed) ? load(typed, { schema: KUBECTL_SCHEMA }) : typed;
    if ((typeof value === "number" || typeof value === "boolean") && String(value) !== typed) {
      YAMLException.throwAt(
        source,
        event.valueStart,
        `this key would be read as ${value}: write "${typed}", in quotes`,
      );
    }
  }
}
