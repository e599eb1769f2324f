import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { cached, mostCacheBytes } from "../../src/kernel/compile-cache.js";
import { scratch } from "../helpers.js";

const { folder, write } = scratch();
const value = { wide: 2n ** 60n, bytes: new Uint8Array([1, 2]), negativeZero: -0 };

function cacheIn(name: string) {
  vi.stubEnv("COTUNE_CACHE", join(folder, name));
  return join(folder, name);
}
afterEach(() => vi.unstubAllEnvs());

test("a result is computed once for each key", async () => {
  cacheIn("once");
  const compute = vi.fn(async () => value);
  for (const key of ["a", "a", "b"]) expect(await cached(key, compute)).toEqual(value);
  expect(compute).toHaveBeenCalledTimes(2);
});

test("runs that race leave one whole entry", async () => {
  const cache = cacheIn("race");
  await Promise.all([1, 2, 3].map(() => cached("key", async () => value)));
  expect(readdirSync(cache)).toHaveLength(1);
  expect(await cached("key", async () => "recomputed")).toEqual(value);
});

test.each([
  ["emptied", () => ""],
  ["cut short", (bytes) => bytes.subarray(0, -3)],
  ["altered", (bytes) => Buffer.from(bytes.toString("latin1").replace("old", "odd"), "latin1")],
])("an entry that is %s is replaced", async (name, damage) => {
  const cache = cacheIn(name);
  await cached("key", async () => "old value");
  const entry = join(cache, readdirSync(cache)[0]);
  writeFileSync(entry, damage(readFileSync(entry)));
  expect(await cached("key", async () => "new")).toBe("new");
  expect(await cached("key", async () => "newer")).toBe("new");
});

test("a folder that cannot be made costs only time", async () => {
  write("file", "");
  cacheIn("file/cache");
  expect(await cached("key", async () => value)).toEqual(value);
});

test("old entries go when the cache is full, and other files stay", async () => {
  const cache = cacheIn("full");
  write("full/notes.txt", "mine");
  for (const key of ["old", "new"]) await cached(key, async () => new Uint8Array(mostCacheBytes / 2));
  expect(readdirSync(cache)).toHaveLength(2);
  expect(readdirSync(cache)).toContain("notes.txt");
  expect(await cached("new", async () => "recomputed")).toHaveLength(mostCacheBytes / 2);
});
