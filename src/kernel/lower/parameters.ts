import { LimitError } from "../../support/errors.js";
import type { SourceField } from "../ir/source-types.js";
import type { IrFunction, IrParameter } from "../ir/syntax.js";
import { sizeOf } from "../ir/types.js";
import type { Argument, ElementLayout, Parameter, ValueId } from "../program.js";
import { integerBits } from "../scalars.js";
import { extractSlot, type Piece, slotsOf } from "./bits.js";
import type { Context, Scalars } from "./context.js";
import { privateAddress } from "./variables.js";

const mostParameterBytes = 32 * 1024;

/** Images are taken to hold four floats a texel. */
const texel: ElementLayout = { bytes: 16, fields: [0, 4, 8, 12].map((offset) => ({ offset, type: "f32" })) };

/** A parameter as the source declares it. `type` refers to debug information. */
interface Declaration {
  readonly index: number;
  readonly name: string;
  readonly type: string | undefined;
  readonly ir: IrParameter;
}

/** Creates the arguments and regions that a kernel's parameters stand for, and gives each parameter's value. */
export function lowerParameters(context: Context, kernel: IrFunction): { parameters: Parameter[]; values: Scalars[] } {
  const { metadata } = context.module;
  const subprogram = metadata.node(kernel.attachments.dbg);
  const types = metadata.list(metadata.node(subprogram.type).types);
  const variables = metadata.list(subprogram.retainedNodes).map((variable) => metadata.node(variable));
  const openclTypeNames = metadata.list(kernel.attachments.kernel_arg_type);
  // A C function that returns a struct takes its address first, and the list of types starts with the result's.
  const firstType = kernel.parameters[0]?.attributes.includes("sret") ? 0 : 1;
  const lowered = kernel.parameters.map((ir, index) => {
    const name = variables.find(({ arg }) => Number(arg) === index + firstType)?.name ?? `parameter${index + 1}`;
    const type = types[index + firstType];
    const typeName = openclTypeNames[index] ?? context.types.spelling(type);
    const { value, ...rest } = lowerParameter(context, { index, name, type, ir });
    return { value, parameter: { name, typeName, ...rest } };
  });
  return { parameters: lowered.map(({ parameter }) => parameter), values: lowered.map(({ value }) => value) };
}

export function argumentValue(
  { build, arguments: known }: Pick<Context, "build" | "arguments">,
  argument: Argument,
): ValueId {
  let index = known.findIndex(({ name }) => name === argument.name);
  if (index < 0) index = known.push(argument) - 1;
  return build.invariant({ op: "argument", argument: index }, argument.type);
}

function lowerParameter(
  context: Context,
  declaration: Declaration,
): Pick<Parameter, "kind" | "bytes"> & { value: Scalars } {
  const { build, types, memory } = context;
  const { index, name, type, ir } = declaration;
  const handle = /^opencl_(\w+)_t$/.exec(types.resolve(types.resolve(type).baseType).name ?? "")?.[1] ?? "";
  if (handle === "sampler") return { kind: "sampler", value: [build.constant("i64", 0)] };
  if (handle.startsWith("image")) {
    const address = build.addRegion({ name, space: "global", element: texel, parameter: index });
    context.images.set(address, Number(handle["image".length]) + (handle.includes("array") ? 1 : 0));
    return { kind: "image", value: [address] };
  }
  if (ir.type.kind === "pointer" && !ir.byValue) {
    const target = ir.attributes.includes("sret") ? type : types.resolve(type).baseType;
    const value = bufferAddress(context, declaration, name, { target, addressSpace: ir.type.addressSpace });
    return { kind: build.regions.at(-1)!.space === "local" ? "local" : "buffer", value: [value] };
  }

  const bytes = sizeOf(ir.byValue ?? ir.type);
  if (bytes > mostParameterBytes) {
    throw new LimitError(`The parameter ${name} is larger than ${mostParameterBytes} bytes. Pass it by pointer.`);
  }
  const pieces = [...types.fields(type)].map((field) => fieldPiece(context, declaration, field));
  if (!ir.byValue)
    return { kind: "value", bytes, value: slotsOf(ir.type).map((slot) => extractSlot(build, pieces, slot)) };
  const address = privateAddress(context, name, ir.byValue);
  for (const piece of pieces) {
    memory.storeScalars({ address: build.advanceBy(address, piece.firstBit / 8), space: "private" }, [piece.value]);
  }
  if (ir.attributes.includes("readonly")) memory.declareContents(address, pieces);
  return { kind: "value", bytes, value: [address] };
}

function fieldPiece(context: Context, declaration: Declaration, field: SourceField): Piece {
  const { offset, type, unsigned, pointer } = field;
  const name = declaration.name + field.path;
  const value = pointer
    ? bufferAddress(context, declaration, name, pointer)
    : argumentValue(context, { name, type, unsigned, parameter: declaration.index, offset });
  return { firstBit: offset * 8, bits: integerBits(type), type, value };
}

function bufferAddress(
  { build, types, memory, elementTypes }: Context,
  { index, ir }: Declaration,
  name: string,
  { target, addressSpace }: NonNullable<SourceField["pointer"]>,
): ValueId {
  const space = memory.space(addressSpace);
  if (space !== "local") elementTypes.set(build.regions.length, target);
  return build.addRegion({
    name,
    space: space === undefined || space === "private" ? "global" : space,
    element: types.element(target),
    parameter: index,
    ...(ir.attributes.includes("noalias") && !ir.byValue && { restrict: true }),
  });
}
