import type { Region, ScalarType } from "../../kernel/program.js";
import { isFloat, numberToHalf, scalarBytes } from "../../kernel/scalars.js";
import { InputError, LimitError } from "../../support/errors.js";
import { formatBytes, MiB } from "../../support/units.js";
import type { NumericArray } from "../workload-spec.js";

export const MAX_BUFFER_BYTES = 512 * MiB;

export interface Numbers {
  readonly values: NumericArray;
  /** The length of the array's last axis, when it has several. */
  readonly rowLength?: number;
}

const WRITERS: Record<ScalarType, (view: DataView, at: number, value: number | bigint) => void> = {
  i1: (view, at, value) => view.setUint8(at, Number(value)),
  i8: (view, at, value) => view.setUint8(at, Number(value)),
  i16: (view, at, value) => view.setUint16(at, Number(value), true),
  i32: (view, at, value) => view.setUint32(at, Number(value), true),
  i64: (view, at, value) => view.setBigUint64(at, BigInt(value), true),
  f16: (view, at, value) => view.setUint16(at, numberToHalf(Number(value)), true),
  f32: (view, at, value) => view.setFloat32(at, Number(value), true),
  f64: (view, at, value) => view.setFloat64(at, Number(value), true),
};

/** The numbers as the region's bytes: converted to its types by value, one field after another. */
export function laidOut({ values, rowLength }: Numbers, region: Region, origin: string): Uint8Array {
  if (values.length === 0) throw new InputError(`${origin} holds no numbers.`);
  const { bytes, fields } = region.element;
  const [first] = fields;
  const raw = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  if (!first) return raw;
  const width = scalarBytes(first.type);
  // A float3 takes the room of four floats: rows of three are spread out, and anything else has the padding already.
  const isUniform =
    fields.every(({ type }) => type === first.type) && (rowLength !== fields.length || bytes === width * rowLength);
  const holdsFloats = values instanceof Float32Array || values instanceof Float64Array;
  if (isUniform && holdsFloats === isFloat(first.type) && values.BYTES_PER_ELEMENT === width) return raw;

  const [stride, slots] = isUniform ? [width, [{ offset: 0, type: first.type }]] : [bytes, fields];
  if (values.length % slots.length !== 0) {
    throw new InputError(
      `${origin} holds ${values.length} numbers, but each element of ${region.name} has ${slots.length} fields.`,
    );
  }
  const total = (values.length / slots.length) * stride;
  if (total > MAX_BUFFER_BYTES) {
    throw new LimitError(
      `${origin} would fill ${formatBytes(total)} of ${region.name}; a buffer's data may be ${formatBytes(MAX_BUFFER_BYTES)}.`,
    );
  }
  const view = new DataView(new ArrayBuffer(total));
  for (let index = 0; index < values.length; index++) {
    const { offset, type } = slots[index % slots.length]!;
    if (!isFloat(type)) checkFits(values[index]!, type, region, origin);
    WRITERS[type](view, Math.floor(index / slots.length) * stride + offset, values[index]!);
  }
  return new Uint8Array(view.buffer);
}

/** Signed and unsigned values both pass, since the IR does not tell them apart. */
export function checkFits(value: number | bigint, type: ScalarType, region: Region, origin: string): void {
  const bits = 8 * scalarBytes(type);
  if (Number.isInteger(Number(value)) && value >= -(2 ** (bits - 1)) && value < 2 ** bits) return;
  throw new InputError(`${origin} gives ${value}, but ${region.name} holds ${bits}-bit integers.`);
}
