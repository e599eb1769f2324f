import { Unsupported } from "../ir/syntax.js";
import type { ElementLayout, ValueId } from "../program.js";
import type { Context } from "./context.js";
import { argumentValue } from "./parameters.js";
import { siteRegions } from "./provenance.js";
import { unusedName } from "./variables.js";

type Lowering = Pick<Context, "build" | "arguments">;

/** A pointer within the elements of a region, and what it points to. */
interface PointerField {
  readonly path: string;
  readonly offset: number;
  readonly element: ElementLayout;
  /** Told of the region that is made for it. */
  adopt?(region: number): void;
}

/**
 * Makes a buffer of each pointer that the host left in memory, such as a field of a `__constant__` struct or an element
 * of a `float **`, since no generated contents would be an address. The arrays of a table share one region, `pitch` bytes apart.
 */
export function bindStoredPointers(
  context: Lowering,
  loads: readonly ValueId[],
  fieldAt: (holder: number, address: ValueId) => PointerField | undefined,
): void {
  const { build } = context;
  const targets = new Map<string, ValueId>();
  const pending = new Set(loads);
  const bound = new Map<number, number>();
  for (let before = Infinity; pending.size > 0 && pending.size < before;) {
    before = pending.size;
    const regionsBySite = siteRegions(build);
    for (const id of pending) {
      const load = build.values[id]!;
      const holder = load.op === "load" ? regionsBySite[load.site]![0] : undefined;
      if (load.op !== "load" || holder === undefined) continue;
      const field = fieldAt(holder, load.operands[0]!);
      if (!field) continue;
      const { name, element, bytes } = build.regions[holder]!;
      const isTable = bytes !== element.bytes;
      const path = `${name}${isTable ? "[]" : ""}${field.path}`;
      if (!targets.has(path)) {
        field.adopt?.(build.regions.length);
        targets.set(
          path,
          build.addRegion({
            name: unusedName(context, path),
            space: "global",
            element: field.element,
          }),
        );
      }
      replaceLoad(context, id, targets.get(path)!, isTable ? { holder, fieldOffset: field.offset } : undefined);
      bound.set(load.site, (build.values[targets.get(path)!] as { region: number }).region);
      pending.delete(id);
    }
  }
  if (bound.size > 0) refuseChains(context, bound);
}

/** As the source's types declare it. */
export function declaredPointer(
  { build, types, elementTypes }: Context,
  holder: number,
  address: ValueId,
): PointerField | undefined {
  if (!elementTypes.has(holder)) return undefined;
  const { bytes } = build.regions[holder]!.element;
  const offset = ((build.splitAddress(address).offset % bytes) + bytes) % bytes;
  for (const field of types.fields(types.elementOf(elementTypes.get(holder)))) {
    if (field.offset !== offset || !field.pointer) continue;
    const { target } = field.pointer;
    return {
      path: field.path,
      offset,
      element: types.element(target),
      adopt: (region) => elementTypes.set(region, target),
    };
  }
  return undefined;
}

/** The load's request stays, but its value becomes an address in the target. */
function replaceLoad(
  context: Lowering,
  id: ValueId,
  target: ValueId,
  table?: { holder: number; fieldOffset: number },
): void {
  const { build } = context;
  const load = build.values[id]!;
  const block = build.blocks[load.block]!;
  const original = block.values;
  [block.values, build.block, build.line] = [[], load.block, load.line];
  let distance = build.constant("i64", 0);
  if (table) {
    const start = build.invariant({ op: "region", region: table.holder }, "i64");
    const { name } = build.regions[(build.values[target] as { region: number }).region]!;
    const pitch = argumentValue(context, { name: `${name}.pitch`, type: "i64", unsigned: true, offset: 0 });
    const scale = build.opWith("udiv", pitch, build.regions[table.holder]!.element.bytes);
    const position = build.emit({ op: "sub" }, "i64", [load.operands[0]!, start]);
    distance = build.op("mul", build.opWith("sub", position, table.fieldOffset), scale);
  }
  build.values[id] = { op: "add", type: "i64", operands: [target, distance], block: load.block, line: load.line };
  build.pointerSums.add(id);
  block.values = original.toSpliced(original.indexOf(id), 0, ...block.values);
}

/** `bound` gives the region that each site's pointer stands for. */
function refuseChains({ build }: Lowering, bound: ReadonlyMap<number, number>): void {
  const regionsBySite = siteRegions(build);
  for (const [site, target] of bound) {
    if (!regionsBySite[site]!.includes(target)) continue;
    build.line = build.values[build.sites[site]!.value]!.line;
    throw new Unsupported("a list or tree linked by pointers. Link it by indices, and give those with --buffer");
  }
}
