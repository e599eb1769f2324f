import { Unsupported } from "../ir/syntax.js";
import { type IrType, leafBits, type LeafType, leavesOf } from "../ir/types.js";
import type { IntegerType, ScalarType, ValueId } from "../program.js";
import { integerBits } from "../scalars.js";
import type { Builder } from "./builder.js";

/**
 * Where one scalar lies in a larger value. An integer of an odd width is kept zero-extended in the next wider type,
 * and one wider than 64 bits as several `i64`, least significant first.
 */
export interface Slot {
  readonly firstBit: number;
  readonly bits: number;
  readonly type: ScalarType;
}

export interface Piece extends Slot {
  readonly value: ValueId;
}

export function integerHolding(bits: number): IntegerType {
  return bits === 1 ? "i1" : bits <= 8 ? "i8" : bits <= 16 ? "i16" : bits <= 32 ? "i32" : "i64";
}

export function scalarOf(type: IrType): ScalarType {
  const slots = slotsOf(type);
  if (slots.length !== 1) throw new Unsupported("arithmetic on integers wider than 64 bits");
  return slots[0]!.type;
}

export function slotsOf(type: IrType): Slot[] {
  return leavesOf(type).flatMap((leaf) => leafSlots(leaf.type, leaf.offset * 8));
}

/** As a `bitcast` sees them: without padding, so that eight `i1` make a byte. */
export function denseSlotsOf(type: IrType): Slot[] {
  return leavesOf(type).flatMap((leaf, index) => leafSlots(leaf.type, index * leafBits(leaf.type)));
}

export function piecesOf(slots: readonly Slot[], values: readonly ValueId[], shiftBits = 0): Piece[] {
  return slots.map((slot, index) => ({ ...slot, firstBit: slot.firstBit + shiftBits, value: values[index]! }));
}

/** Reads a slot from the bits that the pieces supply. Bits that none supplies are zero. */
export function extractSlot(build: Builder, pieces: readonly Piece[], slot: Slot): ValueId {
  const word = integerHolding(slot.bits);
  const end = slot.firstBit + slot.bits;
  let result = build.constant(word, 0);
  for (const piece of pieces) {
    if (piece.firstBit >= end || piece.firstBit + piece.bits <= slot.firstBit) continue;
    if (
      piece.firstBit === slot.firstBit &&
      piece.bits === slot.bits &&
      integerBits(piece.type) === integerBits(slot.type)
    ) {
      return build.cast("bitcast", piece.value, slot.type);
    }
    const pattern = build.cast("bitcast", piece.value, integerHolding(integerBits(piece.type)));
    const lowered = build.opWith("lshr", pattern, Math.max(0, slot.firstBit - piece.firstBit));
    const placed = build.opWith("shl", build.resize(lowered, word), Math.max(0, piece.firstBit - slot.firstBit));
    result = build.op("or", result, placed);
  }
  const trimmed = keepLowBits(build, result, slot.bits);
  return integerBits(slot.type) === integerBits(word)
    ? build.cast("bitcast", trimmed, slot.type)
    : build.resize(trimmed, slot.type);
}

export function keepLowBits(build: Builder, value: ValueId, bits: number): ValueId {
  return bits < integerBits(build.typeOf(value)) ? build.opWith("and", value, (1n << BigInt(bits)) - 1n) : value;
}

/** Copies bit `bits - 1` into those above it. */
export function extendSign(build: Builder, value: ValueId, bits: number): ValueId {
  const spare = integerBits(build.typeOf(value)) - bits;
  return spare > 0 ? build.opWith("ashr", build.opWith("shl", value, spare), spare) : value;
}

function leafSlots(type: LeafType, firstBit: number): Slot[] {
  const bits = leafBits(type);
  if (bits <= 64) return [{ firstBit, bits, type: type.kind === "float" ? type.type : integerHolding(bits) }];
  return Array.from({ length: Math.ceil(bits / 64) }, (_, limb) => ({
    firstBit: firstBit + limb * 64,
    bits: Math.min(64, bits - limb * 64),
    type: "i64",
  }));
}
