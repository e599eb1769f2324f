import fc from "fast-check";
import { expect, test } from "vitest";
import { ABSENT, Cache } from "../../src/sim/hardware/cache.js";
import { WorkStealing } from "../../src/sim/hardware/work-stealing.js";
import { Coalescer } from "../../src/sim/recording/coalescer.js";
import { LineTable } from "../../src/sim/sampling/line-table.js";

const seeded = { seed: 1, numRuns: 50 };
const lines = fc.array(fc.nat(200), { minLength: 300, maxLength: 600 });

function hits(cache: Cache, line: number) {
  if (cache.find(line) !== ABSENT) return true;
  cache.slotOf(line);
  return false;
}

// Mattson, Gecsei, Slutz and Traiger, IBM Systems Journal 9(2), 1970.
test("a line hits exactly when fewer than `ways` other lines of its set were used since", () => {
  fc.assert(
    fc.property(lines, fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 8 }), (stream, sets, ways) => {
      const cache = new Cache({ size: sets * ways * 64, line: 64, ways }, false);
      stream.forEach((line, at) => {
        const last = stream.slice(0, at).lastIndexOf(line);
        const since = new Set(stream.slice(last + 1, at).filter((other) => other % sets === line % sets));
        expect(hits(cache, line)).toBe(last >= 0 && since.size < ways);
      });
    }),
    seeded,
  );
});

test("hashing keeps a stride of a power of two that would otherwise fall on one set", () => {
  const secondPassHits = (hashed: boolean) => {
    const cache = new Cache({ size: 1024 * 64, line: 64, ways: 8 }, hashed);
    const pass = () => Array.from({ length: 64 }, (_, row) => hits(cache, row * 128)).filter(Boolean).length;
    return [pass(), pass()][1];
  };
  expect([secondPassHits(false), secondPassHits(true)]).toEqual([0, 64]);
});

test("a line table remembers what a Map does, through growth", () => {
  const [table, map] = [new LineTable(), new Map<number, number>()];
  for (const [line, flags] of fc.sample(fc.tuple(fc.nat(20_000), fc.nat(255)), { seed: 1, numRuns: 20_000 })) {
    if (table.mark(line, flags) !== (map.get(line) ?? 0)) expect.fail(`line ${line}`);
    map.set(line, (map.get(line) ?? 0) | flags);
  }
  expect(map.size).toBeGreaterThan(2 ** 12);
});

// CUDA C++ Best Practices Guide: a stride of s words meets gcd(s, 32) times at a bank.
test.each([
  [1, 4, 1],
  [2, 8, 2],
  [3, 12, 1],
  [8, 32, 8],
  [32, 32, 32],
  [33, 32, 1],
  [0, 1, 1],
])("32 floats at stride %i take %i sectors and %i turns at the banks", (stride, sectors, turns) => {
  const coalescer = new Coalescer(128, 32, { banks: 32, bankWidth: 4 });
  const pointers = Float64Array.from({ length: 32 }, (_, lane) => 4 * stride * lane);
  coalescer.gather(pointers, 32, 4, 0);
  const bits = [...coalescer.sectors.subarray(0, coalescer.count)].map((mask) => mask.toString(2)).join("");
  expect([bits.replaceAll("0", "").length, coalescer.bankTurns(pointers, 32, 4)]).toEqual([sectors, turns]);
});

test("threads that steal work run every group once, in whatever order they ask", () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(11), { minLength: 1, maxLength: 200 }),
      fc.integer({ min: 1, max: 12 }),
      (askers, threads) => {
        const queue = new WorkStealing(askers.length, threads);
        expect(askers.map((thread) => queue.take(thread)).sort((a, b) => a - b)).toEqual([...askers.keys()]);
      },
    ),
    seeded,
  );
});
