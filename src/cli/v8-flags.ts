import { setFlagsFromString } from "node:v8";

/**
 * A compile calls few of clang's functions, so V8 need not validate them all. And at the usual budget, which is how long
 * a function runs before V8 optimises it, optimising clang takes twice the processor time of a whole compile.
 */
export function tuneV8ForClang(): void {
  setFlagsFromString("--wasm-lazy-validation --wasm-tiering-budget=500000000");
}
