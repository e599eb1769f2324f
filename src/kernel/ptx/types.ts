import type { ScalarType } from "../program.js";

/** A type qualifier of PTX. */
export interface PtxType {
  readonly kind: "b" | "u" | "s" | "f" | "bf" | "pred" | "other";
  /** Of one component, and the number of components: 2 for `f16x2`. */
  readonly bits: number;
  readonly count: number;
  /** What holds one component. A bfloat16 is kept as its bit pattern. */
  readonly scalar: ScalarType;
  /** What holds them all. */
  readonly whole: ScalarType;
}

const known = new Map<string, PtxType | undefined>();

export function ptxType(word: string): PtxType | undefined {
  if (!known.has(word)) known.set(word, parsedType(word));
  return known.get(word);
}

function parsedType(word: string): PtxType | undefined {
  if (word === "pred") return { kind: "pred", bits: 1, count: 1, scalar: "i1", whole: "i1" };
  if (word === "tf32") return { kind: "other", bits: 32, count: 1, scalar: "f32", whole: "f32" };
  const [, kind, width, repeat] = /^(bf|[busf]|u?e\dm)(\d+)(?:x([24]))?$/.exec(word) ?? [];
  if (kind === undefined) return undefined;
  const isSmallFloat = kind.endsWith("m");
  const [bits, count] = [isSmallFloat ? 8 : Number(width), Number(repeat ?? 1)];
  const integer = (size: number): ScalarType => `i${Math.min(64, Math.max(8, size))}` as ScalarType;
  const scalar = kind === "f" ? (`f${bits}` as ScalarType) : integer(bits);
  const whole = count > 1 ? integer(bits * count) : scalar;
  return { kind: isSmallFloat ? "other" : (kind as PtxType["kind"]), bits, count, scalar, whole };
}
