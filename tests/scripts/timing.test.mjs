import assert from "node:assert/strict";
import { test } from "node:test";
import { interleave } from "../../scripts/bench/harness/timing.mjs";

test("contenders take turns at going first, and warm-up rounds do not count", async () => {
  let order = "";
  const contender = (name, times) => () => {
    order += name;
    return { ms: times.shift(), result: name };
  };
  const contenders = { a: contender("a", [900, 4, 1, 2, 50]), b: contender("b", [900, 7, 7, 9, 8]) };
  const { a, b } = await interleave(contenders, { rounds: 4, warmups: 1 });
  assert.equal(order, "baabbaabba");
  assert.deepEqual(a, { ms: 3, samples: [4, 1, 2, 50], result: "a" });
  assert.equal(b.ms, 7.5);
});
