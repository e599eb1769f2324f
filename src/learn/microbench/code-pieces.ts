// What a compiler makes of these decides their time, and not where their data lies. They are for real devices.
import { type KernelDraft, type Piece, repeat } from "./kernel-draft.js";

/** Each keeps a value of about 1 near there. */
const FUNCTIONS = [
  ...["exp(-#)", "exp2(-#)", "native_exp(-#)", "log(1.5f + #)", "log2(1.5f + #)", "native_log(1.5f + #)"],
  ...[
    "1.5f + sin(#)",
    "1.5f + cos(#)",
    "1.5f + native_sin(#)",
    "pow(#, # * 0.3f)",
    "tanh(#)",
    "atan2(#, 1 + #)",
    "erf(#)",
  ],
  ...[
    "sqrt(#)",
    "rsqrt(#)",
    "1 / (0.5f + #)",
    "fmax(#, # * #) * 0.5f",
    "fmin(# * #, 2 - #)",
    "floor(4 * #) * 0.2f + 0.3f",
  ],
];

function functions(draft: KernelDraft): void {
  const { dice, real } = draft;
  const usable = FUNCTIONS.filter((text) => real === "float" || !text.includes("native_"));
  const values = repeat(dice.pick([1, 1, 2, 3]), (at) => `v${at}`);
  const round = values.map((v) => `${v} = 0.1f + 0.5f * (${dice.pick(usable).replaceAll("#", v)});`);
  const read = draft.input();
  const isLoop = dice.chance(0.5);
  const start = (v: string, at: number): string =>
    `${real} ${v} = 0.2f + fmin(fabs(${read(isLoop ? "i + k" : "i")}), (${real})${at + 1});`;
  const body = [...values.map(start), ...round, `acc += ${values.join(" * ")};`].join(" ");
  draft.add(isLoop ? `for (int k = 0; k < ${draft.argument(draft.trips(4, 128))}; k++) { ${body} }` : body);
}

/** The rounds of a hash or a generator, on a few words. */
function mixing(draft: KernelDraft): void {
  const { dice } = draft;
  const type = dice.pick(["uint", "uint", "uint", "ulong"]);
  const words = repeat(dice.pick([1, 2, 4, 8, 16]), (at) => `s${at}`);
  const modulus = dice.chance(0.25) ? draft.argument(dice.integer(1000, 1_000_000)) : undefined;
  const step = (word: string): string => {
    const [other, by] = [dice.pick(words), dice.integer(3, 17)];
    if (modulus && dice.chance(0.5)) return `${word} = (${word} * ${other} + 1) % ${modulus};`;
    return dice.pick([
      `${word} += ${other}; ${word} = rotate(${word} ^ ${other} >> 3, (${type})${by});`,
      `${word} ^= ${other} << ${by}; ${word} ^= ${word} >> ${by + 1};`,
      `${word} = (${word} ^ ${other} >> ${by}) * 0x9e3779b1u + 1;`,
      `${word} += popcount(${other}) + (${other} & ${word} >> 1);`,
    ]);
  };
  const trips = draft.trips(2, 512 / words.length);
  draft.add(
    ...words.map(
      (word, at) => `${type} ${word} = i * ${2 * at + 1}u + ${at === 0 ? `${draft.indices(2 ** 30)}[i]` : at};`,
    ),
    `for (int k = 0; k < ${dice.chance(0.4) ? trips : draft.argument(trips)}; k++) { ${words.map(step).join(" ")} }`,
    `acc += (${words.join(" ^ ")}) & 1023;`,
  );
}

/** Branches on data, which a core predicts as often as they go one way. */
function branching(draft: KernelDraft): void {
  const { dice } = draft;
  const n = draft.argument(Math.min(draft.trips(1, 64), draft.longestRow(draft.items)));
  const key = `${draft.indices(100)}[${dice.pick([`i * ${n} + k`, "i + k", "k * w + i"])}]`;
  const [left, right] = [draft.input(), draft.input()];
  const taken = dice.pick([
    `acc += ${left("i")} * key`,
    `${draft.output()}[i] = acc += key`,
    `acc = ${draft.costly("acc + key")}`,
  ]);
  const other = dice.chance(0.5) ? `else acc = 0.5f * acc + ${right("k")};` : "";
  draft.add(
    `for (int k = 0; k < ${n}; k++) { int key = ${key}; if (key < ${dice.pick([3, 10, 30, 50, 50, 80])}) ${taken}; ${other} }`,
  );
}

/** An array of the work-item's own: a row of a dynamic program, a few sums at once, or counts. */
function ownArray(draft: KernelDraft): void {
  const { dice, real } = draft;
  const length = dice.pick([4, 8, 9, 16, 32, 64]);
  const n = draft.argument(Math.min(draft.trips(2, 4096 / length), draft.longestRow(draft.items)));
  const value = draft.input()(dice.pick([`i * ${n} + k`, "k * w + i", "i + k"]));
  const overRow = `for (int j = 1; j < ${length}; j++)`;
  const update = dice.pick([
    `${overRow} own[j] = max(own[j] - 1, own[j - 1] * 0.5f + v);`,
    `${overRow} own[j] += v * ${draft.input()(`k * ${length} + j`)};`,
    `own[(int)(fabs(v) * 997) & ${length - 1}] += 1;`,
  ]);
  draft.add(
    `${real} own[${length}];`,
    `for (int j = 0; j < ${length}; j++) own[j] = acc * j;`,
    `for (int k = 0; k < ${n}; k++) { ${real} v = ${value}; ${update} }`,
    `${overRow} acc += own[j];`,
  );
}

/** A window whose size is known when it is compiled, so that its loops may vanish. */
function fixedWindow(draft: KernelDraft): void {
  const { dice } = draft;
  const radius = dice.pick([1, 1, 2, 2, 3, 4]);
  const rows = draft.frame.dimensions === 1 ? 0 : radius;
  const index = dice.chance(0.5)
    ? "clamp(y + v, 0, h - 1) * w + clamp(x + u, 0, w - 1)"
    : `(y + v + ${rows}) * w + x + u + ${radius}`;
  const value = draft.input()(index);
  const update = dice.pick([
    `acc += ${value} * (u + 2 * v + 9)`,
    `acc = fmax(acc, ${value})`,
    `acc += ${value} * ${draft.input()(`(v + ${rows}) * 9 + u + ${radius}`)}`,
  ]);
  draft.add(`for (int v = -${rows}; v <= ${rows}; v++) for (int u = -${radius}; u <= ${radius}; u++) ${update};`);
}

export const codePieces: readonly Piece[] = [
  { family: "functions", weight: 22, dimensions: [1, 1, 2], items: [2 ** 14, 2 ** 22], write: functions },
  { family: "mixing", weight: 10, dimensions: [1], items: [2 ** 13, 2 ** 21], write: mixing },
  { family: "branching", weight: 10, dimensions: [1], items: [2 ** 14, 2 ** 22], write: branching },
  { family: "own-array", weight: 8, dimensions: [1], items: [2 ** 12, 2 ** 19], write: ownArray },
  { family: "fixed-window", weight: 8, dimensions: [1, 2, 2], items: [2 ** 16, 2 ** 22], write: fixedWindow },
];
