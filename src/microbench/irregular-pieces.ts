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
  { family: "ragged", weight: 3, dimensions: [1], items: [2048, 2 ** 19], write: ragged },
  { family: "divergence", weight: 4, dimensions: [1, 1, 2], items: [2048, 2 ** 21], write: divergence },
  { family: "scatter", weight: 1, dimensions: [1], items: [2 ** 13, 2 ** 21], write: scatter },
];
