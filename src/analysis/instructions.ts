import type { CostedClass } from "../chip/instruction-classes.js";
import { carriedValue, countedLoop, headerPhis, inductions } from "../kernel/induction.js";
import { mathFunctions } from "../kernel/math-functions.js";
import type { Kernel, Loop, Value, ValueId } from "../kernel/program.js";
import { isFloat } from "../kernel/scalars.js";
import { holds } from "../kernel/uniformity.js";
import { memoized } from "../support/memoized.js";

/** What a back end turns a value into. `free` values vanish into addressing modes, registers or other instructions. */
export type InstructionClass = "free" | CostedClass;

const FREE = new Set([
  "constant",
  "argument",
  "region",
  "phi",
  "load",
  "store",
  "atomic",
  "trunc",
  "zext",
  "sext",
  "bitcast",
  "call",
]);
const LINEAR = new Set(["add", "sub", "mul", "shl", "trunc", "zext", "sext"]);

/** Whether compilers unroll the loop: it is one block, with a trip count known on entry and no barrier. */
export function unrolls(kernel: Kernel, loop: Loop): boolean {
  return (
    !loop.rolled &&
    loop.header === loop.latch &&
    countedLoop(kernel, loop) !== undefined &&
    kernel.blocks[loop.header]!.values.every((id) => kernel.values[id]!.op !== "barrier")
  );
}

export function hasBarriers({ values }: Kernel): boolean {
  return values.some(({ op }) => op === "barrier");
}

export function holdsBarrier({ values }: Kernel, loop: Loop): boolean {
  return values.some(({ op, block }) => op === "barrier" && holds(loop, block));
}

const LONGEST_FULL_UNROLL = 32;

/** A loop's iterations, if they are known when it is compiled. */
export function fixedTrips(kernel: Kernel, loop: Loop): number | undefined {
  const { values } = kernel;
  const counted = countedLoop(kernel, loop);
  if (!counted) return undefined;
  const { phi, step } = counted.induction;
  const start = values[phi]!.operands.find((operand) => operand !== carriedValue(kernel, loop, phi))!;
  const [from, to, by] = [start, counted.bound, step].map((id) =>
    values[id]!.op === "constant" ? Number(values[id]!.value) : NaN,
  );
  const trips = Math.abs((to! - from!) / by!);
  return Number.isNaN(trips) ? undefined : Math.max(1, trips);
}

/** Whether the loop vanishes, since its iterations are few and fixed. */
export function unrollsFully(kernel: Kernel, loop: Loop): boolean {
  return !loop.rolled && (fixedTrips(kernel, loop) ?? Infinity) <= LONGEST_FULL_UNROLL;
}

/** Arithmetic that is linear in a loop's counters, which strength reduction replaces by stepping the addresses. */
export const strengthReduced = memoized((kernel: Kernel): ReadonlySet<ValueId> => {
  const { values, loops, blocks } = kernel;
  const reduced = new Set<ValueId>();
  for (const loop of loops) {
    const linear = new Set(inductions(kernel, loop).map(({ phi }) => phi));
    for (const id of blocks.slice(loop.header, loop.latch + 1).flatMap((block) => block.values)) {
      const { op, operands } = values[id]!;
      const moving = operands.filter((operand) => holds(loop, values[operand]!.block));
      const product = (op === "mul" || op === "shl") && moving.length > 1;
      if (LINEAR.has(op) && !product && moving.every((operand) => linear.has(operand))) {
        linear.add(id);
        reduced.add(id);
      }
    }
  }
  return reduced;
});

export const instructionClasses = memoized((kernel: Kernel): readonly InstructionClass[] => {
  const { values, sites } = kernel;
  const reduced = strengthReduced(kernel);
  const lastUser = new Map<ValueId, Value>();
  for (const value of values) for (const operand of value.operands) lastUser.set(operand, value);
  const isConstant = (id: ValueId): boolean => values[id]!.op === "constant";

  return values.map((value, id): InstructionClass => {
    if (FREE.has(value.op) || reduced.has(id)) return "free";
    switch (value.op) {
      case "access":
        return sites[value.site]!.op === "write" ? "store" : "load";
      case "launch":
        return lastUser.has(id) && (value.query === "localId" || value.query === "groupId") ? "integer" : "free";
      case "mul":
      case "shl":
        return lastUser.get(id)?.op === "add" ? "free" : "integer";
      case "sdiv":
      case "udiv":
      case "srem":
      case "urem":
        return isConstant(value.operands[1]!) ? "constantDivide" : "integerDivide";
      case "fdiv":
        return "divide";
      case "frem":
        return "library";
      case "math": {
        const { cost } = mathFunctions[value.name]!;
        if (cost !== "simple") return value.name === "sqrt" || value.name === "vectorLength" ? "divide" : cost;
      }
    }
    return value.op === "fcmp" || (value.type !== "void" && isFloat(value.type)) ? "float" : "integer";
  });
});

/** The cycles from `user`'s operand being ready to its own result. */
export type LatencyOf = (user: ValueId, operand?: ValueId) => number;

function longestPaths(
  { values }: Kernel,
  ids: readonly ValueId[],
  latency: LatencyOf,
  from?: ValueId,
): Map<ValueId, number> {
  const finish = new Map<ValueId, number>(from === undefined ? [] : [[from, 0]]);
  for (const id of ids) {
    const { op, operands } = values[id]!;
    if (op === "phi" && values[id]!.block === values[ids[0]!]!.block) continue;
    const paths = operands
      .filter((operand) => finish.has(operand))
      .map((operand) => finish.get(operand)! + latency(id, operand));
    if (paths.length > 0 || from === undefined)
      finish.set(id, Math.max(from === undefined ? latency(id) : 0, ...paths));
  }
  return finish;
}

/** The longest chain of dependent instructions in a block, in cycles. */
export function criticalPath(kernel: Kernel, block: number, latency: LatencyOf): number {
  let longest = 0;
  for (const cycles of longestPaths(kernel, kernel.blocks[block]!.values, latency).values())
    longest = Math.max(longest, cycles);
  return longest;
}

/** The longest chain that one iteration hands to the next, in cycles: no unrolling or reordering shortens it. */
export function recurrence(kernel: Kernel, loop: Loop, latency: LatencyOf): number {
  const body = kernel.blocks.slice(loop.header, loop.latch + 1).flatMap((block) => block.values);
  const chains = headerPhis(kernel, loop).map(
    (phi) => longestPaths(kernel, body, latency, phi).get(carriedValue(kernel, loop, phi)) ?? 0,
  );
  return Math.max(0, ...chains);
}

/** Per value, the read sites nearest before it in its chain of operands. */
export const loadsFeeding = memoized(({ values, blocks }: Kernel): readonly ReadonlySet<number>[] => {
  const none: ReadonlySet<number> = new Set();
  const feeding = values.map(() => none);
  // The second pass brings what a loop carries round to its start.
  for (const id of [0, 1].flatMap(() => blocks.flatMap((block) => block.values))) {
    const value = values[id]!;
    const inherited = value.operands.map((operand) => feeding[operand]!).filter((sites) => sites.size > 0);
    if (value.op === "load" || value.op === "atomic") feeding[id] = new Set([value.site]);
    else
      feeding[id] =
        inherited.length > 1 ? new Set(inherited.flatMap((sites) => [...sites].slice(-16))) : (inherited[0] ?? none);
  }
  return feeding;
});
