import { halfToNumber } from "../../kernel/scalars.js";
import { InputError } from "../../support/errors.js";
import { quoted } from "../../support/wording.js";
import type { NumericArray } from "../workload-spec.js";
import type { Numbers } from "./layout.js";

const MAGIC = Buffer.from("\x93NUMPY", "latin1");

const DTYPES: Record<string, (buffer: ArrayBuffer) => NumericArray> = {
  b1: (buffer) => new Uint8Array(buffer),
  u1: (buffer) => new Uint8Array(buffer),
  i1: (buffer) => new Int8Array(buffer),
  u2: (buffer) => new Uint16Array(buffer),
  i2: (buffer) => new Int16Array(buffer),
  u4: (buffer) => new Uint32Array(buffer),
  i4: (buffer) => new Int32Array(buffer),
  u8: (buffer) => new BigUint64Array(buffer),
  i8: (buffer) => new BigInt64Array(buffer),
  f2: (buffer) => new Float32Array(new Uint16Array(buffer)).map(halfToNumber),
  f4: (buffer) => new Float32Array(buffer),
  f8: (buffer) => new Float64Array(buffer),
  c8: (buffer) => new Float32Array(buffer),
  c16: (buffer) => new Float64Array(buffer),
};

export function isNpy(bytes: Uint8Array): boolean {
  return MAGIC.equals(bytes.subarray(0, MAGIC.length));
}

/** Reads versions 1 to 3 of NumPy's array format, into C order. A complex number is its two parts. */
export function parseNpy(bytes: Uint8Array, path: string): Numbers & { readonly isReordered: boolean } {
  if (!isNpy(bytes)) throw new InputError(`${path} is not a NumPy .npy file. If it holds raw bytes, name it .bin.`);
  const { header, body } = split(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), path);
  const descr = /['"]descr['"]:\s*(?:['"]([^'"]*)|\[)/.exec(header);
  const order = /['"]fortran_order['"]:\s*(True|False)/.exec(header)?.[1];
  const shape = /['"]shape['"]:\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (!descr || !order || shape === undefined) throw new InputError(`${path} has a damaged .npy header.`);

  const [, endianness, dtype = ""] = /^([<>|=]?)([biufc]\d+)$/.exec(descr[1] ?? "") ?? [];
  const view = DTYPES[dtype];
  if (!view) {
    const held = descr[1] === undefined ? "records" : `the type ${quoted(descr[1])}`;
    throw new InputError(`${path} holds ${held}, not plain numbers. Save its bytes with array.tofile("name.bin").`);
  }
  const sizes = (shape.match(/\d+/g) ?? []).map(Number);
  const itemBytes = Number(dtype.slice(1));
  const expected = sizes.reduce((product, size) => product * size, itemBytes);
  if (body.length !== expected) {
    const fault = body.length < expected ? "is truncated" : "holds more than one array";
    throw new InputError(`${path} ${fault}: its header promises ${expected} bytes of data, and it has ${body.length}.`);
  }

  const axes = sizes.filter((size) => size > 1);
  const isReordered = order === "True" && axes.length > 1;
  const aligned = (isReordered ? inCOrder(body, axes, itemBytes) : new Uint8Array(body)).buffer;
  const scalarWidth = dtype.startsWith("c") ? itemBytes / 2 : itemBytes;
  if (endianness === ">" && scalarWidth > 1) Buffer.from(aligned)[`swap${(8 * scalarWidth) as 16 | 32 | 64}`]();
  return { values: view(aligned), rowLength: sizes.length > 1 ? sizes.at(-1) : undefined, isReordered };
}

/** Items that are stored with the first index fastest, with the last index fastest. */
function inCOrder(body: Uint8Array, sizes: readonly number[], itemBytes: number): Uint8Array<ArrayBuffer> {
  const result = new Uint8Array(body.length);
  let to = 0;
  const copy = (axis: number, first: number, stride: number): void => {
    for (let index = 0, from = first; index < sizes[axis]!; index++, from += stride) {
      if (axis + 1 < sizes.length) copy(axis + 1, from, stride * sizes[axis]!);
      else for (let byte = 0; byte < itemBytes; byte++) result[to++] = body[from + byte]!;
    }
  };
  if (body.length > 0) copy(0, 0, itemBytes);
  return result;
}

function split(file: Buffer, path: string): { header: string; body: Buffer } {
  const version = file[MAGIC.length] ?? 1;
  if (version < 1 || version > 3) throw new InputError(`${path} has the unknown .npy version ${version}.`);
  const [lengthAt, lengthBytes] = [MAGIC.length + 2, version === 1 ? 2 : 4];
  const start = lengthAt + lengthBytes;
  const end = file.length < start ? Infinity : start + file.readUIntLE(lengthAt, lengthBytes);
  if (end > file.length) throw new InputError(`${path} is truncated inside its .npy header.`);
  return { header: file.toString("latin1", start, end), body: file.subarray(end) };
}
