// Tensor cores. Their requests and their work are modelled, and the numbers that they give are unknown.
import type { MatrixWork, ScalarType, ValueId } from "../../program.js";
import type { Builder } from "../builder.js";
import type { Context } from "../context.js";
import type { Pointer } from "../memory.js";
import { type Builtins, type Call, effect, pointerArgument, scalarArgument } from "./call.js";
import { ownLane } from "./sub-groups.js";

/** A matrix in memory: `lines` runs of `length` elements, `stride` elements apart. */
export interface Fragment {
  readonly lines: number;
  readonly length: number;
  readonly stride: ValueId;
  readonly bits: number;
}

type Lowering = Pick<Context, "build" | "memory">;

export function multiplyMatrices(
  build: Builder,
  matrix: MatrixWork,
  inputs: readonly ValueId[],
  types: readonly ScalarType[],
): ValueId[] {
  const first = build.emit({ op: "call", name: "matrix", matrix }, types[0]!, [...new Set(inputs)]);
  return [first, ...unknownWords(build, [first], types.slice(1))];
}

function unknownWords(build: Builder, inputs: readonly ValueId[], types: readonly ScalarType[]): ValueId[] {
  const was = build.implied;
  build.implied = true;
  const words = types.map((type, at) =>
    build.emit({ op: "call", name: "matrix" }, type, [inputs[at % inputs.length]!]),
  );
  build.implied = was;
  return words;
}

/**
 * As the fragments of `mma` lie (PTX ISA, 9.7.14.5): four neighbouring lanes share a line, and a request covers eight
 * lines. A lane takes a word of each, or two elements where they are a word or more.
 */
function requestsOf(
  { build }: Lowering,
  pointer: Pointer,
  { lines, length, stride, bits }: Fragment,
): { pointer: Pointer; words: number }[] {
  const lineBytes = (length * bits) / 8;
  const laneBytes = Math.max(4, Math.min(bits >= 32 ? bits / 4 : 4, lineBytes / 4));
  const lanesPerLine = Math.min(4, lineBytes / laneBytes);
  const linesPerRequest = Math.min(lines, 32 / lanesPerLine);
  const lane = build.resize(build.opWith("and", ownLane(build), linesPerRequest * lanesPerLine - 1), "i64");
  const pitch = build.opWith(
    "ashr",
    build.opWith("mul", build.resize(stride, "i64", "sext"), Math.max(1, bits / 8)),
    Math.max(0, Math.log2(8 / bits)),
  );
  const own = build.op(
    "add",
    build.op("mul", build.opWith("lshr", lane, Math.log2(lanesPerLine)), pitch),
    build.opWith("mul", build.opWith("and", lane, lanesPerLine - 1), laneBytes),
  );
  const requests = [];
  for (let line = 0; line < lines; line += linesPerRequest) {
    const start = build.advance(build.advance(pointer.address, own), build.opWith("mul", pitch, line));
    for (let byte = 0; byte < lineBytes; byte += lanesPerLine * laneBytes)
      requests.push({
        pointer: { ...pointer, address: build.advanceBy(start, byte), alignment: laneBytes },
        words: laneBytes / 4,
      });
  }
  return requests;
}

function wordType({ bits }: Fragment): ScalarType {
  return bits === 32 ? "f32" : "i32";
}

export function loadFragment(lowering: Lowering, pointer: Pointer, fragment: Fragment): ValueId[] {
  const type = wordType(fragment);
  const words = requestsOf(lowering, pointer, fragment).flatMap((request) =>
    lowering.memory.loadScalars(request.pointer, type, request.words),
  );
  return unknownWords(
    lowering.build,
    words,
    words.map(() => type),
  );
}

export function storeFragment(
  lowering: Lowering,
  pointer: Pointer,
  fragment: Fragment,
  values: readonly ValueId[],
): void {
  const requests = requestsOf(lowering, pointer, fragment);
  const words = unknownWords(
    lowering.build,
    values,
    requests.flatMap(({ words: count }) => Array<ScalarType>(count).fill(wordType(fragment))),
  );
  for (const request of requests) lowering.memory.storeScalars(request.pointer, words.splice(0, request.words));
}

function fixed(call: Call, index: number): number {
  return Number(call.build.integerValue(scalarArgument(call, index)));
}

function fragmentOf(call: Call): Fragment {
  return { stride: scalarArgument(call, 1), lines: fixed(call, 2), length: fixed(call, 3), bits: fixed(call, 4) };
}

/** What the prelude's `wmma` is made of. */
export const matrixBuiltins: Builtins = [
  [
    "matrix_load",
    (call) => {
      const words = loadFragment(call, pointerArgument(call, 0), fragmentOf(call));
      return call.result.map((type, at) => call.build.cast("bitcast", words[at % words.length]!, type));
    },
  ],
  ["matrix_store", effect((call) => storeFragment(call, pointerArgument(call, 0), fragmentOf(call), call.args[5]!))],
  [
    "matrix_multiply",
    (call) =>
      multiplyMatrices(
        call.build,
        { multiplyAdds: fixed(call, 3), operandBits: fixed(call, 4) },
        call.args.slice(0, 3).flat(),
        call.result,
      ),
  ],
];
