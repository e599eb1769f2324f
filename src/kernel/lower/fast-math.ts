import { mathFunctions } from "../math-functions.js";
import type { Builder } from "./builder.js";

/** What `--use_fast_math` and `-cl-fast-relaxed-math` do to floats: the hardware's approximations replace routines. */
export function approximateFunctions({ values }: Builder): void {
  values.forEach((value, id) => {
    const name =
      value.op === "fdiv" ? "native_divide" : value.op === "math" ? `native_${value.name.replace("powr", "pow")}` : "";
    if (value.type === "f32" && Object.hasOwn(mathFunctions, name)) values[id] = { ...value, op: "math", name };
  });
}
