import { updateFor } from "../../lower/builtins/atomics.js";
import { inGroup } from "../../lower/builtins/collectives.js";
import { inWarp, ownLane } from "../../lower/builtins/sub-groups.js";
import type { ValueId } from "../../program.js";
import type { Instructions, Step } from "../step.js";

/** The last operand but the mask holds the bound on the lane and, above it, the bits that mark a segment. */
function shuffle(step: Step): void {
  const { build } = step;
  const [target, inRange] = step.operands[0]!.split("|");
  const value = step.raw(step.operands[1]!, "i32");
  const [source, isValid] = step.implied(() => {
    const [lane, distance, limits] = [ownLane(build), build.opWith("and", step.read(2), 31), step.read(3)];
    const segment = build.opWith("and", build.opWith("lshr", limits, 8), 31);
    const within = (x: ValueId): ValueId => build.op("and", x, build.opWith("xor", segment, 31));
    const first = build.op("and", lane, segment);
    const bound = build.op("add", first, within(limits));
    if (step.has("idx") && build.integerValue(within(limits)) === build.integerValue(within(build.constant("i32", 31))))
      return [build.op("add", first, within(distance)), build.constant("i1", 1)];
    const op = step.has("up") ? "sub" : step.has("down") ? "add" : "xor";
    const wanted = step.has("idx") ? build.op("add", first, within(distance)) : build.op(op, lane, distance);
    const fits = build.icmp(step.has("up") ? "sge" : "sle", wanted, bound);
    return [build.select(fits, wanted, lane), fits];
  });
  step.write(target!, build.emit({ op: "warp", exchange: "shuffle" }, build.typeOf(value), [value, source]));
  if (inRange !== undefined) step.write(inRange, isValid);
}

function ballot({ build }: Step, flag: ValueId): ValueId {
  return build.resize(build.emit({ op: "warp", exchange: "ballot" }, "i64", [flag, build.constant("i32", 0)]), "i32");
}

/** The lanes that give the same mask go together. Nothing for the whole warp. */
function members(step: Step): ValueId | undefined {
  const mask = step.has("sync") ? step.read(step.operands.length - 1, "i32") : undefined;
  return mask === undefined || step.build.integerValue(mask) === -1n ? undefined : mask;
}

function vote(step: Step): ValueId {
  const { build } = step;
  const [flag, mask] = [step.read(1, "i1"), members(step)];
  const lanes = (which: ValueId): ValueId =>
    mask === undefined ? ballot(step, which) : build.op("and", ballot(step, which), mask);
  if (step.has("ballot")) return lanes(flag);
  if (step.has("any")) return build.isNonZero(lanes(flag));
  const all = step.not(build.isNonZero(lanes(step.not(flag))));
  return step.has("all") ? all : build.op("or", all, step.not(build.isNonZero(lanes(flag))));
}

function match(step: Step): void {
  const { build } = step;
  const [target, allSame] = step.operands[0]!.split("|");
  const [value, mask] = [step.read(1), step.read(2, "i32")];
  const own = build.op("shl", build.constant("i32", 1), ownLane(build));
  const words = step.type.bits === 64 ? [value, build.opWith("lshr", value, 32)] : [value];
  const peers = words.reduce(
    (same, word) => build.op("and", same, inWarp(build, "reduce", "or", own, build.resize(word, "i32"))),
    mask,
  );
  if (step.has("any")) return step.write(target!, peers);
  const isAll = build.icmp("eq", peers, build.op("and", mask, ballot(step, build.constant("i1", 1))));
  step.write(target!, build.select(isAll, mask, build.like(mask, 0)));
  if (allSame !== undefined) step.write(allSame, isAll);
}

/** A barrier for some of a block's warps is taken as one for all. */
function barrier(step: Step): void {
  const { build } = step;
  if (step.has("cluster")) step.refuse();
  if (step.has("warp") || step.has("arrive")) return;
  if (!step.has("red")) return void build.emit({ op: "barrier" }, "void");
  const flag = build.resize(step.read(step.operands.length - 1, "i1"), "i32");
  const combine = step.has("popc") ? "add" : step.has("and") ? "and" : "or";
  const total = inGroup({ ...step.surroundings, name: "barrier" }, "reduce", combine, flag);
  step.write(0, step.as(total, step.type.whole));
}

export const warpInstructions: Instructions = {
  shfl: shuffle,
  vote: (step) =>
    step.write(
      0,
      step.single(() => vote(step)),
    ),
  match,
  activemask: (step) => step.write(0, ballot(step, step.build.constant("i1", 1))),
  redux: (step) => {
    const { build, type } = step;
    const combine = updateFor(step.find(/^(?:add|min|max|and|x?or)$/) ?? step.refuse(), type.scalar, type.kind !== "s");
    step.write(0, inWarp(build, "reduce", combine, step.read(1), members(step)));
  },
  elect: (step) => {
    const { build } = step;
    const [lane, isElected] = step.operands[0]!.split("|");
    const first = inWarp(build, "reduce", "umin", ownLane(build));
    step.write(lane!, first);
    step.write(isElected ?? step.refuse(), build.icmp("eq", first, ownLane(build)));
  },
  "bar(?:rier)?": barrier,
};
