import { expect, test } from "vitest";
import { parseTagRef } from "../../src/core/expr/terms.ts";

test("a target's namespace may be typed in any letter case, but its tag and application are kept as typed", () => {
  expect(parseTagRef("NS/Data_Eng/HBase")).toEqual({ prefix: "ns", argument: "data-eng", tag: "HBase" });
  expect(parseTagRef("app-id/A/b/zk")).toEqual({ prefix: "app-id", argument: "A/b", tag: "zk" });
});

test.each(["ns/a/b/zk", "ns/a.b/zk", "app-tag/a/b/zk", "app-id//zk"])(
  "%s could match no pod, so is no target",
  (text) => {
    expect(parseTagRef(text)).toBeUndefined();
  },
);
