import { expect, test } from "vitest";
import { toSegment } from "../../src/core/model/names.ts";
import { expand, parseMapping } from "../../src/core/queues/mapping.ts";
import { diceOf } from "../rig/dice.ts";
import { times } from "../rig/objects.ts";

const INPUTS = Number(process.env.FUZZ_RUNS ?? 20_000);
const SEGMENT = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const PIECES = [
  ..."a b A 0 - -- _ . .. : , * % @ / root u g ns app system:serviceaccount: _dot_ __proto__ é İ K 😀 \ud83d".split(
    " ",
  ),
  ..."%user %USER %primary_group %secondary_group %namespace %application %specified".split(" "),
  ..." ,\t,\r\n,\0,\ufeff".split(","),
  "x".repeat(40),
];

function* texts(seed: number) {
  const { between, pick } = diceOf(seed);
  for (;;) yield times(between(0, 6), () => pick(...PIECES)).join("");
}

test("segments are readable, and never change", () => {
  const names = ["ines", "li.wei", "Ines@example.com", "system:serviceaccount:ml:runner", "root", "李"];
  expect(names.map(toSegment)).toMatchInlineSnapshot(`
    [
      "ines",
      "li-wei--04c3a870920e7e4c6985",
      "ines-example-com--f357ab2eb390797bc9cc",
      "ml-runner--4541a2183aee5d268889",
      "root--956e6e33fe8b21fbf3e7",
      "x--af65789687207339ed80",
    ]
  `);
});

test("every name gives a legal segment of its own, even a name that is another's segment", () => {
  const owners = new Map<string, string>();
  const source = texts(1);
  for (let count = 0; count < INPUTS; count++) {
    const text = source.next().value!;
    for (const name of [text, toSegment(text)]) {
      const segment = toSegment(name);
      if (!SEGMENT.test(segment) || segment === "root" || (owners.get(segment) ?? name) !== name)
        expect.fail(`${JSON.stringify(name)} gives ${segment}`);
      owners.set(segment, name);
    }
  }
  expect(owners.size).toBeGreaterThan(INPUTS / 2);
});

test("every rule gives a legal path or an error with a position inside it", () => {
  const { pick } = diceOf(2);
  const source = texts(3);
  const next = () => source.next().value!;
  const part = (...usual: string[]) => pick(...usual, next());
  let read = 0;
  for (let count = 0; count < INPUTS; count++) {
    const rule = [part("u", " G", "ns", "app"), part("*", "a:b"), `${part("a", "root")}.${part("%user", "B_c")}`].join(
      part(":", ":", ":"),
    );
    const parsed = parseMapping({ rule });
    const identity = {
      namespace: "ml",
      serviceAccount: "a",
      user: next(),
      groups: [next(), next()],
      application: next(),
    };
    const position = Number(/ at position (\d+)$/.exec(parsed.problem ?? "")?.[1]);
    const isSound = parsed.problem
      ? position >= 1 && position <= rule.length + 1
      : /^[a-z0-9][a-z0-9-]*(\.[a-z0-9][a-z0-9-]*)*$/.test(expand(parsed, identity, "named", () => true)!);
    if (!isSound) expect.fail(`${JSON.stringify(rule)} gives ${JSON.stringify(parsed)}`);
    read += Number(!parsed.problem);
  }
  expect(Math.min(read, INPUTS - read)).toBeGreaterThan(INPUTS / 10);
});
