import type { Region } from "../../kernel/program.js";
import { isFloat, scalarBytes } from "../../kernel/scalars.js";
import { InputError } from "../../support/errors.js";
import { readBytes } from "../../support/files.js";
import { parseCount, parseNumber } from "../../support/units.js";
import { didYouMean, listed, quoted } from "../../support/wording.js";
import type { Notes } from "../launch.js";
import { BUFFER_FILE, type NumericArray } from "../workload-spec.js";
import type { BufferBinding, BufferContents } from "../workload.js";
import { type BufferUse, bufferUses, type KernelInLaunch } from "./assumed.js";
import { checkFits, laidOut, MAX_BUFFER_BYTES, type Numbers } from "./layout.js";
import { type Csr, type Matrix, readMatrixMarket } from "./matrix-market.js";
import { isNpy, parseNpy } from "./npy.js";

const MATRIX_PARTS = ["offsets", "columns", "values"] as const;

/** Contents for every buffer: what the user gave, or else what its use in the kernel suggests. */
export function bindBuffers(
  context: KernelInLaunch,
  given: Readonly<Record<string, string | NumericArray>>,
  notes: Notes,
): Map<string, BufferBinding> {
  const { kernel } = context;
  const buffers = kernel.regions.filter(
    ({ space, initial }) => (space === "global" || space === "constant") && !initial,
  );
  const names = buffers.map(({ name }) => name);
  const unused = kernel.parameters.filter(({ kind }) => kind === "buffer").map(({ name }) => name);
  const stray = Object.keys(given).find((name) => !names.includes(name) && !unused.includes(name));
  if (stray !== undefined) {
    const choices = names.length > 0 ? ` Its buffers are ${listed(names)}.` : "";
    throw new InputError(`${kernel.name} has no buffer ${quoted(stray)}.${didYouMean(stray, names)}${choices}`, {
      code: "UNKNOWN_NAME",
      choices: names,
    });
  }

  const useOf = bufferUses(context);
  const reader = new ContentsReader(useOf, notes);
  const bindings = new Map<string, BufferBinding>();
  for (const region of buffers.filter(({ name }) => Object.hasOwn(given, name))) {
    bindings.set(region.name, { contents: reader.read(region, given[region.name]!), assumed: false });
  }
  const knownBytes = ({ name, bytes }: Region): number | undefined => {
    const contents = bindings.get(name)?.contents;
    return contents?.kind === "data" ? contents.bytes.length : bytes;
  };
  for (const region of buffers.filter(({ name }) => !bindings.has(name))) {
    const { role, contents } = useOf(region, knownBytes);
    bindings.set(region.name, { contents, assumed: true });
    if (role === "payload") continue;
    notes.assumptions.push(
      `${region.name} is assumed to hold ${role}: ${described(contents)} (--buffer ${region.name}=FILE).`,
    );
  }
  return new Map(names.map((name) => [name, bindings.get(name)!]));
}

function described(contents: BufferContents): string {
  switch (contents.kind) {
    case "constant":
      return `all ${contents.value}`;
    case "iota":
      return `${[0, 1, 2].map((index) => index * (contents.step ?? 1)).join(", ")} and so on`;
    case "random":
      return `random in [${contents.low}, ${contents.high})`;
    case "data":
      return contents.origin;
  }
}

class ContentsReader {
  readonly #useOf: (region: Region) => BufferUse;
  readonly #notes: Notes;
  readonly #matrices = new Map<string, Matrix>();

  constructor(useOf: (region: Region) => BufferUse, notes: Notes) {
    this.#useOf = useOf;
    this.#notes = notes;
  }

  read(region: Region, spec: string | NumericArray): BufferContents {
    if (typeof spec !== "string") return data(laidOut({ values: spec }, region, "the array"), "the array");
    const { path, extension, part } = BUFFER_FILE.exec(spec)?.groups ?? {};
    if (path === undefined) return generated(region, spec);
    if (extension!.toLowerCase() === "mtx")
      return data(laidOut(this.#matrixPart(region, path, part), region, spec), spec);
    if (part !== undefined)
      throw new InputError(`--buffer ${region.name}: only a .mtx file has parts. Drop ":${part}".`);
    const bytes = readBytes(path, "buffer file", MAX_BUFFER_BYTES);
    if (extension!.toLowerCase() === "npy") {
      const array = parseNpy(bytes, path);
      if (array.isReordered) this.#assumeByRows(region, path);
      return data(laidOut(array, region, path), path);
    }
    checkRaw(bytes, region, path);
    return data(bytes, path);
  }

  #assumeByRows({ name }: Region, path: string): void {
    this.#notes.assumptions.push(
      `${name} is assumed to hold ${path} row by row, though the file stores it by columns.`,
    );
  }

  #matrixPart(region: Region, path: string, written: string | undefined): Numbers {
    if (!this.#matrices.has(path)) this.#matrices.set(path, readMatrixMarket(path));
    const matrix = this.#matrices.get(path)!;
    if (matrix.isArray && written === undefined) {
      if (matrix.offsets.length > 2 && matrix.offsets[1]! > 1) this.#assumeByRows(region, path);
      return { values: matrix.values, rowLength: matrix.offsets[1] };
    }
    const part =
      written === undefined
        ? this.#likelyPart(region, path)
        : MATRIX_PARTS.find((name) => name === written.toLowerCase());
    if (!part)
      throw new InputError(`--buffer ${region.name}: a matrix has ${listed(MATRIX_PARTS)}, not ${quoted(written)}.`);
    return { values: matrix[part] };
  }

  #likelyPart(region: Region, path: string): keyof Csr {
    const { role } = this.#useOf(region);
    const part = role === "row offsets" ? "offsets" : role === "indices" ? "columns" : undefined;
    if (!part && !region.element.fields.every(({ type }) => isFloat(type))) {
      throw new InputError(`Say which part of the matrix ${region.name} holds: ${path}:offsets, :columns or :values.`);
    }
    this.#notes.assumptions.push(`${region.name} is assumed to hold the ${part ?? "values"} of ${path} in CSR form.`);
    return part ?? "values";
  }
}

function data(bytes: Uint8Array, origin: string): BufferContents {
  return { kind: "data", bytes, origin };
}

function checkRaw(bytes: Uint8Array, { name, element }: Region, path: string): void {
  if (bytes.length === 0) throw new InputError(`${path} is empty.`);
  if (isNpy(bytes)) throw new InputError(`${path} is a NumPy file, not raw bytes. Rename it to end in .npy.`);
  const width = Math.min(element.bytes, ...element.fields.map(({ type }) => scalarBytes(type)));
  if (bytes.length % width !== 0) {
    throw new InputError(
      `${path} is truncated or of another type: its ${bytes.length} bytes are not a whole number of the ${width}-byte values in ${name}.`,
    );
  }
}

function generated(region: Region, spec: string): BufferContents {
  const [word, ...rest] = spec.trim().toLowerCase().split(":");
  const numbers = rest.map((text) => parseCount(text) ?? parseNumber(text)).filter((number) => number !== undefined);
  const exact = rest.map((text) => (/^(?:-?\d+|0x[\da-f]+)$/.test(text) ? BigInt(text) : undefined));
  const [first = 0, second = 1] = numbers;
  const origin = `--buffer ${region.name}=${spec}`;
  const types = region.element.fields.map(({ type }) => type);
  const integer = types.some(isFloat) ? undefined : types[0];
  const rounded = exact.find((value) => integer && value !== undefined && value !== BigInt(Number(value)));
  if (rounded !== undefined) {
    if (word !== "const") throw new InputError(`${origin}: ${rounded} has too many digits. Give a .npy or .bin file.`);
    checkFits(rounded, integer!, region, origin);
    return { kind: "constant", value: rounded };
  }
  switch (numbers.length === rest.length ? `${word}/${rest.length}` : "") {
    case "zeros/0":
      return { kind: "constant", value: 0 };
    case "iota/0":
      return { kind: "iota" };
    case "iota/1":
      if (integer) checkFits(first, integer, region, origin);
      return { kind: "iota", step: first };
    case "const/1":
      if (integer) checkFits(first, integer, region, origin);
      return { kind: "constant", value: first };
    case "random/2":
      if (first >= second) throw new InputError(`${origin} is an empty range: HI is excluded, so it must exceed LO.`);
      if (integer) for (const bound of [first, second - 1]) checkFits(bound, integer, region, origin);
      return { kind: "random", low: first, high: second };
    default:
      throw new InputError(
        `--buffer ${region.name} takes zeros, iota, const:V, random:LO:HI or a .npy, .bin or .mtx file, not ${quoted(spec)}.`,
      );
  }
}
