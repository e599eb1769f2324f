// PTX addresses shared, local and constant memory by 32-bit offsets, while a pointer here says which region it is in.
import type { Space, ValueId } from "../program.js";
import type { Builder } from "./builder.js";
import { regionsOf } from "./provenance.js";

/** Regions that one offset may lead to are laid this far apart. */
const REGION_PITCH = 2 ** 20;

/** A pointer that `resolveWindows` completes, once it is known what the offset derives from. */
export function windowAddress(build: Builder, offset: ValueId, space: Space): ValueId {
  const id = build.compute({ op: "zext" }, "i64", [offset]);
  build.windows.set(id, space);
  return id;
}

/** Makes each truncated pointer an offset, and each use of an offset a pointer again. */
export function resolveWindows(build: Builder): void {
  if (build.windows.size === 0) return;
  const windows = [...build.windows];
  const spaces = new Set(build.windows.values());
  const truncations = build.values.flatMap(({ op, type, operands }, id) =>
    op === "trunc" && type === "i32" && build.typeOf(operands[0]!) === "i64" ? [id] : [],
  );
  const origins = regionsOf(build, [...windows.map(([id]) => id), ...truncations]);
  const candidates = windows.map(([, space], at) => {
    const inSpace = (region: number): boolean => build.regions[region]!.space === space;
    const derived = origins[at]!.filter(inSpace);
    return derived.length > 0 ? derived : [...build.regions.keys()].filter(inSpace);
  });
  const mixed = [...new Set(candidates.filter((regions) => regions.length > 1).flat())].sort((a, b) => a - b);
  const baseOf = (region: number): number => Math.max(0, mixed.indexOf(region)) * REGION_PITCH;
  const start = (region: number): ValueId => build.invariant({ op: "region", region }, "i64");

  truncations.forEach((id, at) => {
    const regions = origins[windows.length + at]!.filter((region) => spaces.has(build.regions[region]!.space));
    if (regions.length === 0) return;
    const pointer = build.values[id]!.operands[0]!;
    const offsetIn = (region: number): ValueId =>
      build.opWith(
        "add",
        pointer === start(region) ? build.constant("i64", 0) : build.op("sub", pointer, start(region)),
        baseOf(region),
      );
    const liesIn = (region: number): ValueId =>
      build.icmp("ult", build.op("sub", pointer, start(region)), build.constant("i64", REGION_PITCH));
    build.replace(id, () => build.resize(chosen(build, regions, liesIn, offsetIn), "i32"));
  });
  windows.forEach(([id], at) => {
    if (candidates[at]!.length === 0) return;
    const offset = build.values[id]!.operands[0]!;
    const pointerIn = (region: number): ValueId =>
      build.advance(start(region), build.resize(build.opWith("sub", offset, baseOf(region)), "i64", "sext"));
    const liesIn = (region: number): ValueId =>
      build.icmp("sge", offset, build.like(offset, baseOf(region) - REGION_PITCH / 4));
    build.replace(id, () => chosen(build, candidates[at]!, liesIn, pointerIn));
  });
  build.applyReplacements();
}

/** The value for the last region that passes the test, or else for the first. */
function chosen(
  build: Builder,
  [first, ...others]: readonly number[],
  test: (region: number) => ValueId,
  value: (region: number) => ValueId,
): ValueId {
  return others.reduce((otherwise, region) => build.select(test(region), value(region), otherwise), value(first!));
}
