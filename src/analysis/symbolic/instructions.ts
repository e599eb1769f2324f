/** What each instruction computes, as an expression. */
import type { LaunchQuery, ScalarType, Value, ValueId } from "../../kernel/program.js";
import { isFloat } from "../../kernel/scalars.js";
import { groupCounts, volume, type Workload } from "../../workload/workload.js";
import { likelyContents } from "../buffer-contents.js";
import { all, any, CONDITION, integer, minimum, not, remainder, select, unknown } from "./algebra.js";
import { add, Certainty, constant, type Expression, isConstant, ONE, scale, variable } from "./expression.js";
import { compareFloats, floatResult, toInteger } from "./floats.js";
import { Integers, isIntegerOp, type Setting } from "./integers.js";
import { regionStart } from "./pointers.js";
import { groupSlot, localSlot } from "./slots.js";

export interface Context {
  readonly workload: Workload;
  readonly warpWidth: number;
  /** The ids of the work-item and the counters of the loops around the instruction. */
  readonly variables: readonly Expression[];
}

export function instructionExpression(
  id: ValueId,
  operands: readonly Expression[],
  context: Context,
  setting: Setting,
): Expression {
  const { kernel, argumentValues } = context.workload;
  const value = kernel.values[id]!;
  const type = value.type as ScalarType;
  const [a, b, c] = operands as [Expression, Expression, Expression];
  const bits = bitsOf(value);
  const operandBits = value.operands.length > 0 ? bitsOf(kernel.values[value.operands[0]!]!) : bits;
  const [result, source] = [new Integers(bits, setting), new Integers(operandBits, setting)];
  const literal = (number: number | bigint): Expression =>
    isFloat(type)
      ? floatResult("convert", type, [constant(Number(number))])
      : result.truncated(integer(BigInt(number)));
  const signed = (): Expression => (operandBits === 1 ? scale(a, -1) : source.signed(a));
  if (isIntegerOp(value.op)) {
    const hasLiteral = value.operands.some((operand) => kernel.values[operand]!.op === "constant");
    return result.result(value.op, a, b, hasLiteral);
  }
  switch (value.op) {
    case "constant":
      return literal(value.value);
    case "argument":
      return literal(argumentValues[value.argument]!);
    case "region":
      return regionStart(value.region);
    case "launch":
      return launchExpression(value.query, value.dimension, context);
    case "trunc":
      return result.truncated(a);
    case "zext":
      return source.widened(a);
    case "sext":
      return signed();
    case "uitofp":
      return floatResult("convert", type, [source.unsigned(a)]);
    case "sitofp":
      return floatResult("convert", type, [signed()]);
    case "fpcast":
      return bits > operandBits ? a : floatResult("convert", type, [a]);
    case "fptosi":
    case "fptoui": {
      const limit = 2 ** (value.op === "fptosi" ? bits - 1 : bits);
      const size = Math.min(limit, 2 ** 52);
      const reach = Math.max(a.high, -a.low);
      if (a.certainty === Certainty.known && reach >= size && reach < limit) {
        if (isConstant(a)) return literal(Math.trunc(a.constant));
        return unknown(id, [a], { low: Math.floor(a.low), high: Math.ceil(a.high) }, Certainty.scrambled);
      }
      return result.truncated(toInteger(a, { low: value.op === "fptosi" ? -size : 0, high: size - 1 }));
    }
    case "select":
      return bits === 1 ? any([all([a, b]), all([b.id === ONE.id ? ONE : not(a), c])]) : select(a, b, c);
    case "icmp":
      return source.compare(value.predicate, a, b);
    case "fcmp":
      return compareFloats(value.predicate, operands);
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
    case "frem":
      return floatResult(value.op, type, operands);
    case "math":
      return isFloat(type) ? floatResult(value.name, type, operands) : result.function(value.name, operands);
    case "load":
      return unknown(value.site, operands, likelyContents(context.workload, value.site), Certainty.data);
    case "bitcast":
      return type === kernel.values[value.operands[0]!]!.type
        ? a
        : unknown(id, operands, { low: 0, high: 2 ** bits - 1 }, Certainty.data);
    default:
      return unforeseeable(id, context);
  }
}

/** A value that only running the kernel gives. As an index, it is guessed to lie among the work-items. */
export function unforeseeable(id: ValueId, { workload, variables }: Context): Expression {
  const isCondition = workload.kernel.values[id]!.type === "i1";
  const bounds = isCondition ? CONDITION : { low: 0, high: Math.max(0, volume(workload.launch.global) - 1) };
  return unknown(id, variables, bounds, Certainty.data);
}

function bitsOf({ type }: Value): number {
  return Number(type.slice(1));
}

function launchExpression(
  query: LaunchQuery,
  dimension: number,
  { workload: { kernel, launch }, warpWidth: chipWidth }: Context,
): Expression {
  const warpWidth = kernel.subGroupSize ?? chipWidth;
  const [local, global] = [launch.local[dimension]!, launch.global[dimension]!];
  const groups = groupCounts(launch)[dimension]!;
  const localId = (along: number): Expression => variable(localSlot(along), launch.local[along]!);
  switch (query) {
    case "localId":
      return localId(dimension);
    case "groupId":
      return variable(groupSlot(dimension), Math.max(1, groups));
    case "localSize":
      return minimum(
        constant(local),
        add(constant(global), variable(groupSlot(dimension), Math.max(1, groups)), -local),
      );
    case "enqueuedLocalSize":
      return constant(local);
    case "groupCount":
      return constant(groups);
    case "globalSize":
      return constant(global);
    case "offset":
      return constant(launch.offset[dimension]!);
    case "dimensions":
      return constant(launch.dimensions);
    case "warpWidth":
      return constant(warpWidth);
    case "lane": {
      const [width, height] = launch.local;
      return remainder(add(add(localId(0), localId(1), width), localId(2), width * height), constant(warpWidth));
    }
  }
}
