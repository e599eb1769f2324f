import { type KernelDraft, type Piece, repeat } from "./kernel-draft.js";

/** Index buffers are generated whole when a kernel is traced, so they stay small. */
const MOST_INDICES = 2 ** 22;

/** An index that is random over a whole table, or near the work-item's own. */
function scattered(draft: KernelDraft, at: string): string {
  const { dice } = draft;
  if (dice.chance(0.3)) return `i + ${draft.indices(dice.size(16, 4096))}[${at}]`;
  return `${draft.indices(dice.size(256, Math.min(2 ** 24, 16 * draft.items)))}[${at}]`;
}

function gather(draft: KernelDraft): void {
  const { dice } = draft;
  const count = Math.max(1, Math.min(dice.pick([1, 1, 2, 4, 8, 24]), Math.floor(MOST_INDICES / draft.items)));
  const index = scattered(draft, dice.pick(["k * w * h * d + i", `i * ${count} + k`]));
  const terms = repeat(dice.integer(1, 4), () => draft.input()("at"));
  if (dice.chance(0.5)) terms.push(draft.input()("k * w * h * d + i"));
  const value = draft.combine(terms);
  draft.add(
    `for (int k = 0; k < ${count}; k++) {`,
    `  int at = ${index};`,
    `  acc += ${dice.chance(0.3) ? draft.costly(value) : value};`,
    "}",
  );
}

/** Look-ups at computed places, each of which may depend on the one before. */
function probe(draft: KernelDraft): void {
  const { dice } = draft;
  const chases = dice.chance(0.4);
  const entries = 2 ** dice.integer(10, chases ? 21 : 25);
  const next = chases ? `${draft.indices(entries)}[at]` : `((at + k) * 747796405u + 12345u) >> 5 & ${entries - 1}`;
  draft.add(
    `uint at = i * 40503u & ${entries - 1};`,
    `for (int k = 0; k < ${draft.argument(draft.trips(2, 32))}; k++) {`,
    `  at = ${next};`,
    `  acc += ${draft.input()("at")};`,
    "}",
  );
}

/** Rows of uneven length. */
function ragged(draft: KernelDraft): void {
  const longest = draft.trips(4, Math.min(256, MOST_INDICES / draft.items));
  const at = draft.dice.pick([`i * ${longest} + k`, "k * w * h * d + i"]);
  const terms = [draft.input()(at), draft.input()(draft.dice.chance(0.7) ? scattered(draft, at) : "k")];
  draft.add(
    `int length = ${draft.indices(longest + 1)}[i];`,
    `for (int k = 0; k < length; k++) acc += ${draft.combine(terms)};`,
  );
}

/** Rows of uneven length that lie end to end, as in a compressed sparse matrix or a graph. */
function segments(draft: KernelDraft): void {
  const { dice } = draft;
  const mean = draft.trips(3, Math.min(256, (2 * MOST_INDICES) / draft.items));
  const lanes = dice.pick([1, 1, 1, 1, 8, 32]);
  const offsets = draft.indices(dice.pick([mean, mean, Math.ceil(mean / 4)]) * lanes);
  const start = (row: string): string => `(${row}) * ${mean * lanes} + ${offsets}[${row}]`;
  const terms = repeat(dice.integer(0, 1), () => draft.input()("k"));
  if (terms.length === 0 || dice.chance(0.7)) terms.push(draft.input()(scattered(draft, "k")));
  const guard = dice.chance(0.2) ? `if (${draft.indices(dice.pick([2, 5]))}[i] == 0) ` : "";
  draft.add(
    `int row = i / ${lanes}, end = ${start("row + 1")};`,
    `${guard}for (int k = ${start("row")} + i % ${lanes}; k < end; k += ${lanes}) acc += ${draft.combine(terms)};`,
  );
}

/** Neighbouring work-items read neighbouring elements of rows that are chosen by data. */
function rowGather(draft: KernelDraft): void {
  const { dice } = draft;
  const length = dice.size(4, 512);
  const n = draft.argument(draft.trips(1, 48));
  const rows = draft.indices(dice.size(256, draft.longestRow(length)));
  const element = draft.input()(`${rows}[i / ${length} * ${n} + k] * ${length} + i % ${length}`);
  draft.add(`for (int k = 0; k < ${n}; k++) acc += ${draft.coefficient()} * ${element};`);
}

/** Walks down a tree, whose upper levels every work-item visits. */
function descend(draft: KernelDraft): void {
  const depth = Math.min(draft.dice.integer(6, 22), draft.tripLimit);
  draft.add(
    `int key = ${draft.indices(2 ** 30)}[i], node = 1;`,
    `for (int k = 0; k < ${draft.argument(depth)}; k++) node = 2 * node + ((key >> k ^ ${draft.indices(2)}[node]) & 1);`,
    "acc += node;",
  );
}

/** Iterates until a value grows too large, which takes longer in some parts of the launch than in others. */
function converge(draft: KernelDraft): void {
  const { dice } = draft;
  const rate = dice.pick(["(float)y / h + (float)x / w", "(float)x / w", `${draft.indices(100)}[i] * 0.01f`]);
  const work = dice.chance(0.4) ? draft.costly("acc") : `acc * acc * ${draft.coefficient()} + grown`;
  draft.add(
    `float grown = 1, rate = 1.002f + ${dice.pick(["0.02f", "0.2f"])} * (${rate});`,
    `for (int k = 0; k < ${draft.argument(draft.trips(16, 1024))} && grown < 16; k++) { grown *= rate; acc = ${work}; }`,
  );
}

function divergence(draft: KernelDraft): void {
  const { dice } = draft;
  const ways = dice.pick([2, 2, 3, 4, 10]);
  const selector = dice.chance(0.5) ? `${draft.indices(ways)}[i]` : `i / ${dice.pick([1, 1, 4, 64])} % ${ways}`;
  const branch = (): string => {
    const loop = `for (int k = 0; k < ${draft.argument(draft.trips(2, 128))}; k++)`;
    const work = dice.chance(0.5) ? draft.costly("acc") : `acc * acc + ${draft.coefficient()}`;
    return `{ acc += ${draft.input()("i")}; ${loop} acc = ${work}; }`;
  };
  const branches = repeat(dice.integer(1, Math.min(3, ways)), (way) => `if (way == ${way}) ${branch()}`);
  draft.add(`int way = ${selector};`, branches.join(" else "));
}

function scatter(draft: KernelDraft): void {
  const index = scattered(draft, "i");
  draft.add(`acc += ${draft.input()("i")};`);
  if (draft.dice.chance(0.5)) draft.add(`atomic_add(&${draft.output("int")}[${index}], (int)acc);`);
  else draft.add(`${draft.output()}[${index}] = acc;`);
  draft.hasOutput = true;
}

/** Pieces whose addresses or branches depend on data, or look as if they did. */
export const irregularPieces: readonly Piece[] = [
  { family: "gather", weight: 5, dimensions: [1], items: [2048, 2 ** 21], write: gather },
  { family: "probe", weight: 3, dimensions: [1], items: [2048, 2 ** 21], write: probe },
  { family: "ragged", weight: 2, dimensions: [1], items: [2048, 2 ** 19], write: ragged },
  { family: "segments", weight: 6, dimensions: [1], items: [4096, 2 ** 21], write: segments },
  { family: "row-gather", weight: 2, dimensions: [1], items: [2 ** 15, 2 ** 23], write: rowGather },
  { family: "descend", weight: 1.5, dimensions: [1], items: [2 ** 13, 2 ** 21], write: descend },
  { family: "converge", weight: 2, dimensions: [1, 2], items: [2 ** 14, 2 ** 22], write: converge },
  { family: "divergence", weight: 4, dimensions: [1, 1, 2], items: [2048, 2 ** 21], write: divergence },
  { family: "scatter", weight: 2, dimensions: [1], items: [2 ** 13, 2 ** 21], write: scatter },
];
