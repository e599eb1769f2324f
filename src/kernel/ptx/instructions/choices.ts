import { extractSlot, integerHolding } from "../../lower/bits.js";
import { wordOf } from "../../lower/builtins/bit-fields.js";
import type { FloatPredicate, IntegerOp, IntegerPredicate, ValueId } from "../../program.js";
import { listOf } from "../statements.js";
import type { Instructions, Step } from "../step.js";
import { convert, floatsOf, isFloatType } from "./floats.js";

const unsignedNames: Readonly<Record<string, string>> = { lo: "lt", ls: "le", hi: "gt", hs: "ge" };

/** One flag for each component of the sources, combined with the last operand where the instruction says so. */
function comparisons(step: Step, negated = false): ValueId[] {
  const { build, type } = step;
  const name = step.find(/^(?:eq|ne|[lg][te])u?$|^(?:l[os]|h[is]|num|nan)$/) ?? step.refuse();
  let flags: ValueId[];
  if (isFloatType(type)) {
    const predicate =
      name === "num" ? "ord" : name === "nan" ? "uno" : (name.length === 3 ? "u" : "o") + name.slice(0, 2);
    const [x, y] = [floatsOf(step, 1), floatsOf(step, 2)];
    flags = x.map((each, at) => build.fcmp(predicate as FloatPredicate, each, y[at]!));
  } else {
    const sign = name === "eq" || name === "ne" ? "" : type.kind === "s" ? "s" : "u";
    flags = [build.icmp((sign + (unsignedNames[name] ?? name)) as IntegerPredicate, step.read(1), step.read(2))];
  }
  const op = step.find(/^(?:and|x?or)$/) as IntegerOp | undefined;
  return step.implied(() =>
    flags
      .map((flag) => (negated ? step.not(flag) : flag))
      .map((flag) => (op ? build.compute({ op }, "i1", [flag, step.read(3, "i1")]) : flag)),
  );
}

function setPredicate(step: Step): void {
  const [first, second] = step.operands[0]!.split("|");
  const flags = comparisons(step);
  const other = second === undefined ? undefined : (flags[1] ?? comparisons(step, true)[0]!);
  step.write(first!, flags[0]!);
  if (second !== undefined) step.write(second, other!);
}

/** True is all ones, or 1.0 in a float. */
function setValue(step: Step): ValueId {
  const { build } = step;
  const [to = step.type] = step.types;
  const flags = comparisons(step);
  const one = to.kind === "bf" ? 0x3f80 : to.kind !== "f" ? -1 : to.bits === 16 ? 0x3c00 : 0x3f800000;
  const words = flags.map((flag) => build.select(flag, build.constant("i32", one), build.constant("i32", 0)));
  return step.as(words.length > 1 ? wordOf(build, words, 16) : words[0]!, to.whole);
}

/** Keeps floats as floats, though the instruction may call them bits. */
function choose(step: Step, condition: ValueId, fallback = step.type.whole): void {
  const { build } = step;
  const type = step.registers.typeOf(step.operands[0]!) ?? fallback;
  step.write(0, build.select(condition, step.read(1, type), step.read(2, type)));
}

function testFloat(step: Step): ValueId {
  const { build, type } = step;
  const size = build.math("fabs", step.read(1));
  const [infinity, leastNormal] = [
    build.like(size, Infinity),
    build.like(size, 2 ** (type.bits === 64 ? -1022 : -126)),
  ];
  if (step.has("number") || step.has("notanumber")) return build.fcmp(step.has("number") ? "ord" : "uno", size, size);
  if (step.has("finite") || step.has("infinite")) return build.fcmp(step.has("finite") ? "olt" : "oeq", size, infinity);
  const [least, most] = step.has("normal")
    ? [leastNormal, infinity]
    : [build.like(size, 2 ** (type.bits === 64 ? -1074 : -149)), leastNormal];
  return build.op("and", build.fcmp("oge", size, least), build.fcmp("olt", size, most));
}

function move(step: Step): void {
  const { build, type } = step;
  const [target = step.refuse(), source = step.refuse()] = step.operands;
  if (type.bits > 64) step.refuse();
  const targets = listOf(target);
  if (targets.length === 1) {
    const value = source.startsWith("{") ? step.read(1) : step.raw(source, type.whole);
    return step.write(targets[0]!, type.kind === "pred" ? step.as(value, "i1") : value, false);
  }
  const whole = { firstBit: 0, bits: type.bits, type: type.whole, value: step.read(1) };
  const bits = type.bits / targets.length;
  targets.forEach((name, at) =>
    step.write(
      name,
      step.implied(() => extractSlot(build, [whole], { firstBit: at * bits, bits, type: integerHolding(bits) })),
    ),
  );
}

/** Moves, conversions, comparisons and selections, which take any type. */
export const choiceInstructions: Instructions = {
  mov: move,
  cvt: convert,
  setp: setPredicate,
  set: (step) =>
    step.write(
      0,
      step.single(() => setValue(step)),
    ),
  selp: (step) => choose(step, step.read(3, "i1")),
  slct: (step) => {
    const { build } = step;
    const sign = step.read(3);
    const zero = build.like(sign, 0);
    choose(
      step,
      isFloatType(step.type) ? build.fcmp("oge", sign, zero) : build.icmp("sge", sign, zero),
      step.types[0]!.whole,
    );
  },
  testp: (step) =>
    step.write(
      0,
      step.single(() => testFloat(step)),
    ),
};
