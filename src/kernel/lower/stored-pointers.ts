import { Unsupported } from "../ir/syntax.js";
import type { ValueId } from "../program.js";
import type { Context } from "./context.js";
import { siteRegions } from "./provenance.js";
import { unusedName } from "./variables.js";

/** How far apart the arrays are taken to lie that the elements of a table point to. */
const spacingBytes = 64 * 1024;

/**
 * Makes a buffer of each pointer that the host left in memory, such as a field of a `__constant__` struct or an element
 * of a `float **`, since no generated contents would be an address. Gives a warning for each guess about their places.
 */
export function bindStoredPointers(context: Context): string[] {
  const { build } = context;
  const targets = new Map<string, ValueId>();
  const warnings: string[] = [];
  const pending = new Set(context.pointerLoads);
  const bound = new Map<number, number>();
  for (let before = Infinity; pending.size > 0 && pending.size < before;) {
    before = pending.size;
    const regionsBySite = siteRegions(build);
    for (const id of pending) {
      const load = build.values[id]!;
      const holder = load.op === "load" ? regionsBySite[load.site]![0] : undefined;
      if (load.op !== "load" || holder === undefined || !context.elementTypes.has(holder)) continue;
      const field = pointerField(context, holder, load.operands[0]!);
      if (!field) continue;
      const { name, element, bytes } = build.regions[holder]!;
      const isTable = bytes !== element.bytes;
      const path = `${name}${isTable ? "[]" : ""}${field.path}`;
      if (!targets.has(path)) {
        context.elementTypes.set(build.regions.length, field.target);
        targets.set(
          path,
          build.addRegion({
            name: unusedName(context, path),
            space: "global",
            element: context.types.element(field.target),
          }),
        );
        if (isTable)
          warnings.push(
            `${path} are pointers. They are taken to point to separate arrays, about ${spacingBytes / 1024} KiB apart.`,
          );
      }
      replaceLoad(context, id, targets.get(path)!, isTable ? { holder, fieldOffset: field.offset } : undefined);
      bound.set(load.site, (build.values[targets.get(path)!] as { region: number }).region);
      pending.delete(id);
    }
  }
  if (bound.size > 0) refuseChains(context, bound);
  return warnings;
}

function pointerField(
  { build, types, elementTypes }: Context,
  holder: number,
  address: ValueId,
): { path: string; offset: number; target?: string } | undefined {
  const { bytes } = build.regions[holder]!.element;
  const offset = ((build.splitAddress(address).offset % bytes) + bytes) % bytes;
  for (const field of types.fields(types.elementOf(elementTypes.get(holder)))) {
    if (field.offset === offset && field.pointer) return { path: field.path, offset, target: field.pointer.target };
  }
  return undefined;
}

/** The load's request stays, but its value becomes an address in the target. */
function replaceLoad(
  { build }: Context,
  id: ValueId,
  target: ValueId,
  table?: { holder: number; fieldOffset: number },
): void {
  const load = build.values[id]!;
  const block = build.blocks[load.block]!;
  const original = block.values;
  [block.values, build.block, build.line] = [[], load.block, load.line];
  let distance = build.constant("i64", 0);
  if (table) {
    const start = build.invariant({ op: "region", region: table.holder }, "i64");
    const scale = 32 * Math.ceil(spacingBytes / build.regions[table.holder]!.element.bytes / 32 + 1);
    const position = build.emit({ op: "sub" }, "i64", [load.operands[0]!, start]);
    distance = build.opWith("mul", build.opWith("sub", position, table.fieldOffset), scale);
  }
  build.values[id] = { op: "add", type: "i64", operands: [target, distance], block: load.block, line: load.line };
  build.pointerSums.add(id);
  block.values = original.toSpliced(original.indexOf(id), 0, ...block.values);
}

/** `bound` gives the region that each site's pointer stands for. */
function refuseChains({ build }: Context, bound: ReadonlyMap<number, number>): void {
  const regionsBySite = siteRegions(build);
  for (const [site, target] of bound) {
    if (!regionsBySite[site]!.includes(target)) continue;
    build.line = build.values[build.sites[site]!.value]!.line;
    throw new Unsupported("a list or tree linked by pointers. Link it by indices, and give those with --buffer");
  }
}
