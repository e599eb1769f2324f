import { expect, test } from "vitest";
import { ABSENT, Cache } from "../../src/sim/cache.js";
import { tableHits } from "../../src/sim/table-hits.js";
import { seededRandom } from "../../src/support/random.js";

test.each([500, 2000, 8000])("a table of %i lines beside a stream hits as it does in an LRU cache", (lines) => {
  const cache = new Cache({ size: 1024, line: 1, ways: 64 }, true);
  const random = seededRandom(1);
  const hits = (line: number) => cache.find(line) !== ABSENT || (cache.allocate(line), false);
  const draws = Array.from({ length: 40_000 }, (_, at) => (hits(lines + at), hits(Math.floor(random() * lines))));
  const measured = draws.slice(10_000).filter(Boolean).length / 30_000;
  const traffic = [lines, Infinity].map((tableBytes) => ({ bytes: 1, tableBytes }));
  expect(tableHits(traffic, 1024)[0]).toBeCloseTo(measured, 1.5);
});
