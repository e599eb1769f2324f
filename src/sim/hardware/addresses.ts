import type { Kernel } from "../../kernel/program.js";

/** Each buffer has a slot of 2 GiB to itself; a larger one wraps round. So a line's number fits 31 bits. */
export const SLOTS = 32;
export const SLOT_BYTES = 2 ** 31;
/** Allocators align buffers to pages, but no further. */
const STAGGER_BYTES = 37 * 4096;

export function log2(powerOfTwo: number): number {
  return 31 - Math.clz32(powerOfTwo);
}

/** Where buffers lie in physical memory. Buffers of one name are one buffer. */
export class AddressSpace {
  readonly #slots = new Map<string, number>();

  /** Per region of the kernel. `names` renames buffers, for kernels that call a shared one differently. */
  slotsOf({ regions }: Kernel, names: ReadonlyMap<string, string> = new Map()): number[] {
    return regions.map((region) => {
      if (region.space === "local" || region.space === "private") return 0;
      const name = names.get(region.name) ?? region.name;
      if (!this.#slots.has(name)) this.#slots.set(name, this.#slots.size % SLOTS);
      return this.#slots.get(name)!;
    });
  }
}

/** A traced pointer's place in its slot. Regions start at multiples of 2^32, so the low bits are the offset. */
export function placeInSlot(pointer: number, slot: number): number {
  return (pointer + slot * STAGGER_BYTES) & (SLOT_BYTES - 1);
}

/** The line `by` lines further on in the same slot. */
export function movedLine(line: number, by: number, slotMask: number): number {
  return (line & ~slotMask) | ((line + by) & slotMask);
}
