import { type KernelDraft, type Piece, repeat } from "./kernel-draft.js";

function streams(draft: KernelDraft): void {
  const terms = repeat(draft.dice.pick([1, 1, 2, 2, 3, 4, 6, 9]), () => draft.input()("i"));
  if (draft.frame.dimensions > 1 && draft.dice.chance(0.5)) terms.push(draft.input()("x"), draft.input()("y"));
  const value = draft.combine(terms);
  draft.add(`acc += ${draft.dice.chance(0.25) ? draft.costly(value) : value};`);
}

/** Some or all fields of an array of records, or one column of a wide matrix. */
function records(draft: KernelDraft): void {
  const { dice } = draft;
  const length = Math.min(dice.pick([2, 3, 4, 5, 8, 12, 16, 20, 32, 100, 1024, 2000]), draft.longestRow(draft.items));
  const read = draft.input();
  const fields = dice.chance(0.5) && length <= 20 ? length : dice.integer(1, Math.min(3, length));
  draft.add(`acc += ${draft.combine(repeat(fields, (field) => read(`i * ${length} + ${field}`)))};`);
  if (length > 20 || dice.chance(0.6)) return;
  const output = draft.output();
  draft.add(...repeat(fields, (field) => `${output}[i * ${length} + ${field}] = acc * ${field + 2};`));
  draft.hasOutput = true;
}

function neighbours(draft: KernelDraft, dimensions: number): number[][] {
  const radius = draft.dice.pick(dimensions === 1 ? [1, 2, 4, 8] : [1, 1, 1, 2, 3]);
  const steps = repeat(2 * radius + 1, (index) => index - radius);
  const box = repeat(dimensions, () => steps).reduce<number[][]>(
    (points, along) => points.flatMap((point) => along.map((step) => [...point, step])),
    [[]],
  );
  const shape = box.length <= 27 && draft.dice.chance(0.4) ? box : box.filter((p) => p.filter(Boolean).length <= 1);
  return shape.filter((point) => !point.some(Boolean) || draft.dice.chance(0.85));
}

function stencil(draft: KernelDraft): void {
  const { dimensions } = draft.frame;
  const clamped = draft.dice.chance(0.4);
  const along = (axis: string, extent: string, step = 0): string => {
    if (step === 0) return axis;
    return clamped ? `clamp(${axis} + ${step}, 0, ${extent} - 1)` : `(${axis} + ${step})`;
  };
  const terms = repeat(draft.dice.pick([1, 1, 2, 3]), () => draft.input()).flatMap((read) =>
    neighbours(draft, dimensions).map(([dx, dy, dz]) => {
      const index = `(${along("z", "d", dz)} * h + ${along("y", "h", dy)}) * w + ${along("x", "w", dx)}`;
      return `${draft.coefficient()} * ${read(index)}`;
    }),
  );
  const margin = dimensions === 1 ? 8 : 3;
  const inside = ["x >= # && x < w - #", "y >= # && y < h - #", "z >= # && z < d - #"].slice(0, dimensions);
  const guard = clamped ? "" : `if (${inside.join(" && ").replaceAll("#", String(margin))}) `;
  draft.add(`${guard}acc += ${terms.join(" + ")};`);
  if (draft.dice.chance(0.3)) draft.add(`acc = ${draft.costly(draft.costly("acc"))};`);
}

/** A filter whose taps are a loop, over a line or a plane. */
function window(draft: KernelDraft): void {
  const [image, taps] = [draft.input(), draft.input()];
  const flat = draft.frame.dimensions === 1;
  const length = draft.trips(6, flat ? 512 : 256);
  const side = draft.argument(flat ? length : Math.ceil(Math.sqrt(length)));
  const difference = `${image("(y + v) * w + x + u")} - ${taps(`v * ${side} + u`)}`;
  draft.add(
    `for (int v = 0; v < ${flat ? 1 : side}; v++)`,
    `  for (int u = 0; u < ${side}; u++) acc += ${draft.coefficient()} * fabs(${difference});`,
  );
}

/** The ways in which a loop over `k` below `n` can move through a matrix, with the rows that each needs. */
function walks(draft: KernelDraft, n: string): { index: string; rows: number }[] {
  const [w, h] = draft.frame.extent;
  const own = [
    { index: `i * ${n} + k`, rows: draft.items },
    { index: "k * w * h * d + i", rows: draft.items },
  ];
  const shared = { index: "k", rows: 1 };
  if (draft.frame.dimensions === 1) return [...own, ...own, shared];
  const [rowOfY, columnOfX] = [
    { index: `y * ${n} + k`, rows: h },
    { index: "k * w + x", rows: w },
  ];
  const crossed = [
    { index: `x * ${n} + k`, rows: w },
    { index: "k * h + y", rows: h },
  ];
  return [
    rowOfY,
    rowOfY,
    rowOfY,
    columnOfX,
    columnOfX,
    columnOfX,
    ...crossed,
    ...crossed,
    shared,
    draft.dice.pick(own),
  ];
}

/** A sum over a loop. Without `restrict`, one kept in memory is stored at every step, as in much real code. */
function reduction(draft: KernelDraft, range: (n: string) => string = (n) => `int k = 0; k < ${n}`): void {
  const { dice } = draft;
  const n = draft.argument(0);
  const chosen = repeat(dice.pick([1, 2, 2, 2, 3, 4]), () => dice.pick(walks(draft, n)));
  if (draft.frame.dimensions === 1 && dice.chance(0.5)) chosen.push({ index: "k", rows: 1 });
  const longest = Math.min(8192, draft.longestRow(Math.max(...chosen.map(({ rows }) => rows))));
  draft.args[n] = draft.trips(dice.chance(0.6) ? longest / 16 + 2 : 4, longest);
  const value = draft.combine(chosen.map(({ index }) => draft.input()(index)));
  const term = dice.chance(0.1) ? draft.costly(value) : `${draft.coefficient()} * ${value}`;
  const inMemory = dice.chance(0.4);
  draft.add(`for (${range(n)}; k++) ${inMemory ? `${draft.output()}[i]` : "acc"} += ${term};`);
}

function triangle(draft: KernelDraft): void {
  const [axis, extent] = draft.frame.dimensions === 1 || draft.dice.chance(0.3) ? ["x", "w"] : ["y", "h"];
  const edge = (n: string): string => `(int)((long)${axis} * ${n} / ${extent})`;
  const rising = draft.dice.chance(0.5);
  reduction(draft, (n) => (rising ? `int k = 0; k <= ${edge(n)}` : `int k = ${edge(n)}; k < ${n}`));
}

/** A recurrence that writes a row or a column as it goes. */
function march(draft: KernelDraft): void {
  const { dice } = draft;
  const n = draft.argument(draft.trips(8, Math.min(4096, draft.longestRow(draft.items))));
  const index = dice.chance(0.6) ? "k * w * h * d + i" : `i * ${n} + k`;
  const offsets = draft.frame.dimensions > 1 && dice.chance(0.6) ? ["", " + 1", " + w", " + 2 * w"] : [""];
  const terms = repeat(dice.integer(1, 3), () => draft.input()).flatMap((read) =>
    offsets.map((by) => read(index + by)),
  );
  const value = draft.combine([...terms, "acc"]);
  draft.add(
    `for (int k = 0; k < ${n}; k++) {`,
    `  acc = ${dice.chance(0.25) ? draft.costly(value) : value};`,
    `  ${draft.output()}[${index}] ${dice.pick(["=", "=", "+="])} acc;`,
    "}",
  );
  draft.hasOutput = true;
}

/** Each work-item compares its own vector with many that all share. */
function nest(draft: KernelDraft): void {
  const { dice } = draft;
  const length = draft.trips(4, Math.min(2048, draft.longestRow(draft.items)));
  const others = dice.size(3, Math.max(3, Math.min(2048, (4 * draft.tripLimit) / length)));
  const [n, m] = [draft.argument(length), draft.argument(others)];
  const own = draft.input()(dice.pick([`i * ${n} + k`, "k * w * h * d + i"]));
  const other = draft.input()(dice.pick([`j * ${n} + k`, `k * ${m} + j`]));
  const keepsAll = others <= draft.longestRow(draft.items) && dice.chance(0.4);
  const sum = keepsAll && dice.chance(0.6) ? `${draft.output()}[i * ${m} + j]` : "sum";
  draft.add(
    `for (int j = ${dice.chance(0.25) ? `(int)((long)x * ${m} / w)` : 0}; j < ${m}; j++) {`,
    `  ${draft.real} sum = 0;`,
    `  for (int k = 0; k < ${n}; k++) ${sum} += ${dice.pick([`${own} * ${other}`, `fabs(${own} - ${other})`])};`,
    keepsAll ? `  ${draft.output()}[j * w * h * d + i] = ${sum};` : "  acc = fmax(acc, sum);",
    "}",
  );
}

/** Every work-item against every entry of a shared table, with real arithmetic for each. */
function allPairs(draft: KernelDraft): void {
  const fields = draft.dice.integer(1, 4);
  const [own, table] = [draft.input(), draft.input()];
  const distance = repeat(fields, (field) => `(own${field} - ${table(`k * ${fields} + ${field}`)}) * own${field}`);
  const forces = repeat(draft.dice.integer(1, 3), () => draft.costly("distance"));
  draft.add(
    ...repeat(fields, (field) => `${draft.real} own${field} = ${own(`${field} * w * h * d + i`)};`),
    `for (int k = 0; k < ${draft.argument(draft.trips(16, 8192))}; k++) {`,
    `  ${draft.real} distance = ${distance.join(" + ")};`,
    `  acc += ${draft.combine(forces)};`,
    "}",
  );
}

function arithmetic(draft: KernelDraft): void {
  const { dice } = draft;
  const chains = repeat(dice.pick([1, 1, 2, 4, 8]), (chain) => `v${chain}`);
  const kind = dice.pick(["multiply", "multiply", "costly", "integer"]);
  const step = (v: string): string => {
    if (kind === "integer") return `(${v} ^ (${v} >> ${dice.integer(3, 17)})) * ${dice.integer(3, 9999) | 1}u`;
    return kind === "costly" ? draft.costly(v) : `${v} * (${v} - ${draft.coefficient()}) + ${draft.coefficient()}`;
  };
  const round = (): string => chains.map((v) => `${v} = ${step(v)};`).join(" ");
  const start = draft.input()("i");
  draft.add(...chains.map((v, chain) => `${kind === "integer" ? "uint" : draft.real} ${v} = ${start} + ${chain};`));
  if (dice.chance(0.35)) draft.add(...repeat(dice.integer(2, 10), round));
  else draft.add(`for (int k = 0; k < ${draft.argument(draft.trips(4, 2048))}; k++) { ${round()} }`);
  draft.add(`acc += ${chains.join(" + ")};`);
}

/** Pieces whose addresses and branches follow from the launch alone. */
export const regularPieces: readonly Piece[] = [
  { family: "stream", weight: 11, dimensions: [1, 1, 2, 2, 3], items: [512, 2 ** 25], write: streams },
  { family: "records", weight: 6, dimensions: [1], items: [512, 2 ** 23], write: records },
  { family: "stencil-line", weight: 2, dimensions: [1], items: [2048, 2 ** 24], write: stencil },
  { family: "stencil-plane", weight: 7, dimensions: [2], items: [2 ** 14, 2 ** 25], write: stencil },
  { family: "stencil-volume", weight: 3, dimensions: [3], items: [2 ** 15, 2 ** 24], write: stencil },
  { family: "window", weight: 3, dimensions: [1, 2], items: [2 ** 13, 2 ** 23], write: window },
  { family: "long-sums", weight: 10, dimensions: [1], items: [512, 2 ** 14], write: reduction },
  { family: "many-sums", weight: 5, dimensions: [1], items: [2 ** 14, 2 ** 22], write: reduction },
  { family: "plane-sums", weight: 12, dimensions: [2, 2, 2, 2, 3], items: [2 ** 14, 2 ** 23], write: reduction },
  { family: "triangle", weight: 3, dimensions: [1, 1, 2], items: [1024, 2 ** 20], write: triangle },
  { family: "march", weight: 6, dimensions: [1, 1, 2], items: [512, 2 ** 19], write: march },
  { family: "nest", weight: 6, dimensions: [1], items: [512, 2 ** 19], write: nest },
  { family: "all-pairs", weight: 3, dimensions: [1, 1, 2], items: [1024, 2 ** 20], write: allPairs },
  { family: "arithmetic", weight: 6, dimensions: [1, 1, 2], items: [512, 2 ** 24], write: arithmetic },
];
