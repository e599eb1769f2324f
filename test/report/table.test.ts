import { afterEach, expect, test, vi } from "vitest";
import { green } from "../../src/report/style.js";
import { table } from "../../src/report/table.js";

afterEach(() => vi.unstubAllEnvs());

test("text is aligned to the left and figures to the right, whatever their colour", () => {
  vi.stubEnv("NO_COLOR", "");
  vi.stubEnv("FORCE_COLOR", "1");
  const lines = table(
    ["Method", "Time"],
    [
      ["all", "12.5 ms"],
      ["learned", green("9 ms")],
    ],
  ).split("\n");
  expect(lines.slice(1)).toEqual(["all      12.5 ms", "learned     \x1b[32m9 ms\x1b[39m"]);
});
