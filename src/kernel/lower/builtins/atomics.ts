import type { AtomicOp, ScalarType } from "../../program.js";
import { isFloat } from "../../scalars.js";
import { type Builtin, type Builtins, effect, pointerArgument, scalarArgument } from "./call.js";
import { bitPattern } from "./floats.js";

/** The update that an operation such as `min` stands for on a type. */
export function updateFor(operation: string, type: ScalarType, unsigned: boolean): AtomicOp {
  if (operation === "xchg" || operation === "exchange") return "xchg";
  if (isFloat(type)) return `f${operation}` as AtomicOp;
  return (operation === "min" || operation === "max" ? `${unsigned ? "u" : "s"}${operation}` : operation) as AtomicOp;
}

const update: Builtin = (call) => {
  const { build, memory, name, unsigned } = call;
  const operation = name.replace(/^atom(?:ic)?_(?:fetch_)?|_explicit$/g, "");
  const [pointer, operand] = [pointerArgument(call, 0), scalarArgument(call, 1)];
  const type = build.typeOf(operand);
  if (operation === "sub" && isFloat(type)) return [memory.atomic("fadd", pointer, build.negate(operand))];
  return [memory.atomic(updateFor(operation, type, unsigned), pointer, operand)];
};

/** C11's form, which takes the expected value by pointer and leaves the old one there. */
const compareExchange: Builtin = (call) => {
  const { build, memory } = call;
  const desired = bitPattern(build, scalarArgument(call, 2));
  const [expected] = memory.loadScalars(pointerArgument(call, 1), build.typeOf(desired), 1);
  const old = memory.atomic("cmpxchg", pointerArgument(call, 0), expected!, desired);
  memory.storeScalars(pointerArgument(call, 1), [old]);
  return [build.resize(build.icmp("eq", old, expected!), call.result[0]!)];
};

function withConstant(op: AtomicOp): Builtin {
  return (call) => [call.memory.atomic(op, pointerArgument(call, 0), call.build.constant(call.result[0]!, 1))];
}

export const atomicBuiltins: Builtins = [
  ["atom(?:ic)?_(?:fetch_)?(?:add|sub|and|x?or|min|max|xchg|exchange)(?:_explicit)?", update],
  ["atom(?:ic)?_inc", withConstant("add")],
  ["atom(?:ic)?_dec", withConstant("sub")],
  [
    "atom(?:ic)?_cmpxchg",
    (call) => [
      call.memory.atomic("cmpxchg", pointerArgument(call, 0), scalarArgument(call, 1), scalarArgument(call, 2)),
    ],
  ],
  [
    "atomic_(?:(?:inc|dec)wrap|addhalves|addbfloats)",
    (call) => [
      call.memory.atomic(
        call.name.slice("atomic_".length) as AtomicOp,
        pointerArgument(call, 0),
        scalarArgument(call, 1),
      ),
    ],
  ],
  ["atomic_compare_exchange_(?:strong|weak)(?:_explicit)?", compareExchange],
  ["atomic_load(?:_explicit)?", (call) => call.memory.loadScalars(pointerArgument(call, 0), call.result[0]!, 1)],
  [
    "atomic_(?:init|store)(?:_explicit)?",
    effect((call) => call.memory.storeScalars(pointerArgument(call, 0), call.args[1]!)),
  ],
  [
    "atomic_flag_test_and_set(?:_explicit)?",
    (call) => [call.build.isNonZero(withConstant("xchg")({ ...call, result: ["i32"] })[0]!)],
  ],
  [
    "atomic_flag_clear(?:_explicit)?",
    effect((call) => call.memory.storeScalars(pointerArgument(call, 0), [call.build.constant("i32", 0)])),
  ],
];
