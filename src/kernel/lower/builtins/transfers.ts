import { scalarBytes } from "../../scalars.js";
import { type Builtin, type Builtins, type Call, effect, pointerArgument, scalarArgument } from "./call.js";
import { narrowFloat, roundingOf } from "./conversions.js";
import { groupSize, localLinearId } from "./work-items.js";

/** The aligned forms, `vloada_half3` and `vstorea_half3`, step as if by four. */
function stepOf(name: string, count: number): number {
  return count === 3 && /^v(?:load|store)a/.test(name) ? 4 : count;
}

const vectorLoad: Builtin = (call) => {
  const { build, memory, name, result } = call;
  const stored = name.includes("_half") ? "f16" : result[0]!;
  const stepBytes = stepOf(name, result.length) * scalarBytes(stored);
  const loaded = memory.loadScalars(
    memory.indexed(pointerArgument(call, 1), scalarArgument(call, 0), stepBytes),
    stored,
    result.length,
  );
  return build.components(result.length, (index) => build.cast("fpcast", loaded[index]!, result[0]!));
};

function vectorStore(call: Call): void {
  const { build, memory, name } = call;
  const given = call.args[0]!;
  const values = name.includes("_half")
    ? build.components(given.length, (index) => narrowFloat(build, given[index]!, "f16", roundingOf(name)))
    : given;
  const stepBytes = stepOf(name, values.length) * scalarBytes(build.typeOf(values[0]!));
  memory.storeScalars(memory.indexed(pointerArgument(call, 2), scalarArgument(call, 1), stepBytes), values);
}

/** The work-items of the group take the elements in turn. The stride applies to the side in global memory. */
function asyncCopy(call: Call): void {
  const { build, memory, name, signature } = call;
  const [, components = "1", code] = /^PU3AS\d(?:Dv(\d+)_)?(Dh|\w)/.exec(signature) ?? [];
  const types = { c: "i8", h: "i8", s: "i16", t: "i16", i: "i32", j: "i32", Dh: "f16", f: "f32", d: "f64" } as const;
  const type = types[code as keyof typeof types] ?? "i64";
  const count = components === "3" ? 4 : Number(components);
  const [to, from] = [pointerArgument(call, 0), pointerArgument(call, 1)];
  const stride = name.includes("strided") ? scalarArgument(call, 3) : build.constant("i64", 1);
  build.countedLoop(localLinearId(build), scalarArgument(call, 2), groupSize(build), (index) => {
    const element = (side: typeof to): typeof to =>
      memory.indexed(side, side.space === "local" ? index : build.op("mul", index, stride), count * scalarBytes(type));
    memory.storeScalars(element(to), memory.loadScalars(element(from), type, count));
  });
}

/** Clang takes a cast pointer into a shared array to be aligned as the array's elements are, where nvcc trusts the cast. */
function copyAlignment({ build, args, alignments }: Call): number {
  const isLocal = (address: number): boolean => {
    const value = build.values[address]!;
    return value.op === "region"
      ? build.regions[value.region]!.space === "local"
      : build.pointerSums.has(address) && isLocal(value.operands[0]!);
  };
  const trusted = alignments.filter((_, at) => !isLocal(args[at]![0]!));
  return trusted.length > 0 ? Math.min(...trusted) : Math.max(1, ...alignments);
}

export const transferBuiltins: Builtins = [
  ["vloada?(?:_half)?\\d*", vectorLoad],
  ["vstorea?(?:_half)?\\d*(?:_rt[ezpn])?", effect(vectorStore)],
  ["async_work_group(?:_strided)?_copy", effect(asyncCopy)],
  [
    "llvm\\.mem(?:cpy|move)(?:\\.inline)?",
    effect((call) => {
      const [to, from] = [pointerArgument(call, 0), pointerArgument(call, 1)];
      call.memory.copy(to, from, scalarArgument(call, 2), copyAlignment(call), call.name.includes("move"));
    }),
  ],
  [
    "llvm\\.memset(?:\\.inline)?",
    effect((call) =>
      call.memory.fill(
        pointerArgument(call, 0),
        scalarArgument(call, 1),
        scalarArgument(call, 2),
        call.alignments[0] ?? 1,
      ),
    ),
  ],
];
