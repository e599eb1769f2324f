import { expect, test } from "vitest";
import { formatPercent } from "../../src/report/format.js";

test("a small part is not shown as none, nor a large one as all", () => {
  expect([0, 0.004, 0.005, 0.5, 0.996, 1].map(formatPercent)).toEqual(["0%", "<1%", "1%", "50%", ">99%", "100%"]);
});
