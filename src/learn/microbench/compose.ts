import { randomAt } from "../../support/random.js";
import { roundUp } from "../../support/round-up.js";
import { type Size3, volume } from "../../workload/workload.js";
import { Dice } from "./dice.js";
import { groupPieces } from "./group-pieces.js";
import { irregularPieces } from "./irregular-pieces.js";
import { type Element, type Frame, KernelDraft, type Piece, repeat } from "./kernel-draft.js";
import { layoutPieces } from "./layout-pieces.js";
import { regularPieces } from "./regular-pieces.js";

/** A generated kernel and the launch that goes with it. */
export interface ComposedKernel {
  readonly name: string;
  readonly family: string;
  readonly text: string;
  readonly global: readonly number[];
  readonly local: readonly number[];
  readonly args: Readonly<Record<string, number>>;
  readonly buffers: Readonly<Record<string, string>>;
  readonly warm: boolean;
}

export const PIECES: readonly Piece[] = [...regularPieces, ...layoutPieces, ...irregularPieces, ...groupPieces];
const ELEMENTS: readonly Element[] = [
  ...repeat<Element>(15, () => "float"),
  "double",
  "double",
  "int",
  "uchar",
  "float4",
];
/** The most that a kernel may have of each: work-items in a group and in all, loop iterations in all, and bytes of a buffer. */
const USUAL_LIMITS = { groupSize: Infinity, items: Infinity, iterations: 2 ** 33, bufferBytes: 2 ** 28 };
export type Limits = Readonly<typeof USUAL_LIMITS>;
/** A second piece seasons the first; it should not drown it. */
const SECOND_PIECE_TRIPS = 8;

// prettier-ignore
const LOCAL_SIZES: Record<Frame["dimensions"], readonly Size3[]> = {
  1: [16, 32, 64, 64, 128, 128, 192, 256, 256, 256, 256, 256, 512, 1024].map((size) => [size, 1, 1]),
  2: [[16, 16, 1], [16, 16, 1], [16, 16, 1], [32, 8, 1], [32, 8, 1], [32, 8, 1], [8, 8, 1], [64, 4, 1], [32, 4, 1],
      [128, 1, 1], [4, 16, 1], [16, 8, 1], [32, 16, 1], [32, 32, 1]],
  3: [[8, 8, 4], [32, 4, 2], [16, 4, 1], [64, 2, 1], [4, 4, 4], [16, 16, 1], [8, 8, 8]],
};

function drawFrame(dice: Dice, piece: Piece, limits: Limits): Frame {
  const dimensions = dice.pick(piece.dimensions);
  const fitting = LOCAL_SIZES[dimensions].filter((size) => volume(size) <= limits.groupSize);
  const local = dice.pick(fitting.length > 0 ? fitting : LOCAL_SIZES[dimensions]);
  const [least, most] = piece.items.map((items) => Math.min(items, limits.items) ** (1 / dimensions)) as [
    number,
    number,
  ];
  const width = dice.size(least, most);
  const side = (axis: 0 | 1 | 2): number => {
    if (axis >= dimensions) return 1;
    const length = axis === 0 || dice.chance(0.7) ? width : dice.size(least, most);
    return piece.synchronises || dice.chance(0.7) ? roundUp(length, local[axis]) : length;
  };
  return {
    dimensions,
    extent: [side(0), side(1), side(2)],
    local,
    element: dice.pick(ELEMENTS),
    bufferBytes: limits.bufferBytes,
  };
}

function writePiece(draft: KernelDraft, piece: Piece, tripLimit: number): void {
  draft.tripLimit = tripLimit;
  draft.add("{");
  piece.write(draft);
  draft.add("}");
}

function writeOutputs(draft: KernelDraft): void {
  const { dice, frame } = draft;
  const index = frame.dimensions === 2 && dice.chance(0.1) ? "x * h + y" : "i";
  for (let output = dice.pick([1, 1, 1, 1, 1, 2, 3, 5]); output > 0; output--) {
    const target = `${draft.output(frame.element)}[${index}]`;
    draft.add(`${target} ${dice.chance(0.3) ? "+=" : "="} (${frame.element})(acc * ${output});`);
  }
}

/** A flat launch has one dimension, and its work-items find their coordinates by dividing. */
function coordinate(axis: number, dimensions: number, flat: boolean): string {
  if (axis >= dimensions) return "0";
  if (!flat) return `get_global_id(${axis})`;
  const quotient = ["(int)get_global_id(0)", ..."wh".slice(0, axis)].join(" / ");
  return axis === dimensions - 1 ? quotient : `${quotient} % ${"wh"[axis]}`;
}

function kernelText(name: string, draft: KernelDraft, guarded: boolean, flat: boolean): string {
  const { dimensions, local } = draft.frame;
  const axes = ["x", "y", "z"].map((axis, at) => `${axis} = ${coordinate(at, dimensions, flat)}`);
  const extents = ["w", "h", "d"];
  const columnMajor = dimensions === 2 && draft.dice.chance(0.08);
  const body = [
    ...draft.declarations,
    `const int ${[...extents.slice(dimensions).map((extent) => `${extent} = 1`), ...axes].join(", ")};`,
    ...(guarded ? ["if (x >= w || y >= h || z >= d) return;"] : []),
    `const int i = ${columnMajor ? "x * h + y" : "(z * h + y) * w + x"};`,
    `const int l = ${dimensions === 1 ? "" : `get_local_id(1) * ${local[0]} + `}get_local_id(0);`,
    `${draft.real} acc = 1;`,
    ...draft.statements,
  ];
  const parameters = [...draft.parameters, ...extents.slice(0, dimensions).map((extent) => `int ${extent}`)];
  return `__kernel void ${name}(${parameters.join(", ")}) {\n${body.map((line) => `  ${line}\n`).join("")}}\n`;
}

/** The `index`th kernel of the endless sequence that `seed` fixes: a leading piece, perhaps a second, and outputs. */
export function composeKernel(
  seed: number,
  index: number,
  given: Partial<Limits> = {},
  leaders = PIECES,
): ComposedKernel {
  const limits = { ...USUAL_LIMITS, ...given };
  const dice = new Dice(Math.floor(randomAt(seed, index) * 2 ** 31));
  const leader = dice.weighted(leaders);
  const frame = drawFrame(dice, leader, limits);
  const { dimensions, extent, local } = frame;
  const draft = new KernelDraft(dice, frame);

  const fitting = PIECES.filter(
    (piece) => !piece.synchronises && piece.dimensions.includes(dimensions) && volume(extent) <= piece.items[1],
  );
  if (fitting.length > 0 && dice.chance(0.3)) writePiece(draft, dice.weighted(fitting), SECOND_PIECE_TRIPS);
  draft.hasOutput = false;
  writePiece(draft, leader, limits.iterations / draft.items);
  if (!draft.hasOutput) writeOutputs(draft);

  const flat = dimensions > 1 && !leader.synchronises && dice.chance(0.15);
  const [sides, group] = flat ? [[volume(extent)], [volume(local)]] : [extent, local.slice(0, dimensions)];
  const global = group.map((size, axis) => roundUp(sides[axis]!, size));
  const ragged = global.some((side, axis) => side !== sides[axis]);
  const name = `${leader.family.replace("-", "_")}_${index}`;
  return {
    name,
    family: leader.family,
    text: kernelText(name, draft, ragged || (!leader.synchronises && dice.chance(0.5)), flat),
    global,
    local: group,
    args: { ...draft.args, ...Object.fromEntries(repeat(dimensions, (axis) => ["whd"[axis], extent[axis]])) },
    buffers: draft.buffers,
    warm: dice.chance(0.25),
  };
}
