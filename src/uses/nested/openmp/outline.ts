import { carriedValue, headerPhis, inductions } from "../../../kernel/induction.js";
import { Builder } from "../../../kernel/lower/builder.js";
import { finish } from "../../../kernel/lower/finish.js";
import { retarget, successors } from "../../../kernel/lower/graph.js";
import { Memory } from "../../../kernel/lower/memory.js";
import type { Kernel, Loop, ScalarType, ValueId } from "../../../kernel/program.js";
import { isFloat, scalarBytes } from "../../../kernel/scalars.js";
import { holds } from "../../../kernel/uniformity.js";
import { isSettingLoad, type LiveIns, LiveInValues } from "./live-ins.js";

export interface Outline extends LiveIns {
  readonly loop: number;
  /** The loops whose iterations become work-items: none, or `loop` and some nested in it, outermost first. */
  readonly spread: readonly number[];
  /** The lines whose statements fission leaves on the CPU, and those that it frees. */
  readonly fission?: { readonly serialLines: readonly number[]; readonly freedLines: readonly number[] };
  /** Whether what the loop accumulates in variables is summed over each warp and stored. */
  readonly reduces?: boolean;
}

/**
 * Cuts a loop out of optimised code, as a kernel to be timed. It makes the loop's accesses and does its arithmetic; its
 * results mean nothing. Its arguments are the integers that it was not given.
 */
export function outlineLoop(code: Kernel, outline: Outline): { kernel: Kernel; guessed: string[] } {
  const loop = code.loops[outline.loop]!;
  const spread = outline.spread.map((index) => code.loops[index]!);
  const build = new Builder();
  const outside = new LiveInValues(code, build, outline);
  const { needed, results } = slice(code, loop, outline);
  const copies = new Map<ValueId, ValueId>();
  const copyOf = (id: ValueId): ValueId => copies.get(id) ?? outside.valueOf(id);
  const blocks = new Map(code.blocks.flatMap((_, block) => (holds(loop, block) ? [[block, build.newBlock()]] : [])));
  const end = build.newBlock();
  const ids = spread.map((_, depth) => globalId(build, (spread.length - 1 - depth) as 0 | 1 | 2));
  build.jump(blocks.get(loop.header)!);
  const sites = new Map<number, number>();
  const phis: ValueId[] = [];

  const copy = (id: ValueId): ValueId => {
    const { operands, type, block, line, ...operation } = code.values[id]!;
    const owner = spread.find(({ header }) => header === block);
    build.line = line;
    if (operation.op === "phi" && owner)
      return valueAtIteration(code, build, owner, id, ids[spread.indexOf(owner)]!, copyOf);
    if (operation.op === "phi") return (phis.push(id), build.phi(type as ScalarType));
    if (operation.op === "call") return outside.standIn(id);
    if (isSettingLoad(code, id)) return outside.standIn(id);
    if (!("site" in operation)) return build.emit(operation, type, operands.map(copyOf));
    if (operation.op === "access") sites.set(operation.site, build.sites.length);
    const made = build.emit({ ...operation, site: sites.get(operation.site)! }, type, operands.map(copyOf));
    const { op, bytes } = code.sites[operation.site]!;
    if (operation.op === "access") build.sites.push({ op, bytes, space: undefined, value: made });
    return outside.isPointer(id) ? outside.rowFor(id, copyOf) : made;
  };

  for (const [block, target] of blocks) {
    build.block = target;
    const { values, exit } = code.blocks[block]!;
    for (const id of values.filter((each) => needed.has(each))) {
      copies.set(id, copy(id));
      if (code.values[id]!.op === "add" && outside.isPointer(id)) build.pointerSums.add(copies.get(id)!);
    }
    for (const id of values.filter((each) => results.has(each)))
      keep(build, copies.get(id)!, results.get(id)!, ids.at(-1));
    const closed = spread.find(({ latch }) => latch === block);
    const next = (to: number): number => blocks.get(to) ?? end;
    if (closed) build.jump(next(successors(exit).find((to) => !holds(closed, to)) ?? -1));
    else
      build.blocks[target]!.exit = retarget(
        exit.kind === "branch" ? { ...exit, condition: copyOf(exit.condition) } : exit,
        next,
      );
    build.blocks[target]!.loopLine = code.loops.find(({ header }) => header === block)?.line;
  }
  for (const phi of phis) {
    const { operands, block } = code.values[phi]!;
    const incoming = build.incoming.get(copies.get(phi)!)!;
    code.blocks[block]!.predecessors.forEach((from, index) =>
      incoming.set(blocks.get(from) ?? 0, copyOf(operands[index]!)),
    );
  }
  const kernel = {
    name: code.name,
    language: code.language,
    parameters: [],
    arguments: outside.arguments,
    compiler: { name: "embedded" } as const,
    ...finish(build),
  };
  return { kernel, guessed: [...outside.guessed] };
}

function globalId(build: Builder, dimension: 0 | 1 | 2): ValueId {
  const first = build.op("mul", build.launch("groupId", dimension), build.launch("enqueuedLocalSize", dimension));
  return build.op("add", first, build.launch("localId", dimension));
}

/** A counter follows the work-item's id. Anything else that the loop carries keeps its first value. */
function valueAtIteration(
  code: Kernel,
  build: Builder,
  loop: Loop,
  phi: ValueId,
  id: ValueId,
  copyOf: (id: ValueId) => ValueId,
): ValueId {
  const first = copyOf(code.values[phi]!.operands[0]!);
  const induction = inductions(code, loop).find((candidate) => candidate.phi === phi);
  if (!induction) return first;
  const distance = build.op("mul", build.resize(id, build.typeOf(first)), copyOf(induction.step));
  return build.op(induction.sign > 0 ? "add" : "sub", first, distance);
}

type Result = "temporary" | "reduction";

/** The values that the kernel computes, and those among them that it must hand back through memory. */
function slice(code: Kernel, loop: Loop, outline: Outline): { needed: Set<ValueId>; results: Map<ValueId, Result> } {
  const { values, blocks, sites } = code;
  const { serialLines = [], freedLines = [] } = outline.fission ?? {};
  const inside = blocks.slice(loop.header, loop.latch + 1).flatMap((block) => block.values);
  const isSerial = (id: ValueId): boolean => serialLines.includes(values[id]!.line);
  const isFreed = (id: ValueId): boolean => freedLines.includes(values[id]!.line) && values[id]!.op !== "phi";
  const results = new Map<ValueId, Result>();
  const counters = inductions(code, loop).map(({ phi }) => phi);
  for (const phi of headerPhis(code, loop).filter((id) => !counters.includes(id))) {
    const next = carriedValue(code, loop, phi);
    const isComputed = holds(loop, values[next]!.block) && values[next]!.op !== "load" && values[next]!.type !== "i1";
    if (isComputed && !isSerial(next)) results.set(next, outline.reduces ? "reduction" : "temporary");
  }
  if (outline.fission) {
    const addresses = new Set(sites.map(({ value }) => values[value]!.operands[0]!));
    const handedOver = inside.filter((id) => !isFreed(id)).flatMap((id) => values[id]!.operands.filter(isFreed));
    for (const id of handedOver) if (!addresses.has(id) && values[id]!.type !== "i1") results.set(id, "temporary");
  }
  const spreadLatches = outline.spread.map((index) => code.loops[index]!.latch);
  const needed = new Set([
    ...results.keys(),
    ...inside.filter((id) => /^(?:store|atomic)$/.test(values[id]!.op) && !isSerial(id)),
    ...blocks.flatMap(({ exit }, block) =>
      exit.kind === "branch" && holds(loop, block) && !spreadLatches.includes(block) ? [exit.condition] : [],
    ),
  ]);
  for (const id of needed) {
    const value = values[id]!;
    if (!holds(loop, value.block) || value.op === "call" || (value.op === "load" && isSettingLoad(code, id))) continue;
    const isSpread = value.op === "phi" && outline.spread.some((index) => code.loops[index]!.header === value.block);
    for (const operand of isSpread ? value.operands.slice(0, 1) : value.operands) needed.add(operand);
    if ("site" in value) needed.add(sites[value.site]!.value);
  }
  return { needed, results };
}

/** Stores a value in an array of its own: one element a work-item, or for a reduction one a warp. */
function keep(build: Builder, value: ValueId, kind: Result, item = build.constant("i64", 0)): void {
  const type = build.typeOf(value);
  const bytes = scalarBytes(type);
  const element = { bytes, fields: [{ offset: 0, type }] };
  const array = build.addRegion({ name: `(${kind} ${build.regions.length})`, space: "global", element });
  const combine = isFloat(type) ? "fadd" : "add";
  const stored = kind === "reduction" ? build.emit({ op: "warp", exchange: "reduce", combine }, type, [value]) : value;
  const index = kind === "reduction" ? build.op("udiv", item, build.launch("warpWidth")) : item;
  const address = build.advance(array, build.opWith("mul", index, bytes));
  new Memory(build, "c").storeScalars({ address, space: "global" }, [stored]);
}
