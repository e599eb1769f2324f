// The library's advice on nested loops, which is loaded on first use.
import type * as advice from "./nested/nested.js";

export type { NestedAdvice, NestedOptions, NestedSpec } from "./nested/nested.js";

export const nested: typeof advice.nested = async (...args) => (await import("./nested/nested.js")).nested(...args);
