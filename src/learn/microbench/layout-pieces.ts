import { type KernelDraft, type Piece, repeat } from "./kernel-draft.js";

/** Reads a plane at another scale or angle than the one that it writes, or with its axes swapped. */
function resample(draft: KernelDraft): void {
  const { dice } = draft;
  const read = draft.input();
  const channels = dice.pick([1, 1, 1, 3, 4]);
  const scale = dice.pick([2, 2, 3, 4]);
  const slant = dice.pick(["0.1f", "0.4f", "0.7f"]);
  const [column, row, pitch, side] = dice.pick<[string, string, string, number]>([
    [`x * ${scale}`, `y * ${scale}`, `w * ${scale}`, scale],
    [`x / ${scale}`, `y / ${scale}`, `(w / ${scale} + 2)`, dice.integer(1, 2)],
    [`(int)(x * ${dice.pick(["0.6f", "1.5f"])})`, "(int)(y * 0.8f)", "2 * w", 2],
    [`(int)(x * 0.8f + y * ${slant})`, `(int)(y * 0.8f + (w - x) * ${slant})`, "(w + h)", dice.integer(1, 2)],
    ["y", "x", "h", 1],
  ]);
  const terms = repeat(Math.min(side * side, 9) * channels, (term) => {
    const tap = Math.floor(term / channels);
    return read(
      `((${row} + ${Math.floor(tap / side)}) * ${pitch} + ${column} + ${tap % side}) * ${channels} + ${term % channels}`,
    );
  });
  draft.add(`acc += ${draft.combine(terms)};`);
}

/** Many fields that each have a plane of one buffer, read from neighbouring cells and all written back. */
function planes(draft: KernelDraft): void {
  const { dice } = draft;
  const count = Math.min(dice.pick([3, 5, 9, 14, 19, 32]), draft.longestRow(draft.items));
  const [read, output] = [draft.input(), draft.output()];
  const shifts = dice.chance(0.5) ? ["0"] : ["0", "1", "2", ...(draft.frame.dimensions > 1 ? ["w", "2 * w + 1"] : [])];
  const heavy = dice.chance(0.35);
  draft.add(
    ...repeat(count, (at) => `${draft.real} f${at} = ${read(`${at} * w * h * d + i + ${dice.pick(shifts)}`)};`),
    `acc += ${draft.combine(repeat(count, (at) => `f${at}`))};`,
    ...repeat(dice.chance(0.7) ? count : 1, (at) => {
      const value = `f${at} * (acc - f${(at + 1) % count})`;
      return `${output}[${at} * w * h * d + i] = ${heavy ? draft.costly(value) : value};`;
    }),
  );
  draft.hasOutput = true;
}

/** Exchanges elements that are a power of two apart, in place. */
function butterfly(draft: KernelDraft): void {
  const { dice } = draft;
  const ways = dice.pick([2, 2, 4, 8]);
  const gap = draft.argument(2 ** dice.integer(0, Math.floor(Math.log2(draft.items))));
  const data = draft.output();
  const element = (way: number): string => `${data}[first + ${way} * ${gap}]`;
  draft.add(
    `int low = ${dice.chance(0.5) ? `i & (${gap} - 1)` : `i % ${gap}`}, first = (i - low) * ${ways} + low;`,
    ...repeat(ways, (way) => `${draft.real} e${way} = ${element(way)};`),
    ...(dice.chance(0.4) ? [`acc += ${draft.costly("(float)low")};`] : []),
    ...repeat(ways, (way) => `${element(way)} = e${way} * acc - e${way ^ 1};`),
  );
  draft.hasOutput = true;
}

/** A small launch whose work-items each take many elements: in turn, or in chunks of their own. */
function strideOver(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const n = draft.argument(draft.trips(4, Math.min(2048, draft.longestRow(draft.items))));
  const index = dice.pick(["k * w + i", "k * w + i", `(i - l) * ${n} + k * ${groupSize} + l`, `i * ${n} + k`]);
  const value = draft.combine(repeat(dice.integer(1, 3), () => draft.input()(index)));
  draft.hasOutput = dice.chance(0.6);
  const target = draft.hasOutput ? `${draft.output()}[${index}] ${dice.pick(["=", "+="])}` : "acc +=";
  draft.add(`for (int k = 0; k < ${n}; k++) ${target} ${dice.chance(0.3) ? draft.costly(value) : value};`);
}

/** A window over several layers, with weights that depend on the layer being written. */
function layers(draft: KernelDraft): void {
  const { dice } = draft;
  const [image, weights] = [draft.input(), draft.input()];
  const side = dice.pick([1, 3, 3, 5]);
  const [width, height] = draft.frame.extent;
  const n = draft.argument(
    draft.trips(2, Math.min(draft.tripLimit / side ** 2, 128, draft.longestRow(width * height))),
  );
  const taps = dice.chance(0.5) ? draft.argument(side) : side;
  const [layerFirst, layerLast] = ["(k * h + y + v) * w + x + u", `((y + v) * w + x + u) * ${n} + k`];
  const pixel = image(dice.pick([layerFirst, layerFirst, layerLast]));
  const loops = [
    `for (int k = 0; k < ${n}; k++)`,
    `for (int v = 0; v < ${taps}; v++) for (int u = 0; u < ${taps}; u++)`,
  ];
  draft.add(
    (dice.chance(0.7) ? loops : loops.toReversed()).join(" "),
    `  ${dice.chance(0.4) ? "if (x + u < w && y + v < h) " : ""}acc += ${pixel} * ${weights(`((z * ${n} + k) * ${taps} + v) * ${taps} + u`)};`,
  );
}

/** Each work-item keeps several sums, so that a value which it loads serves more than one. */
function blocked(draft: KernelDraft): void {
  const { dice } = draft;
  const [rows, columns] = dice.pick<[number, number]>([
    [1, 4],
    [4, 1],
    [2, 2],
    [4, 4],
  ]);
  const n = draft.argument(draft.trips(16, 2048));
  const [left, right, output] = [draft.input(), draft.input(), draft.output()];
  const adjacent = dice.chance(0.5);
  const cells = repeat(rows * columns, (cell) => ({
    row: `(y * ${rows} + ${Math.floor(cell / columns)})`,
    column: adjacent ? `x * ${columns} + ${cell % columns}` : `x + ${cell % columns} * w`,
    sum: `sum${cell}`,
  }));
  draft.add(
    `${draft.real} ${cells.map(({ sum }) => `${sum} = acc`).join(", ")};`,
    `for (int k = 0; k < ${n}; k++) {`,
    ...cells.map(
      ({ row, column, sum }) =>
        `  ${sum} += ${left(`${row} * ${n} + k`)} * ${right(`k * w * ${columns} + ${column}`)};`,
    ),
    "}",
    ...cells.map(({ row, column, sum }) => `${output}[${row} * w * ${columns} + ${column}] = ${sum};`),
  );
  draft.hasOutput = true;
}

/** Updates part of a matrix in place, from one of its rows and one of its columns or from vectors. */
function update(draft: KernelDraft): void {
  const { dice } = draft;
  const [across, down] = [draft.input(), draft.input()];
  const guard = dice.pick(["1", "1", "x > w / 3 && y > h / 3", "x * h > y * w", "((x + y) & 1) == 0"]);
  const index = dice.chance(0.8) ? "y * w + x" : "x * h + y";
  const value = draft.combine([across("x"), down(dice.pick(["y", "y * w"]))]);
  draft.add(`if (${guard}) ${draft.output()}[${index}] -= acc * ${value};`);
  draft.hasOutput = true;
}

/** Each work-item goes over a row of its own several times. */
function ownPasses(draft: KernelDraft): void {
  const { dice } = draft;
  const n = draft.argument(draft.trips(8, Math.min(2048, draft.longestRow(draft.items))));
  const index = dice.chance(0.7) ? `i * ${n} + k` : "k * w + i";
  const element = draft.input()(index);
  const loop = `for (int k = 0; k < ${n}; k++)`;
  const scaled = dice.chance(0.5) ? draft.costly(`${element} - acc`) : `${element} * acc`;
  draft.add(
    ...repeat(
      dice.integer(1, 2),
      (pass) => `${loop} acc = ${pass === 0 ? `fmax(acc, ${element})` : `acc + ${scaled}`};`,
    ),
    `${loop} ${draft.output()}[${index}] = ${scaled};`,
  );
  draft.hasOutput = true;
}

/** Pieces that lay their data out in other ways than one element for each work-item. */
export const layoutPieces: readonly Piece[] = [
  { family: "resample", weight: 6, dimensions: [2], items: [2 ** 16, 2 ** 23], write: resample },
  { family: "planes", weight: 5, dimensions: [1, 1, 2, 3], items: [2 ** 13, 2 ** 22], write: planes },
  { family: "butterfly", weight: 2, dimensions: [1], items: [2 ** 14, 2 ** 23], write: butterfly },
  { family: "stride-over", weight: 5, dimensions: [1], items: [2048, 2 ** 18], write: strideOver },
  { family: "layers", weight: 5, dimensions: [2, 3], items: [2 ** 14, 2 ** 22], write: layers },
  { family: "blocked", weight: 2, dimensions: [2], items: [2 ** 12, 2 ** 19], write: blocked },
  { family: "update", weight: 3, dimensions: [2], items: [2 ** 16, 2 ** 24], write: update },
  { family: "own-passes", weight: 3, dimensions: [1], items: [1024, 2 ** 18], write: ownPasses },
];
