import { LimitError } from "../../support/errors.js";
import { scalarLayout, type SourceTypes } from "../ir/source-types.js";
import { type IrGlobal, type Operand, Unsupported } from "../ir/syntax.js";
import { type IrType, leavesOf, partsOf, sizeOf } from "../ir/types.js";
import type { ElementLayout, Region, ValueId } from "../program.js";
import { numberToHalf } from "../scalars.js";
import { slotsOf } from "./bits.js";
import type { Context } from "./context.js";

const mostVariableBytes = 2 ** 28;
const dynamicShared = "dynamic shared memory";

/** The address of a variable declared outside any function, or in local memory. */
export function globalAddress(context: Context, name: string): ValueId {
  const known = context.globals.get(name);
  if (known !== undefined) return known;
  const global = context.module.global(name);
  if (!global) throw new Unsupported(`a pointer to the function ${name}`);
  const region = globalRegion(context, global);
  // All arrays of dynamic shared memory start at the same address.
  const key = region.space === "local" && region.bytes === undefined ? dynamicShared : name;
  const address = context.globals.get(key) ?? context.build.addRegion(region);
  context.globals.set(key, address);
  context.globals.set(name, address);
  return address;
}

/** The address of a new private variable. */
export function privateAddress(context: Context, name: string, type: IrType, debugVariable?: string): ValueId {
  const variable = context.module.metadata.node(debugVariable);
  return context.build.addRegion({
    name: unusedName(context, variable.name ?? name.split(".")[0]!),
    space: "private",
    element: elementLayout(context.types, variable.type, type),
    bytes: checkedBytes(name, type),
  });
}

export function unusedName({ build }: Pick<Context, "build">, name: string): string {
  let candidate = name;
  for (let copy = 2; build.regions.some((region) => region.name === candidate); copy++) candidate = `${name}#${copy}`;
  return candidate;
}

function globalRegion(context: Context, global: IrGlobal): Region {
  const { metadata } = context.module;
  const variable = metadata.node(metadata.node(global.attachments.dbg).var);
  const name =
    variable.name ??
    /^_Z(?:L|N.*?)?\d+([A-Za-z_]\w*?)E?$/.exec(global.name)?.[1] ??
    global.name.replace(/^.*\.(?=\D)/, "");
  const isConstant = global.keywords.includes("constant") && global.addressSpace === 0;
  const space = isConstant
    ? "constant"
    : global.addressSpace === 0
      ? "global"
      : context.memory.space(global.addressSpace);
  const bytes = checkedBytes(name, global.type);
  // Other code fills a CUDA or C variable that is declared without a value.
  const isOpen = global.keywords.includes("externally_initialized") || (global.addressSpace === 0 && !isConstant);
  const isFilledByHost = isOpen && isZero(global.initialiser);
  const hasValue = global.initialiser && global.initialiser.kind !== "undefined" && !isFilledByHost;
  if (!hasValue && space !== "local") context.elementTypes.set(context.build.regions.length, variable.type);
  return {
    name: unusedName(context, name),
    space: space ?? "global",
    element: elementLayout(context.types, variable.type, global.type),
    ...(bytes > 0 && { bytes }),
    ...(hasValue && space !== "local" && { initial: initialBytes(global.initialiser, bytes) }),
  };
}

function isZero(operand: Operand | undefined): boolean {
  return operand?.kind === "zero" || (operand !== undefined && "value" in operand && Number(operand.value) === 0);
}

function checkedBytes(name: string, type: IrType): number {
  const bytes = sizeOf(type);
  if (bytes <= mostVariableBytes) return bytes;
  throw new LimitError(`The variable ${name} is larger than ${mostVariableBytes / 2 ** 20} MiB. Pass it as a buffer.`);
}

function elementLayout(types: SourceTypes, declared: string | undefined, type: IrType): ElementLayout {
  if (declared !== undefined) return types.element(declared);
  if (type.kind === "array") return elementLayout(types, undefined, type.element);
  if (sizeOf(type) > 4096 || leavesOf(type).length === 0) return scalarLayout("i8");
  const fields = slotsOf(type).map((slot) => ({
    offset: slot.firstBit / 8,
    type: slot.type === "i1" ? "i8" : slot.type,
  }));
  return { bytes: sizeOf(type), fields };
}

function initialBytes(initialiser: Operand, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  const view = new DataView(bytes.buffer);
  const write = (operand: Operand, offset: number): void => {
    const width = sizeOf(operand.type);
    if (operand.kind === "bytes") bytes.set(operand.bytes, offset);
    else if (operand.kind === "aggregate") {
      partsOf(operand.type).forEach((part, index) => write(operand.elements[index]!, offset + part.offset));
    } else if (operand.kind === "integer") {
      for (let byte = 0; byte < width; byte++)
        bytes[offset + byte] = Number((operand.value >> BigInt(8 * byte)) & 255n);
    } else if (operand.kind === "float") {
      if (width === 2) view.setUint16(offset, numberToHalf(operand.value), true);
      else view[width === 4 ? "setFloat32" : "setFloat64"](offset, operand.value, true);
    } else if (operand.kind === "global" || operand.kind === "expression") {
      throw new Unsupported("a table of pointers or virtual functions");
    }
  };
  write(initialiser, 0);
  return bytes;
}
