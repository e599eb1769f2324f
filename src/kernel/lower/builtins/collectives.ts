import { scalarLayout } from "../../ir/source-types.js";
import type { CombineOp, IntegerOp, ValueId, WarpOp } from "../../program.js";
import { integerBits, isFloat, scalarBytes } from "../../scalars.js";
import type { Builder } from "../builder.js";
import type { Pointer } from "../memory.js";
import { unusedName } from "../variables.js";
import { updateFor } from "./atomics.js";
import { type Builtin, type Builtins, type Call, type Formula, formulas, scalarArgument } from "./call.js";
import { integerRange } from "./integers.js";
import { inWarp, ownLane, subGroupBuiltins, subGroupPrefix } from "./sub-groups.js";
import { groupSize, localLinearId } from "./work-items.js";

const exchanges = { reduce: "reduce", scan_inclusive: "inclusiveScan", scan_exclusive: "exclusiveScan" } as const;
const collective = "(reduce|scan_inclusive|scan_exclusive)_(?:logical_)?(add|mul|min|max|and|x?or)";

function collectiveOf({ name, result, unsigned }: Call): { exchange: WarpOp; combine: CombineOp } {
  const [, kind, operation] = new RegExp(`${collective}$`).exec(name)!;
  return { exchange: exchanges[kind as keyof typeof exchanges], combine: updateFor(operation!, result[0]!, unsigned) };
}

function identity(build: Builder, combine: CombineOp, model: ValueId): ValueId {
  const type = build.typeOf(model);
  const [least, most] = isFloat(type)
    ? [-Infinity, Infinity]
    : integerRange(integerBits(type), combine.startsWith("u"));
  const identities: Partial<Record<string, number | bigint>> = { min: most, max: least, and: -1, mul: 1 };
  return build.like(model, identities[combine.slice(-3)] ?? 0);
}

function combined(build: Builder, combine: CombineOp, x: ValueId, y: ValueId): ValueId {
  return combine === "fmin" || combine === "fmax" ? build.math(combine, x, y) : build.op(combine as IntegerOp, x, y);
}

type Named = Pick<Call, "build" | "memory" | "name">;

function scratch(call: Named, model: ValueId, count: number): Pointer {
  const type = call.build.typeOf(model);
  const region = { space: "local", element: scalarLayout(type), bytes: count * scalarBytes(type) } as const;
  return { address: call.build.addRegion({ name: unusedName(call, call.name), ...region }), space: "local" };
}

/** Enough for 1,024 work-items in warps of 4. */
const mostWarps = 256;

/** Each warp leaves its total in local memory, and each work-item combines those that concern it. */
export function inGroup(call: Named, exchange: WarpOp, combine: CombineOp, value: ValueId): ValueId {
  const { build, memory } = call;
  const type = build.typeOf(value);
  const totals = scratch(call, value, mostWarps);
  const [zero, one, width] = [build.constant("i64", 0), build.constant("i64", 1), build.launch("warpWidth")];
  const warp = build.op("udiv", localLinearId(build), width);
  const total = inWarp(build, "reduce", combine, value);
  const own = exchange === "reduce" ? identity(build, combine, value) : inWarp(build, exchange, combine, value);
  const totalOf = (index: ValueId): Pointer => memory.indexed(totals, index, scalarBytes(type));
  build.when(build.icmp("eq", build.launch("lane"), zero), () => memory.storeScalars(totalOf(warp), [total]));
  build.emit({ op: "barrier" }, "void");

  const lastWarp = build.op("udiv", build.op("sub", groupSize(build), one), width);
  const end = exchange === "reduce" ? build.op("add", lastWarp, one) : warp;
  const before = build.block;
  const results: [number, ValueId][] = [[before, own]];
  build.countedLoop(zero, end, one, (index) => {
    const sum = build.phi(type, [[before, own]]);
    const next = combined(build, combine, sum, memory.loadScalars(totalOf(index), type, 1)[0]!);
    build.incoming.get(sum)!.set(build.block, next);
    results.push([build.block, next]);
  });
  const result = build.phi(type, results);
  build.emit({ op: "barrier" }, "void");
  return result;
}

const groupBroadcast: Builtin = (call) => {
  const { build, memory } = call;
  const value = scalarArgument(call, 0);
  const slot = scratch(call, value, 1);
  const isSource = call.args
    .slice(1)
    .map(([id], dimension) => build.icmp("eq", build.launch("localId", dimension as 0 | 1 | 2), id!))
    .reduce((a, b) => build.op("and", a, b));
  build.when(isSource, () => memory.storeScalars(slot, [value]));
  build.emit({ op: "barrier" }, "void");
  const result = memory.loadScalars(slot, build.typeOf(value), 1);
  build.emit({ op: "barrier" }, "void");
  return result;
};

const vote: Formula = (build, [flag], call) => {
  const combine = call.name.endsWith("all") ? "and" : "or";
  const bit = build.resize(build.isNonZero(flag), "i32");
  return call.name.startsWith("work") ? inGroup(call, "reduce", combine, bit) : inWarp(build, "reduce", combine, bit);
};

/** A logical operation takes any non-zero value as true, and gives 0 or 1. */
function combining(run: (call: Call, exchange: WarpOp, combine: CombineOp, value: ValueId) => ValueId): Formula {
  return (build, [value], call) => {
    const { exchange, combine } = collectiveOf(call);
    if (!call.name.includes("logical")) return run(call, exchange, combine, value);
    return build.opWith("and", run(call, exchange, combine, build.resize(build.isNonZero(value), "i32")), 1);
  };
}

export const collectiveBuiltins: Builtins = [
  ...subGroupBuiltins,
  ...formulas({
    [`(?:${subGroupPrefix}|work_group_)(?:all|any)`]: vote,
    [`${subGroupPrefix}${collective}`]: combining(({ build }, ...how) => inWarp(build, ...how)),
    [`sub_group_clustered_${collective}`]: combining((call, ...how) =>
      inWarp(call.build, ...how, call.build.op("udiv", ownLane(call.build), scalarArgument(call, 1))),
    ),
    // For CUDA, where the lanes that give the same mask go together.
    [`sub_group_partitioned_${collective}`]: combining((call, ...how) =>
      inWarp(call.build, ...how, scalarArgument(call, 1)),
    ),
    [`work_group_${collective}`]: combining(inGroup),
  }),
  ["work_group_broadcast", groupBroadcast],
];
