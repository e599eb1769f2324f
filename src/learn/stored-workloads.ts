// Beside a dataset lies a workload file for each of its workloads, with copies of all that it names. A run can then be
// described again when the features change, whatever has become of the user's own files.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { sourceInputs } from "../kernel/clang/source-inputs.js";
import type { KernelSource } from "../kernel/source.js";
import { explained, replaceFile } from "../support/files.js";
import { writtenArguments } from "../workload/arguments.js";
import type { WorkloadSpec } from "../workload/workload-spec.js";
import type { BufferContents, Size3, Workload } from "../workload/workload.js";

/** Keeps a file's name within what file systems allow. An id ends in its hash. */
const LONGEST_NAME = 120;

const digest = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex").slice(0, 16);

export function storedWorkloadPath(dataset: string, id: string): string {
  return join(`${realpathSync(dataset)}.workloads`, `${id.replace(/[^\w.=-]/g, "_").slice(-LONGEST_NAME)}.json`);
}

export async function storeWorkload(dataset: string, id: string, workload: Workload): Promise<void> {
  const path = storedWorkloadPath(dataset, id);
  if (existsSync(path)) return;
  const files = new Map<string, string | Uint8Array>();
  const spec = { format: 1, ...storedSource(workload.source, files), ...storedLaunch(workload, files) };
  for (const [name, contents] of files) await keep(join(dirname(path), name), contents);
  await keep(path, `${JSON.stringify(spec, (_, value) => (typeof value === "bigint" ? String(value) : value), 2)}\n`);
}

/** A copy is named after its contents, so one that exists is right. */
async function keep(path: string, contents: string | Uint8Array): Promise<void> {
  if (existsSync(path)) return;
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw explained(error, `Cannot write ${path}`);
  }
  await replaceFile(path, contents);
}

function commonFolder(folders: readonly string[]): string {
  const holds = (root: string, folder: string): boolean =>
    relative(root, folder).split(sep)[0] !== ".." && !isAbsolute(relative(root, folder));
  let root = folders[0]!;
  while (root !== dirname(root) && !folders.every((folder) => holds(root, folder))) root = dirname(root);
  return root;
}

/** The copies lie to each other as the originals do, so that each `#include` finds the same header. */
function storedSource(source: KernelSource, copies: Map<string, string | Uint8Array>): WorkloadSpec {
  const { files } = sourceInputs(source);
  const folders = [...files.map(({ path }) => dirname(path)), ...source.includeFolders.map((path) => resolve(path))];
  // A path that climbs may pass through any folder above.
  const climbs = files.some(({ text }) => /["<]\.\.[/\\]/.test(text));
  const root = climbs ? parse(folders[0]!).root : commonFolder(folders);
  const within = (path: string): string => relative(root, resolve(path)).replaceAll(sep, "/");
  const tree = digest(JSON.stringify(files.map(({ path, text }) => [within(path), text])));
  const copyOf = (path: string): string => `${tree}/${within(path)}`;
  for (const { path, text } of files) copies.set(copyOf(path), text);
  return {
    file: copyOf(source.path),
    defines: source.defines,
    includes: source.includeFolders.map(copyOf),
    ...(source.fastMath && { fastMath: true }),
    ...(source.compiler === "nvcc" && { compiler: "nvcc" }),
    sources: source.linked?.map(copyOf),
  };
}

function storedLaunch(workload: Workload, copies: Map<string, string | Uint8Array>): Partial<WorkloadSpec> {
  const { name, kernel, launch, localBytes, registers, warm, dataOn, independent, only, seed } = workload;
  const extent = (sizes: Size3): string => sizes.slice(0, launch.dimensions).join(" x ");
  const args = writtenArguments(workload);
  const given = [...workload.buffers].filter(([, { assumed }]) => !assumed);
  return {
    name,
    kernel: kernel.name,
    global: extent(launch.global),
    local: extent(launch.local),
    offset: extent(launch.offset),
    args,
    shared: [...localBytes].find(([region]) => !Object.hasOwn(args, region))?.[1],
    buffers: Object.fromEntries(given.map(([region, { contents }]) => [region, storedContents(contents, copies)])),
    ...{ registers, warm, dataOn, independent, only, seed },
  };
}

function storedContents(contents: BufferContents, copies: Map<string, string | Uint8Array>): string {
  switch (contents.kind) {
    case "constant":
      return `const:${contents.value}`;
    case "iota":
      return contents.step === undefined ? "iota" : `iota:${contents.step}`;
    case "random":
      return `random:${contents.low}:${contents.high}`;
    case "data": {
      const name = `${digest(contents.bytes)}.bin`;
      copies.set(name, contents.bytes);
      return name;
    }
  }
}
