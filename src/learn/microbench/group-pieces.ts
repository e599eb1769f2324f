import { type KernelDraft, type Piece, repeat } from "./kernel-draft.js";

const BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);";

/** A loop that stages a tile of each operand in local memory, then reads it many times. */
function stagedTiles(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const flat = draft.frame.dimensions === 1;
  const [width] = draft.frame.local;
  const stages = Math.ceil(draft.trips(width, 4096) / width);
  const n = draft.argument(stages * width);
  const [left, right] = [draft.localArray(groupSize), draft.localArray(groupSize)];
  const rightIndex = flat ? "t + l" : dice.pick(["(t + get_local_id(1)) * w + x", `x * ${n} + t + get_local_id(1)`]);
  const rows = groupSize / width;
  const pair = flat
    ? `(${left}[k] - ${right}[l])`
    : `${left}[get_local_id(1) * ${width} + k] * ${right}[k % ${rows} * ${width} + get_local_id(0)]`;
  draft.add(
    `for (int t = 0; t < ${n}; t += ${width}) {`,
    `  ${left}[l] = ${draft.input()(`y * ${n} + t + get_local_id(0)`)};`,
    `  ${right}[l] = ${draft.coefficient()} * ${draft.input()(rightIndex)};`,
    `  ${BARRIER}`,
    `  for (int k = 0; k < ${width}; k++) acc += ${dice.chance(flat ? 0.7 : 0.1) ? draft.costly(pair) : pair};`,
    `  ${BARRIER}`,
    "}",
  );
}

/** A few steps of a stencil inside one tile. */
function relaxedTile(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const tile = draft.localArray(groupSize * dice.pick([1, 1, 2, 4]));
  const steps = draft.frame.dimensions === 1 ? [1] : [1, draft.frame.local[0]];
  const around = steps.flatMap((by) => [`${tile}[max(l - ${by}, 0)]`, `${tile}[min(l + ${by}, ${groupSize - 1})]`]);
  draft.add(
    `acc += ${draft.combine(repeat(dice.integer(1, 4), () => draft.input()("i")))};`,
    `for (int k = 0; k < ${draft.argument(dice.pick([1, 1, 2, 4, 20]))}; k++) {`,
    `  ${tile}[l] = acc;`,
    `  ${BARRIER}`,
    `  acc = ${draft.combine(around)};`,
    ...(dice.chance(0.3) ? [`  acc = ${draft.costly("acc")};`] : []),
    `  ${BARRIER}`,
    "}",
  );
}

/** A tree over the group: halving for a sum, doubling for a prefix sum. */
function tree(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const tile = draft.localArray(groupSize);
  const each = draft.argument(Math.min(dice.pick([1, 1, 2, 8, 32]), draft.longestRow(draft.items)));
  const [active, other] = dice.pick([
    [`l < ${groupSize / 2} / step`, `l + ${groupSize / 2} / step`],
    ["l % (2 * step) == 0", "l + step"],
    ["l >= step", "l - step"],
  ]);
  draft.add(
    `for (int k = 0; k < ${each}; k++) acc += ${draft.coefficient()} * ${draft.input()("k * w * h * d + i")};`,
    `for (int step = 1; step < ${groupSize}; step *= 2) {`,
    `  ${tile}[l] = acc;`,
    `  ${BARRIER}`,
    `  if (${active}) acc ${dice.pick(["+=", "*="])} ${tile}[${other}];`,
    `  ${BARRIER}`,
    "}",
  );
  if (dice.chance(0.4)) return;
  draft.add(`if (l == 0) ${draft.output()}[y / ${draft.frame.local[1]} * get_num_groups(0) + get_group_id(0)] = acc;`);
  draft.hasOutput = true;
}

/** Each group works through a block of its own, with more of its work-items joining at each step. */
function wavefront(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const rows = Math.min(dice.pick([8, 16, 32]), Math.floor(2048 / groupSize));
  const tile = draft.localArray(rows * groupSize);
  const update = draft.combine([`${tile}[(k - 1) * ${groupSize} + l]`, `${tile}[(k - 1) * ${groupSize} + k]`]);
  draft.add(
    `for (int k = 0; k < ${rows}; k++) ${tile}[k * ${groupSize} + l] = ${draft.input()("k * w + x")};`,
    `for (int k = 1; k < ${rows}; k++) {`,
    `  ${BARRIER}`,
    `  if (l <= k * ${Math.ceil(groupSize / rows)}) ${tile}[k * ${groupSize} + l] += ${update};`,
    "}",
    BARRIER,
    `for (int k = 0; k < ${rows}; k++) ${draft.output()}[k * w + x] = ${tile}[k * ${groupSize} + l];`,
  );
  draft.hasOutput = true;
}

/** Each group goes over a row of its own, sums what its work-items found, and may go over the row again. */
function sharedRow(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const tile = draft.localArray(groupSize);
  const n = draft.argument(groupSize * draft.trips(1, Math.min(256, draft.longestRow(draft.items))));
  const index = `get_group_id(0) * ${n} + k`;
  const read = draft.input();
  const element = dice.chance(0.3) ? `${read(index)} * ${draft.input()("k")}` : read(index);
  const loop = `for (int k = l; k < ${n}; k += ${groupSize})`;
  const scaled = dice.chance(0.5) ? draft.costly(`${element} - acc`) : `${element} * acc`;
  for (let pass = dice.integer(1, 2); pass > 0; pass--) {
    draft.add(
      `${loop} acc += ${pass === 1 ? scaled : element};`,
      `${tile}[l] = acc;`,
      `for (int step = ${groupSize >> 1}; step > 0; step /= 2) {`,
      `  ${BARRIER}`,
      `  if (l < step) ${tile}[l] += ${tile}[l + step];`,
      "}",
      BARRIER,
      `acc = ${tile}[0];`,
    );
  }
  const output = draft.output();
  draft.add(
    dice.chance(0.6) ? `${loop} ${output}[${index}] = ${scaled};` : `if (l == 0) ${output}[get_group_id(0)] = acc;`,
  );
  draft.hasOutput = true;
}

/** Stages a tile with a border, filters it there, and writes it straight or turned over. */
function borderedTile(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const [width, height] = draft.frame.local;
  const border = dice.pick([0, 0, 2, 4, 8]);
  const pitch = width + border;
  const cells = pitch * (height + border);
  const tile = draft.localArray(cells);
  const [left, top] = [`get_group_id(0) * ${width}`, `get_group_id(1) * ${height}`];
  const rows = dice.chance(0.5) ? 0 : border;
  draft.add(
    `for (int k = l; k < ${cells}; k += ${groupSize})`,
    `  ${tile}[k] = ${draft.input()(`(${top} + k / ${pitch}) * w + ${left} + k % ${pitch}`)};`,
    BARRIER,
  );
  if (border === 0) {
    const turned = `(${left} + l / ${height}) * h + ${top} + l % ${height}`;
    draft.add(`${draft.output()}[${turned}] = acc * ${tile}[l % ${height} * ${pitch} + l / ${height}];`);
    draft.hasOutput = true;
    return;
  }
  draft.add(
    `for (int v = 0; v <= ${rows}; v++) for (int u = 0; u <= ${border}; u++)`,
    `  acc += (u + v + 1) * ${tile}[(get_local_id(1) + v) * ${pitch} + get_local_id(0) + u];`,
  );
}

/** Counts in local memory, and adds the group's counts to the launch's. */
function tally(draft: KernelDraft): void {
  const { dice, groupSize } = draft;
  const bins = dice.pick([16, 64, 256, 1024]);
  const counts = draft.localArray(bins, "int");
  const n = draft.argument(draft.trips(1, Math.min(256, 2 ** 24 / draft.items)));
  const overBins = `for (int k = l; k < ${bins}; k += ${groupSize})`;
  const output = draft.output("int");
  draft.add(
    `${overBins} ${counts}[k] = acc;`,
    BARRIER,
    `for (int k = 0; k < ${n}; k++) atomic_inc(&${counts}[${draft.indices(bins)}[k * w + i]]);`,
    BARRIER,
    dice.chance(0.6)
      ? `${overBins} atomic_add(&${output}[k], ${counts}[k]);`
      : `${overBins} ${output}[get_group_id(0) * ${bins} + k] = ${counts}[k];`,
  );
  draft.hasOutput = true;
}

const synchronises = true;

/** Pieces in which a work-group cooperates through local memory. */
export const groupPieces: readonly Piece[] = [
  { family: "tiles", weight: 5, dimensions: [1, 2, 2], items: [2 ** 12, 2 ** 22], synchronises, write: stagedTiles },
  { family: "relax", weight: 4, dimensions: [1, 2, 2], items: [2 ** 13, 2 ** 23], synchronises, write: relaxedTile },
  { family: "tree", weight: 4, dimensions: [1, 1, 2], items: [2 ** 12, 2 ** 23], synchronises, write: tree },
  { family: "wavefront", weight: 2, dimensions: [1], items: [256, 2 ** 18], synchronises, write: wavefront },
  { family: "shared-row", weight: 5, dimensions: [1], items: [2 ** 13, 2 ** 22], synchronises, write: sharedRow },
  { family: "bordered", weight: 5, dimensions: [2], items: [2 ** 16, 2 ** 24], synchronises, write: borderedTile },
  { family: "tally", weight: 2, dimensions: [1], items: [2 ** 12, 2 ** 21], synchronises, write: tally },
];
