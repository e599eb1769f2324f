import { type Fragment, loadFragment, multiplyMatrices, storeFragment } from "../../lower/builtins/matrices.js";
import { ownLane } from "../../lower/builtins/sub-groups.js";
import type { ValueId } from "../../program.js";
import { listOf } from "../statements.js";
import type { Instructions, Step } from "../step.js";

const WARPS_PER_WARPGROUP = 4;

function shapeOf(step: Step): { m: number; n: number; k: number } {
  const [, m, n, k = 0] = /^m(\d+)n(\d+)(?:k(\d+))?$/.exec(step.find(/^m\d+n\d+/) ?? "") ?? step.refuse();
  return { m: Number(m), n: Number(n), k: Number(k) };
}

/** `wmma` on halves names only the types of its sums. */
function multiply(step: Step): void {
  const { opcode } = step.statement;
  const { m, n, k } = shapeOf(step);
  const operandBits = step.types.length > 2 ? step.types[1]!.bits : 16;
  const targets = listOf(step.operands[0]!);
  const isWarpgroup = opcode === "wgmma";
  // A descriptor stands for a matrix in shared memory.
  const rowsRead = isWarpgroup ? n + (step.operands[1]!.startsWith("{") ? 0 : m) : 0;
  const share = isWarpgroup ? WARPS_PER_WARPGROUP : 1;
  const matrix = {
    multiplyAdds: (m * n * k) / share / (step.find(/^sp/) ? 2 : 1),
    operandBits,
    ...(isWarpgroup && { localBytes: (rowsRead * k * operandBits) / 8 / share }),
  };
  const types = targets.map((name) => step.registers.typeOf(name) ?? step.refuse());
  const results = multiplyMatrices(step.build, matrix, step.inputs(isWarpgroup ? 0 : 1), types);
  targets.forEach((name, at) => step.write(name, results[at]!));
}

function fragmentOf(step: Step, strideOperand: number): Fragment {
  const { m, n, k } = shapeOf(step);
  const [rows, columns] = step.has("a") ? [m, k] : step.has("b") ? [k, n] : [m, n];
  const [lines, length] = step.has("row") ? [rows, columns] : [columns, rows];
  const stride = step.operands[strideOperand] ? step.read(strideOperand, "i32") : step.build.constant("i32", length);
  return { lines, length, stride, bits: step.type.bits };
}

function warpMatrix(step: Step): void {
  if (step.has("mma")) return multiply(step);
  if (step.has("store"))
    return storeFragment(step.surroundings, step.pointer(0, 4), fragmentOf(step, 2), step.inputs(1));
  const words = loadFragment(step.surroundings, step.pointer(1, 4), fragmentOf(step, 2));
  // A fragment of halves holds each element twice, which the hardware leaves out.
  listOf(step.operands[0]!).forEach((name, at) => step.write(name, words[at % words.length]!));
}

/** Eight lanes give the addresses of each matrix's rows, of 16 bytes each. */
function rowAddress(step: Step, operand: number): ValueId {
  const { build } = step;
  const rows = 8 * Number(step.find(/^x[124]$/)?.slice(1) ?? step.refuse());
  const { address } = step.pointer(operand, 16);
  if (rows === 32) return address;
  return step.implied(() =>
    build.emit({ op: "warp", exchange: "shuffle" }, "i64", [address, build.opWith("and", ownLane(build), rows - 1)]),
  );
}

export const matrixInstructions: Instructions = {
  mma: multiply,
  wmma: warpMatrix,
  wgmma: (step) => (step.has("mma_async") ? multiply(step) : undefined),
  ldmatrix: (step) => {
    const pointer = { address: rowAddress(step, 1), space: "local", alignment: 16 } as const;
    const row = step.surroundings.memory.loadScalars(pointer, "i32", 4);
    step.implied(() => step.unknown("matrix", row.slice(0, 1)));
  },
  stmatrix: (step) => {
    const { build, memory } = step.surroundings;
    const word = step.implied(() => build.emit({ op: "call", name: "matrix" }, "i32", step.inputs(1)));
    memory.storeScalars({ address: rowAddress(step, 0), space: "local", alignment: 16 }, [word, word, word, word]);
  },
  movmatrix: (step) => step.unknown("matrix", step.inputs(1)),
};
