import type { ValueId } from "../../program.js";
import type { Context } from "../context.js";
import type { Pointer } from "../memory.js";

/** `cp.async`: from global to shared memory, past the registers. Where `reads` is false it writes zeros. */
export function asynchronousCopy(
  { build, memory }: Pick<Context, "build" | "memory">,
  to: Pointer,
  from: Pointer,
  bytes: number,
  reads?: ValueId,
): void {
  const first = build.sites.length;
  const load = (): ValueId[] => memory.loadScalars(from, "i32", bytes / 4);
  let words: ValueId[] = [];
  if (reads === undefined || build.integerValue(reads) === 1n) words = load();
  else {
    const before = build.block;
    let inside = before;
    build.when(reads, () => ([words, inside] = [load(), build.block]), true);
    words = words.map((word) =>
      build.phi("i32", [
        [before, build.constant("i32", 0)],
        [inside, word],
      ]),
    );
  }
  memory.storeScalars(to, words);
  for (let site = first; site < build.sites.length; site++)
    build.sites[site] = { ...build.sites[site]!, asynchronous: true };
}
