import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { FEATURES, featureValues } from "../../src/analysis/features/features.js";
import { examiner } from "./support.js";

const entries = readdirSync("features", { recursive: true })
  .filter((path) => path.endsWith(".cl"))
  .sort()
  .map((path) => {
    const text = readFileSync(join("features", path), "utf8");
    const values = [...text.matchAll(/^\/\/ (\w+) = ([\d.]+)/gm)].map(([, name, value]) => [name, Number(value)]);
    return { path, text, launch: parse(/^\/\/ launch: (.*)/m.exec(text)[1]), values };
  });
const examine = await examiner(entries.map(({ text }) => text).join("\n"), "features/chip.yaml");

test.each(entries)("$path has the values worked in its comments", ({ path, launch, values }) => {
  const actual = featureValues(examine(basename(path, ".cl").replaceAll("-", "_"), launch));
  for (const [name, value] of values) {
    expect.soft(Math.abs(actual[name] - value), `${name} is ${actual[name]}`).toBeLessThanOrEqual(value / 1000);
  }
});

test("every feature has a worked value and a row in the catalogue's index", () => {
  const worked = entries.flatMap(({ values }) => values.map(([name]) => name));
  const index = readFileSync("features/README.md", "utf8");
  for (const { name, published } of FEATURES) {
    expect.soft(worked).toContain(name);
    expect.soft(index).toContain(`\`${name}\`${published ? "\\*" : ""}`);
  }
});
