import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import envPaths from "env-paths";

export const mostCacheBytes = 64 * 2 ** 20;

const digestBytes = 32;
const extension = ".kernels";
/** By folder, what this process has written since it last looked at every entry, which takes as long as a compile. */
const unsweptBytes = new Map<string, number>();

export function cacheFolder(): string {
  return process.env.COTUNE_CACHE || envPaths("cotune", { suffix: "" }).cache;
}

/** The stored result for `key`, or else that of `compute`, which is then stored. A cache that fails is only slow. */
export async function cached<Result>(key: unknown, compute: () => Promise<Result>): Promise<Result> {
  const folder = cacheFolder();
  const path = join(folder, digest(JSON.stringify(key)).toString("hex") + extension);
  const stored = await readEntry(path).catch(() => undefined);
  if (stored !== undefined) return stored as Result;
  const result = await compute();
  await writeEntry(folder, path, result).catch(() => undefined);
  return result;
}

function digest(data: string | Uint8Array): Buffer {
  return createHash("sha256").update(data).digest();
}

/** An entry is the digest of its contents, then the contents. */
async function readEntry(path: string): Promise<unknown> {
  const entry = await readFile(path);
  const contents = entry.subarray(digestBytes);
  if (!digest(contents).equals(entry.subarray(0, digestBytes))) return undefined;
  await utimes(path, new Date(), new Date()).catch(() => undefined);
  return deserialize(contents);
}

async function writeEntry(folder: string, path: string, result: unknown): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  const contents = serialize(result);
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(path, Buffer.concat([digest(contents), contents]), { fsync: false });
  const unswept = (unsweptBytes.get(folder) ?? Infinity) + contents.length;
  const isDue = unswept > mostCacheBytes / 16;
  unsweptBytes.set(folder, isDue ? 0 : unswept);
  if (isDue) await evictLeastRecentlyUsed(folder);
}

async function evictLeastRecentlyUsed(folder: string): Promise<void> {
  const paths = (await readdir(folder)).filter((name) => name.endsWith(extension)).map((name) => join(folder, name));
  const entries = await Promise.all(paths.map(async (path) => ({ path, status: await stat(path) })));
  let total = 0;
  for (const { path, status } of entries.sort((a, b) => b.status.mtimeMs - a.status.mtimeMs)) {
    total += status.size;
    if (total > mostCacheBytes) await rm(path, { force: true });
  }
}
