import { updateFor } from "../../lower/builtins/atomics.js";
import { asynchronousCopy } from "../../lower/builtins/copies.js";
import type { Pointer } from "../../lower/memory.js";
import type { AtomicOp, ScalarType, ValueId } from "../../program.js";
import { integerBits, scalarBytes } from "../../scalars.js";
import { listOf } from "../statements.js";
import type { Instructions, Step } from "../step.js";

const atomicUpdates: Partial<Record<string, AtomicOp>> = {
  exch: "xchg",
  cas: "cmpxchg",
  inc: "incwrap",
  dec: "decwrap",
};

/** What a register moves as: a float if it holds one, though the instruction may call it bits. */
function movedType(step: Step, register: string): ScalarType {
  const { type } = step;
  if (type.bits > 64 || step.has("async") || step.has("bulk")) step.refuse();
  const declared = step.registers.typeOf(register);
  return type.kind === "b" && declared && integerBits(declared) === type.bits ? declared : type.whole;
}

function load(step: Step): void {
  const { build, memory } = step.surroundings;
  const targets = listOf(step.operands[0]!);
  const type = movedType(step, targets[0]!);
  const values = memory.loadScalars(step.pointer(1, targets.length * scalarBytes(type)), type, targets.length);
  targets.forEach((name, at) => step.write(name, values[at]!));
  if (type === "i64") build.wideLoads.push(...values);
}

function store(step: Step): void {
  const { build, memory } = step.surroundings;
  const sources = listOf(step.operands[1] ?? step.refuse());
  const type = movedType(step, sources[0]!);
  const pointer = step.pointer(0, sources.length * scalarBytes(type));
  const values = sources.map((name) => step.read(name, type));
  memory.storeScalars(pointer, values);
  if (!step.find(/^param/)) return;
  // A parameter is written once, just before the call or the return that hands it over.
  const { base, offset } = build.splitAddress(pointer.address);
  const bits = integerBits(type);
  memory.addContents(
    base,
    values.map((value, at) => ({ firstBit: offset * 8 + at * bits, bits, type, value })),
  );
}

/** A vector of floats is updated part by part. */
function atomic(step: Step, first: number): ValueId[] {
  const { type, surroundings } = step;
  const name = step.find(/^(?:add|and|x?or|min|max|exch|cas|inc|dec)$/) ?? step.refuse();
  const isPlain = type.count === 1 && type.kind !== "bf";
  if (!isPlain && !/add|cas|exch/.test(name)) step.refuse();
  const pairs = type.kind === "bf" ? "addbfloats" : "addhalves";
  const update = atomicUpdates[name] ?? (isPlain ? updateFor(name, type.scalar, type.kind !== "s") : pairs);
  const moved = movedType(step, "");
  const pointer = step.pointer(first, scalarBytes(moved));
  return listOf(step.operands[first + 1] ?? step.refuse()).map((operand, at) => {
    const operands = [step.read(operand, moved), ...(name === "cas" ? [step.read(first + 2, moved)] : [])];
    const part: Pointer = { ...pointer, address: step.build.advanceBy(pointer.address, at * scalarBytes(moved)) };
    return surroundings.memory.atomic(update, part, ...operands);
  });
}

function copy(step: Step): void {
  const { build, memory } = step.surroundings;
  if (!step.has("async") || step.has("bulk")) step.refuse();
  if (step.has("commit_group")) return void build.copyGroups.push({ block: build.block });
  if (step.has("wait_group")) return void build.copyGroups.push({ block: build.block, left: step.constant(0) });
  if (step.has("wait_all") || step.has("mbarrier")) return;
  const bytes = step.constant(2);
  const [to, from] = [step.pointer(0, bytes, "local"), step.pointer(1, bytes, "global")];
  const limit =
    step.operands.length > (step.has("L2::cache_hint") ? 4 : 3) ? step.raw(step.operands[3]!, "i32") : undefined;
  // The fourth operand is the bytes to read, or a predicate that says to read none.
  const reads =
    limit === undefined ? undefined : build.typeOf(limit) === "i1" ? step.not(limit) : build.isNonZero(limit);
  asynchronousCopy({ build, memory }, to, from, bytes, reads);
}

/** Generic addresses and those of a state space are the same here, once they are 64 bits wide. */
function convertAddress(step: Step): void {
  const { build } = step;
  const address = step.read(1);
  const { op, operands } = build.values[address]!;
  const narrow = step.type.bits === 32 ? address : op === "zext" ? operands[0] : undefined;
  const isWindow = narrow !== undefined && !step.has("to") && (step.space() ?? "global") !== "global";
  step.write(0, isWindow ? step.window(narrow, step.space()) : address);
}

export const memoryInstructions: Instructions = {
  ldu: load,
  ld: load,
  st: store,
  red: (step) => void atomic(step, 0),
  atom: (step) => {
    const old = atomic(step, 1);
    listOf(step.operands[0]!).forEach((name, at) => step.write(name, old[at]!));
  },
  cp: copy,
  cvta: convertAddress,
  "membar|fence|prefetchu?|applypriority|discard|nanosleep|griddepcontrol|setmaxnreg|pmevent|brkpt": () => {},
  createpolicy: (step) => step.write(0, step.build.constant("i64", 0)),
};
