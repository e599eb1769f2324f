import type { ElementLayout, Region, ScalarType } from "../kernel/program.js";
import { halfToNumber, isFloat, numberToHalf, scalarBytes } from "../kernel/scalars.js";
import { randomAt } from "../support/random.js";
import type { BufferContents } from "../workload/workload.js";
import { JOURNAL_STEPS, PAGE_STEPS, type StepMeter } from "./steps.js";

export type Scalar = number | bigint;

export function readScalar(view: DataView, type: ScalarType, at: number): Scalar {
  switch (type) {
    case "i32":
      return view.getInt32(at, true);
    case "f32":
      return view.getFloat32(at, true);
    case "f64":
      return view.getFloat64(at, true);
    case "i64":
      return view.getBigInt64(at, true);
    case "i16":
      return view.getInt16(at, true);
    case "f16":
      return halfToNumber(view.getUint16(at, true));
    case "i8":
      return view.getInt8(at);
    case "i1":
      return view.getInt8(at) & 1;
  }
}

export function writeScalar(view: DataView, type: ScalarType, at: number, value: Scalar): void {
  switch (type) {
    case "i32":
      return view.setInt32(at, value as number, true);
    case "f32":
      return view.setFloat32(at, value as number, true);
    case "f64":
      return view.setFloat64(at, value as number, true);
    case "i64":
      return view.setBigInt64(at, BigInt(value), true);
    case "i16":
      return view.setInt16(at, value as number, true);
    case "f16":
      return view.setUint16(at, numberToHalf(value as number), true);
    default:
      return view.setInt8(at, value as number);
  }
}

type Generated = Exclude<BufferContents, { kind: "data" }>;

/** Writes the part of a generated buffer that starts `start` bytes into it. */
function generate(
  view: DataView,
  start: number,
  { bytes, fields }: ElementLayout,
  contents: Generated,
  seed: number,
): void {
  if (contents.kind === "constant" && contents.value === 0) return;
  const end = view.byteLength - SLACK;
  fields.forEach(({ offset, type }, field) => {
    if (
      contents.kind === "random" &&
      (type === "f32" || type === "i32") &&
      bytes === 4 * fields.length &&
      start === 0
    ) {
      // The usual case, in a loop that V8 compiles to a few instructions.
      const words = new (type === "f32" ? Float32Array : Int32Array)(
        view.buffer as ArrayBuffer,
        view.byteOffset,
        (end + 3) >> 2,
      );
      return drawWords(words, field, fields.length, contents.low, contents.high - contents.low, seed);
    }
    const whole = !isFloat(type);
    let element = Math.ceil((start - offset) / bytes);
    for (let at = element * bytes + offset - start; at < end; at += bytes, element++) {
      const index = element * fields.length + field;
      const long = type === "i64" ? longValue(contents, seed, index) : undefined;
      if (long !== undefined) {
        writeScalar(view, type, at, long);
        continue;
      }
      const value =
        contents.kind === "constant"
          ? Number(contents.value)
          : contents.kind === "iota"
            ? index * (contents.step ?? 1)
            : contents.low + randomAt(seed, index) * (contents.high - contents.low);
      writeScalar(view, type, at, whole ? Math.floor(value) : value);
    }
  });
}

function drawWords(
  words: Float32Array | Int32Array,
  first: number,
  step: number,
  low: number,
  span: number,
  seed: number,
): void {
  if (words instanceof Float32Array)
    for (let at = first; at < words.length; at += step) words[at] = low + randomAt(seed, at) * span;
  else for (let at = first; at < words.length; at += step) words[at] = Math.floor(low + randomAt(seed, at) * span);
}

/** The value, if a double or one draw of 32 bits would lose its low bits. */
function longValue(contents: Generated, seed: number, index: number): bigint | undefined {
  if (contents.kind === "constant") return typeof contents.value === "bigint" ? contents.value : undefined;
  if (contents.kind === "iota") {
    const { step = 1 } = contents;
    return Math.abs(index * step) >= 2 ** 53 ? BigInt.asIntN(64, BigInt(index) * BigInt(Math.floor(step))) : undefined;
  }
  const { low, high } = contents;
  if (Math.max(high, -low) <= 2 ** 32) return undefined;
  const fraction = (BigInt(randomAt(seed, index) * 2 ** 32) << 32n) + BigInt(randomAt(~seed, index) * 2 ** 32);
  return BigInt(Math.floor(low)) + ((fraction * BigInt(Math.floor(high - low))) >> 64n);
}

/** Two buffers with the same description must still differ. */
function seedOf({ parameter }: Region, seed: number): number {
  return seed * 1024 + (parameter ?? 1023);
}

/** Room after a buffer or page for a scalar that straddles its end. */
const SLACK = 8;

/** The first `bytes` bytes of a buffer, as the tracer sees them. Data is copied, and padded with zeros. */
export function fillBuffer(region: Region, contents: BufferContents, bytes: number, seed: number): Uint8Array {
  const filled = new Uint8Array(bytes + SLACK);
  if (contents.kind === "data") filled.set(contents.bytes.subarray(0, bytes));
  else generate(new DataView(filled.buffer), 0, region.element, contents, seedOf(region, seed));
  return filled.subarray(0, bytes);
}

const PAGE_BYTES = 1024;
const MOST_KEPT_PAGES = 50_000;
const REMEMBERED_PLACES = 1021;

/**
 * The contents of one region: a dense start, which generated code reads directly, and beyond it pages that are made
 * when first touched, so that a huge generated buffer costs only what a sample reads of it.
 */
export class RegionMemory {
  readonly view: DataView;
  readonly #pages = new Map<number, DataView>();
  #recentPage = NaN;
  #recentView: DataView;
  readonly #journal: [ScalarType, number, Scalar][] = [];
  /** Some of the places that the journal has, so that a loop which writes to a few does not lengthen it. */
  readonly #journalled = new Float64Array(REMEMBERED_PLACES).fill(NaN);

  constructor(
    readonly dense: Uint8Array,
    private readonly region: Region,
    private readonly beyond: Generated,
    private readonly seed: number,
    private readonly meter: StepMeter,
  ) {
    this.view = this.#recentView = new DataView(dense.buffer, dense.byteOffset, dense.byteLength);
  }

  load(type: ScalarType, offset: number): Scalar {
    return this.#isDense(type, offset)
      ? readScalar(this.view, type, offset)
      : readScalar(this.#page(offset), type, offset & (PAGE_BYTES - 1));
  }

  store(type: ScalarType, offset: number, value: Scalar): void {
    if (this.#isDense(type, offset)) writeScalar(this.view, type, offset, value);
    else writeScalar(this.#page(offset), type, offset & (PAGE_BYTES - 1), value);
  }

  /** A store that `undo` takes back. */
  storeTentatively(type: ScalarType, offset: number, value: Scalar): void {
    const [place, slot] = [offset * 16 + scalarBytes(type), (offset >>> 0) % REMEMBERED_PLACES];
    if (this.#journalled[slot] !== place) {
      this.#journal.push([type, offset, this.load(type, offset)]);
      this.#journalled[slot] = place;
      this.meter.steps += JOURNAL_STEPS;
    }
    this.store(type, offset, value);
  }

  undo(): void {
    if (this.#journal.length > 0) this.#journalled.fill(NaN);
    for (let entry = this.#journal.pop(); entry; entry = this.#journal.pop()) this.store(...entry);
    if (this.#pages.size > MOST_KEPT_PAGES) this.#dropPages();
  }

  clear(): void {
    this.dense.fill(0);
    this.#dropPages();
  }

  #dropPages(): void {
    this.#pages.clear();
    this.#recentPage = NaN;
  }

  #isDense(type: ScalarType, offset: number): boolean {
    return offset >= 0 && offset < this.dense.length && offset + scalarBytes(type) <= this.dense.length;
  }

  #page(offset: number): DataView {
    const page = Math.floor(offset / PAGE_BYTES);
    if (page === this.#recentPage) return this.#recentView;
    let view = this.#pages.get(page);
    if (!view) {
      view = new DataView(new ArrayBuffer(PAGE_BYTES + SLACK));
      generate(view, page * PAGE_BYTES, this.region.element, this.beyond, seedOf(this.region, this.seed));
      this.#pages.set(page, view);
      this.meter.steps += PAGE_STEPS;
    }
    this.#recentPage = page;
    return (this.#recentView = view);
  }
}
