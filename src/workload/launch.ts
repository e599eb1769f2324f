import type { Kernel } from "../kernel/program.js";
import { InputError, LimitError } from "../support/errors.js";
import { counted } from "../support/wording.js";
import { dimensionsUsed, parseExtent } from "./extent.js";
import type { WorkloadSpec } from "./workload-spec.js";
import { type Launch, type Size3, volume } from "./workload.js";

const MAX_WORK_ITEMS = 2 ** 36;
const MAX_GROUP_SIZE = 8192;
const USUAL_GROUP_SIZE = 256;
/** A `__local` array with fewer elements than this is not taken for one element per work-item. */
const SMALLEST_TILE = 32;

/** What binding a workload has to tell the user. */
export interface Notes {
  readonly assumptions: string[];
  readonly warnings: string[];
}

export const ASSUMED_LOCAL_SIZE = "The local size is assumed";

export function bindLaunch(kernel: Kernel, spec: Partial<WorkloadSpec>, notes: Notes): Launch {
  for (const [one, other] of [
    ["global", "grid"],
    ["local", "block"],
  ] as const) {
    if (spec[one] !== undefined && spec[other] !== undefined)
      throw new InputError(`Give --${one} or --${other}, not both.`);
  }
  const read = (field: "global" | "grid" | "local" | "block"): number[] | undefined =>
    spec[field] === undefined ? undefined : parseExtent(spec[field], `--${field}`, dimensionsUsed(kernel));
  const [grid, givenLocal] = [read("grid"), read("local") ?? read("block")];
  const known = givenLocal ? padded(givenLocal, 1) : kernel.requiredLocalSize;
  if (grid && !known) throw new InputError("--grid counts groups, so it needs their size. Add --block.");
  const sizes = read("global") ?? padded(grid!, 1).map((count, axis) => count * known![axis]!);
  const dimensions = grid ? Math.max(grid.length, known!.findLastIndex((size) => size > 1) + 1) : sizes.length;
  const global = padded(sizes, 1);
  if (volume(global) > MAX_WORK_ITEMS) {
    throw new LimitError(
      `A launch may have 2^36 work-items, and ${sizes.join(" x ")} is more. Give a smaller --global.`,
    );
  }

  const offset = spec.offset === undefined ? [] : parseExtent(spec.offset, "--offset", dimensions, 0);
  if (offset.some((first) => first > MAX_WORK_ITEMS)) throw new LimitError("--offset may be at most 2^36.");
  // CUDA fills a shorter size with ones. In OpenCL the lengths must agree, so a shorter one is a slip.
  const isShort =
    kernel.language === "opencl" &&
    spec.local !== undefined &&
    global.slice(givenLocal!.length).some((size) => size > 1);
  if (isShort || known?.slice(dimensions).some((size) => size > 1)) {
    throw new InputError(
      `The global size has ${counted(dimensions, "dimension")}, but the local size is ${givenLocal ?? known}. Give both the same number.`,
    );
  }
  if (offset.slice(dimensions).some((first) => first > 0)) {
    throw new InputError(`--offset has more dimensions than the global size, which has ${dimensions}.`);
  }

  const local = known ?? usualLocalSize(kernel, global, dimensions);
  if (!known) notes.assumptions.push(`${ASSUMED_LOCAL_SIZE} to be ${local.slice(0, dimensions)} (--local).`);
  const launch: Launch = { dimensions: dimensions as 1 | 2 | 3, global, local, offset: padded(offset, 0) };
  checkLocalSize(kernel, local);
  notes.warnings.push(...launchWarnings(kernel, launch));
  return launch;
}

export function padded(sizes: readonly number[], rest: number): Size3 {
  return [sizes[0] ?? rest, sizes[1] ?? rest, sizes[2] ?? rest];
}

export function checkLocalSize({ name, requiredLocalSize, maxGroupSize }: Kernel, local: Size3): void {
  if (requiredLocalSize?.some((size, axis) => size !== local[axis])) {
    throw new InputError(
      `${name} has reqd_work_group_size(${requiredLocalSize}), so the local size cannot be ${local}. Drop --local.`,
    );
  }
  if (maxGroupSize !== undefined && volume(local) > maxGroupSize) {
    throw new InputError(
      `${name} has __launch_bounds__(${maxGroupSize}), so a block cannot have ${volume(local)} threads. Give a smaller --block.`,
    );
  }
  if (volume(local) > MAX_GROUP_SIZE) {
    throw new LimitError(
      `A group may have ${MAX_GROUP_SIZE} work-items, not ${volume(local)}. Give a smaller --local.`,
    );
  }
}

export function launchWarnings(kernel: Kernel, { dimensions, global, local }: Launch): string[] {
  const warnings: string[] = [];
  if (global.some((size, axis) => size % local[axis]! !== 0)) {
    const shown = (sizes: readonly number[]): string => sizes.slice(0, dimensions).join(",");
    const last = global.map((size, axis) => size % local[axis]! || local[axis]!);
    const objection = kernel.language === "cuda" ? "CUDA launches only whole blocks" : "OpenCL 1.2 rejects this launch";
    warnings.push(
      `The local size ${shown(local)} does not divide the global size ${shown(global)}, so the last group is ${shown(last)}. ${objection}.`,
    );
  }
  const used = kernel.values.reduce(
    (most, value) => (value.op === "launch" && value.query === "groupId" ? Math.max(most, value.dimension) : most),
    0,
  );
  if (used >= dimensions) {
    warnings.push(
      `${kernel.name} reads its id in dimension ${used}, but the launch has ${counted(dimensions, "dimension")}, so that id is always 0.`,
    );
  }
  return warnings;
}

/** 256, 16 x 16 or 16 x 4 x 4, shrunk to the kernel's limits and to divisors of the global size. */
function usualLocalSize(kernel: Kernel, global: Size3, dimensions: number): Size3 {
  const tiles = kernel.regions
    .filter(({ space, bytes }) => space === "local" && bytes !== undefined)
    .map(({ bytes, element }) => 2 ** Math.floor(Math.log2(bytes! / element.bytes)));
  const tile = Math.max(0, ...tiles);
  const most = Math.min(USUAL_GROUP_SIZE, kernel.maxGroupSize ?? Infinity, tile >= SMALLEST_TILE ? tile : Infinity);
  const side = 2 ** Math.floor(Math.log2(most) / (dimensions === 3 ? 4 : 2));
  const depth = fitted(global[2], side);
  const width = fitted(global[0], Math.floor(most / depth / fitted(global[1], side)));
  return [width, fitted(global[1], Math.floor(most / depth / width)), depth];
}

/** A large divisor of `size` up to `most`, best a power of two. Failing that `most`, which leaves a ragged group. */
function fitted(size: number, most: number): number {
  if (size <= most) return size;
  const divisors = Array.from({ length: most }, (_, index) => most - index).filter(
    (divisor) => size % divisor === 0 && divisor * 4 >= most,
  );
  return divisors.find((divisor) => Number.isInteger(Math.log2(divisor))) ?? divisors[0] ?? most;
}
