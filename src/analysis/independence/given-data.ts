/** What is certain of the data that a launch starts with. Assumed contents say nothing. */
import type { Kernel, Region, ScalarType } from "../../kernel/program.js";
import { scalarBytes } from "../../kernel/scalars.js";
import { memoized } from "../../support/memoized.js";
import type { BufferContents, Workload } from "../../workload/workload.js";
import { linear, scaled, type Term, valueOf } from "./formula.js";
import type { Integers } from "./integers.js";

export function givenContents({ buffers }: Workload, { name, space, initial }: Region): BufferContents | undefined {
  // An earlier launch may have changed a variable that is not constant.
  if (initial) return space === "constant" ? { kind: "data", bytes: initial, origin: name } : undefined;
  const binding = buffers.get(name);
  return binding?.assumed === false ? binding.contents : undefined;
}

/** Random contents stand for any data within their bounds, so one draw of them shows nothing. */
export function isSettled(workload: Workload, region: Region): boolean {
  return (givenContents(workload, region)?.kind ?? "random") !== "random";
}

export const writtenRegions = memoized(
  ({ sites }: Kernel): ReadonlySet<number> =>
    new Set(sites.flatMap(({ op, regions }) => (op === "read" ? [] : regions))),
);

const READERS: Record<number, (view: DataView, at: number) => number | bigint> = {
  1: (view, at) => view.getInt8(at),
  2: (view, at) => view.getInt16(at, true),
  4: (view, at) => view.getInt32(at, true),
  8: (view, at) => view.getBigInt64(at, true),
};

const scans = memoized<Uint8Array, Map<number, [bigint, bigint]>>(() => new Map());

function extremes(bytes: Uint8Array, width: number): [bigint, bigint] {
  if (!scans(bytes).has(width)) {
    const [view, read] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), READERS[width]!];
    let [low, high] = [read(view, 0), read(view, 0)];
    for (let at = width; at + width <= bytes.length; at += width) {
      const value = read(view, at);
      if (value < low) low = value;
      else if (value > high) high = value;
    }
    scans(bytes).set(width, [BigInt(low), BigInt(high)]);
  }
  return scans(bytes).get(width)!;
}

/** The integer at an offset in a region that nothing writes: its value, or bounds on it, if the user gave any. */
export function integerAt(
  integers: Integers,
  { element }: Region,
  contents: BufferContents,
  type: ScalarType,
  offset: Term,
): Term | [bigint, bigint] | undefined {
  const width = scalarBytes(type);
  if (valueOf(integers.remainder(offset, BigInt(width))) !== 0n) return undefined;
  if (contents.kind === "data") {
    const { buffer, byteOffset, length } = contents.bytes;
    const at = Number(valueOf(offset));
    if (at >= 0 && at + width <= length) {
      return linear(BigInt(READERS[width]!(new DataView(buffer, byteOffset, length), at)));
    }
    return length >= width ? extremes(contents.bytes, width) : undefined;
  }
  if (element.fields.length * width !== element.bytes || element.fields.some((field) => field.type !== type)) {
    return undefined;
  }
  if (contents.kind === "constant")
    return linear(BigInt(typeof contents.value === "bigint" ? contents.value : Math.floor(contents.value)));
  if (contents.kind === "random") return [BigInt(Math.floor(contents.low)), BigInt(Math.ceil(contents.high) - 1)];
  const { step = 1 } = contents;
  return Number.isInteger(step) ? scaled(integers.quotient(offset, BigInt(width)), BigInt(step)) : undefined;
}
