import { expect, test } from "vitest";
import { formatPercent, formatTimeLeft } from "../../src/report/format.js";

test("a small part is not shown as none, nor a large one as all", () => {
  expect([0, 0.004, 0.005, 0.5, 0.996, 1].map(formatPercent)).toEqual(["0%", "<1%", "1%", "50%", ">99%", "100%"]);
});

test("the time left is shown only when it is known", () => {
  expect([NaN, Infinity, 0, 8.2, 180].map(formatTimeLeft)).toEqual(["", "", "", ", 9 s left", ", 3 min left"]);
});
