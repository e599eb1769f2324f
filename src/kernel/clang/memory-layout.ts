// The memory of the pinned build of @yowasp/clang: a stack, static data, and then a heap that starts almost empty.

const pageBytes = 2 ** 16;
const [builtPages, wantedPages] = [278, 2048];

/** All that a run changes and that the next one would notice. */
export const staticData = { start: 8 * 2 ** 20, end: builtPages * pageBytes };

/** LEB128, padded to a length. */
function leb(value: number, length: number): number[] {
  return Array.from({ length }, (_, at) => (Math.floor(value / 128 ** at) % 128) + (at < length - 1 ? 128 : 0));
}

/** The memory section, and the `i32.const` by which malloc knows the end of the heap, with how often each occurs. */
const places: readonly { bytes(pages: number): number[]; count: number }[] = [
  { bytes: (pages) => [0x05, 0x07, 0x01, 0x01, ...leb(pages, 2)], count: 1 },
  { bytes: (pages) => [0x41, ...leb(pages * pageBytes, 5)], count: 4 },
];

/**
 * Edits the module so that it starts with a large heap, of which only the pages in use cost anything. Otherwise malloc
 * grows the memory a page at a time, and V8's collections of garbage after that take longer than the compile.
 */
export function withLargeHeap(module: Buffer<ArrayBuffer>): Buffer<ArrayBuffer> {
  const head = module.subarray(0, 2 ** 19);
  for (const place of places) {
    const built = Buffer.from(place.bytes(builtPages));
    let found = 0;
    for (let at = head.indexOf(built); at >= 0; at = head.indexOf(built, at + 1), found++) {
      head.set(place.bytes(wantedPages), at);
    }
    if (found !== place.count) throw new Error("@yowasp/clang is not the version that cotune's package.json names.");
  }
  return module;
}
