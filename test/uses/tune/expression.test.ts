import { expect, test } from "vitest";
import { parseExpression } from "../../../src/uses/tune/expression.js";
import { Space } from "../../../src/uses/tune/space.js";
import { seededRandom } from "../../../src/support/random.js";

const scope = { a: 7, b: 2, kind: "float" };
const value = (text, roundsUp = false) =>
  parseExpression(text, "--restrict", Object.keys(scope)).evaluate(scope, roundsUp);

// As Python gives them.
test.each([
  ["1 < b < a", 1],
  ["a > b > 3", 0],
  ["3 > b > 1 == 1", 1],
  ["(3 > b) > 1", 0],
  ["not a == 7 or b == 2 and a < 0", 0],
  ["-a // b", -4],
  ["-a % 3", 2],
  ["a / b", 3.5],
  ["-b ** 2", -4],
  ["b ** 3 ** 2", 512],
  ["1 << b + 1", 8],
  ["a if b in [1, 2] else 0", 7],
  ["kind == 'float' and a not in (1, 2)", 1],
  ["max(a, b * 4) + min([3, 1])", 9],
  ["lambda p: p['a'] * 2", 14],
  ["a > 1 && !(b == 3)", 1],
  ["[1] + [2**i for i in range(1, 5) if i != 2]", [1, 2, 8, 16]],
])("%s", (text, expected) => expect(value(text)).toEqual(expected));

test("a ceiling from C is not rounded twice", () =>
  expect(value("(a + 1 + b - 1) / b, (a+b*b-1)/(b*b)", true)).toEqual([4, 2]));

test("in a launch each division rounds up", () => expect(value("a/b*b, a/8", true)).toEqual([8, 1]));

test.each([
  ["a = 1", /write ==/],
  ["c > 1", /names c, which is neither/],
  ["__import__('os').system('ls')", /calls|not an expression/],
  ["a.constructor", /not an expression/],
  ["constructor(a)", /calls constructor/],
  ["a; b", /not an expression/],
  ["range(10**9)", /may have 10000 values/],
  [`${"(".repeat(300)}a${")".repeat(300)}`, /nested|not an expression/],
])("%s is refused", (text, message) => expect(() => value(text)).toThrow(message));

test("a space lists what a filter of the product does, and draws only from that, however large it is", () => {
  const sides = [1, 2, 4, 8, 16, 32, 64];
  const spaceOf = (parameters, text) => new Space(parameters, [parseExpression(text, "")], (params) => params);
  const small = spaceOf({ x: sides, y: sides }, "32 <= x*y <= 256");
  const legal = sides.flatMap((x) => sides.filter((y) => x * y >= 32 && x * y <= 256).map((y) => ({ x, y })));
  expect(small.list(100).map((point) => small.paramsOf(point))).toEqual(legal);

  const huge = spaceOf(Object.fromEntries([..."abcdefghijklmnop"].map((name) => [name, sides])), "a*b == 64 and p > o");
  const random = seededRandom(1);
  expect(huge.list(1000)).toBeUndefined();
  const points = Array.from({ length: 30 }, () => huge.draw(random));
  for (const { a, b, o, p } of [...points, ...huge.near(points[0], 30, random)].map((point) => huge.paramsOf(point)))
    expect([a * b, p > o]).toEqual([64, true]);
  expect(new Set(points.map(String)).size).toBe(30);
});
