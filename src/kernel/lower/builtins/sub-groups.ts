// The votes, ballots, shuffles and block transfers of cl_khr_subgroups, the cl_khr_subgroup_* extensions and
// cl_intel_subgroups.
import { Unsupported } from "../../ir/syntax.js";
import type { CombineOp, IntegerOp, ScalarType, ValueId, WarpOp } from "../../program.js";
import { isFloat, scalarBytes } from "../../scalars.js";
import type { Builder } from "../builder.js";
import type { Scalars } from "../context.js";
import { pick } from "../instructions.js";
import type { Pointer } from "../memory.js";
import {
  type Builtin,
  type Builtins,
  type Call,
  effect,
  type Formula,
  formulas,
  pointerArgument,
  scalarArgument,
} from "./call.js";
import { warpSize } from "./work-items.js";

export const subGroupPrefix = "(?:intel_)?sub_group_(?:non_uniform_)?";

/** With a `key`, only the lanes whose keys are equal combine. */
export function inWarp(build: Builder, exchange: WarpOp, combine: CombineOp, value: ValueId, key?: ValueId): ValueId {
  return build.emit({ op: "warp", exchange, combine }, build.typeOf(value), key === undefined ? [value] : [value, key]);
}

export function ownLane(build: Builder): ValueId {
  return build.resize(build.launch("lane"), "i32");
}

function mostLanes(build: Builder): ValueId {
  return build.resize(build.launch("warpWidth"), "i32");
}

function firstActiveLane(build: Builder): ValueId {
  return inWarp(build, "reduce", "umin", ownLane(build));
}

/** The lane is counted modulo the sub-group's size. */
function shuffle(build: Builder, value: ValueId, lane: ValueId): ValueId {
  return build.emit({ op: "warp", exchange: "shuffle" }, build.typeOf(value), [value, build.resize(lane, "i32")]);
}

function relativeShuffle(op: IntegerOp): Formula {
  return (build, [value, distance]) => shuffle(build, value, build.op(op, ownLane(build), distance));
}

/** Intel's shuffles go on, past either end of the sub-group, into the lanes of a second value. */
const shuffleOfTwo: Formula = (build, [first, second, distance], { name }) => {
  const isDown = name.endsWith("down");
  const lane = build.op(isDown ? "add" : "sub", ownLane(build), distance);
  const inFirst = build.icmp("slt", lane, isDown ? mostLanes(build) : build.like(lane, 0));
  return build.select(inFirst, shuffle(build, first, lane), shuffle(build, second, lane));
};

const clusteredRotate: Formula = (build, [value, distance, size]) => {
  const [lane, within] = [ownLane(build), build.opWith("sub", size, 1)];
  const first = build.op("sub", lane, build.op("and", lane, within));
  return shuffle(build, value, build.op("add", first, build.op("and", build.op("add", lane, distance), within)));
};

const allEqual: Formula = (build, [value]) => {
  const first = shuffle(build, value, firstActiveLane(build));
  const isSame = isFloat(build.typeOf(value)) ? build.fcmp("oeq", value, first) : build.icmp("eq", value, first);
  return inWarp(build, "reduce", "and", build.resize(isSame, "i32"));
};

const ballot: Builtin = (call) => {
  const { build, result } = call;
  const flag = build.isNonZero(scalarArgument(call, 0));
  const halves = [0, 64].map((first) =>
    build.emit({ op: "warp", exchange: "ballot" }, "i64", [flag, build.constant("i32", first)]),
  );
  return result.map((type, word) => build.resize(build.opWith("lshr", halves[word >> 1]!, 32 * (word & 1)), type));
};

/** The four words of a ballot in which the lanes before `end` are set. */
function lanesBefore(build: Builder, end: ValueId): ValueId[] {
  return build.components(4, (word) => build.math("lowBits", build.opWith("sub", end, 32 * word)));
}

const laneMask: Builtin = ({ build, name }) => {
  const [zero, own, next] = [build.constant("i32", 0), ownLane(build), build.opWith("add", ownLane(build), 1)];
  const spans = {
    eq: [own, next],
    lt: [zero, own],
    le: [zero, next],
    ge: [own, mostLanes(build)],
    gt: [next, mostLanes(build)],
  };
  const [left, taken] = spans[name.split("_")[3] as keyof typeof spans].map((lane) => lanesBefore(build, lane));
  return build.components(4, (word) => build.op("xor", taken![word]!, left![word]!));
};

/** A function of those bits of a ballot that stand for lanes of the sub-group, or in a scan for the earlier ones. */
function ofBallot(measure: (build: Builder, words: Scalars) => ValueId): Builtin {
  return ({ build, name, args }) => {
    const end = name.endsWith("scan")
      ? build.opWith("add", ownLane(build), Number(name.includes("inclusive")))
      : build.resize(warpSize(build), "i32");
    return [
      measure(
        build,
        lanesBefore(build, end).map((mask, word) => build.op("and", args[0]![word]!, mask)),
      ),
    ];
  };
}

function bitCount(build: Builder, words: Scalars): ValueId {
  return words.map((word) => build.math("popcount", word)).reduce((a, b) => build.op("add", a, b));
}

/** The zeros before the first set bit, from the end that `count` starts at. */
function zerosBefore(build: Builder, count: "clz" | "ctz", words: Scalars): ValueId {
  return words.reduceRight(
    (later, word) => build.select(build.isNonZero(word), build.math(count, word), build.opWith("add", later, 32)),
    build.constant("i32", 0),
  );
}

const ballotBit: Builtin = ({ build, args }) => {
  const index = args[1]?.[0] ?? ownLane(build);
  const word = pick(build, args[0]!, build.opWith("lshr", index, 5));
  return [build.opWith("and", build.op("lshr", word, build.opWith("and", index, 31)), 1)];
};

/** In a block transfer the lanes take consecutive elements, and a lane's components lie a sub-group apart. */
function blockElement(call: Call, component: number, type: ScalarType): Pointer {
  const { build, memory, name, signature } = call;
  if (signature.includes("image")) throw new Unsupported(`${name} on an image. Pass the data in a buffer`);
  const index = build.op("add", build.launch("lane"), build.opWith("mul", build.launch("warpWidth"), component));
  return memory.indexed(pointerArgument(call, 0), index, scalarBytes(type));
}

const blockSuffix = "(?:_u[csil])?\\d*";

export const subGroupBuiltins: Builtins = [
  ...formulas({
    [`${subGroupPrefix}(?:shuffle|broadcast)`]: (build, [value, lane]) => shuffle(build, value, lane),
    [`${subGroupPrefix}shuffle_xor`]: relativeShuffle("xor"),
    sub_group_shuffle_up: relativeShuffle("sub"),
    "sub_group_(?:shuffle_down|rotate)": relativeShuffle("add"),
    "intel_sub_group_shuffle_(?:up|down)": shuffleOfTwo,
    sub_group_clustered_rotate: clusteredRotate,
    sub_group_broadcast_first: (build, [value]) => shuffle(build, value, firstActiveLane(build)),
    sub_group_elect: (build) => build.resize(build.icmp("eq", ownLane(build), firstActiveLane(build)), "i32"),
    sub_group_non_uniform_all_equal: allEqual,
  }),
  ["sub_group_ballot", ballot],
  ["get_sub_group_(?:eq|[lg][te])_mask", laneMask],
  ["sub_group_(?:inverse_ballot|ballot_bit_extract)", ballotBit],
  ["sub_group_ballot_(?:bit_count|(?:in|ex)clusive_scan)", ofBallot(bitCount)],
  ["sub_group_ballot_find_lsb", ofBallot((build, words) => zerosBefore(build, "ctz", words))],
  [
    "sub_group_ballot_find_msb",
    ofBallot((build, words) =>
      build.op("sub", build.constant("i32", 127), zerosBefore(build, "clz", words.toReversed())),
    ),
  ],
  [
    `intel_sub_group_block_read${blockSuffix}`,
    (call) => call.result.map((type, at) => call.memory.loadScalars(blockElement(call, at, type), type, 1)[0]!),
  ],
  [
    `intel_sub_group_block_write${blockSuffix}`,
    effect((call) =>
      call.args
        .at(-1)!
        .forEach((value, at) => call.memory.storeScalars(blockElement(call, at, call.build.typeOf(value)), [value])),
    ),
  ],
  [`intel_sub_group_block_prefetch${blockSuffix}`, effect(() => {})],
];
