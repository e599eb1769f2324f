// A launch's arguments, before and after its buffers have a place on a device.
import type { Region } from "../kernel/program.js";
import { scalarBytes } from "../kernel/scalars.js";
import { InputError } from "../support/errors.js";
import { writeScalar } from "../trace/memory.js";
import type { BufferBinding, Workload } from "../workload/workload.js";
import type { Handle, KernelArgument, Range } from "./driver.js";
import type { DeviceLaunch, Job } from "./job.js";

/** Buffers go by their numbers, which for a workload are those of its regions. A struct may hold pointers to some. */
export type LaunchArgument =
  | { readonly buffer: number }
  | { readonly localBytes: number }
  | { readonly value: Uint8Array; readonly pointers?: readonly { readonly offset: number; readonly buffer: number }[] };

const POINTER_BYTES = 8;

export function argumentsOf(
  { workload, regionBytes }: Job,
  { addedArgs }: Pick<DeviceLaunch, "addedArgs">,
): LaunchArgument[] {
  const { parameters, regions } = workload.kernel;
  const own = parameters.map(({ name, kind }, index): LaunchArgument => {
    if (kind === "local") return { localBytes: regionBytes.get(name) || 1 };
    return kind === "value"
      ? valueOf(workload, index)
      : { buffer: regions.findIndex(({ parameter }) => parameter === index) };
  });
  return [
    ...own,
    ...Object.values(addedArgs).map((value) => ({ value: new Uint8Array(Uint32Array.of(value).buffer) })),
  ];
}

function valueOf({ kernel, argumentValues, source }: Workload, index: number): LaunchArgument {
  const { name, bytes = 0 } = kernel.parameters[index]!;
  const value = new Uint8Array(bytes);
  const gaps = new Set(Array.from({ length: Math.floor(bytes / POINTER_BYTES) }, (_, word) => word));
  kernel.arguments.forEach(({ parameter, type, offset }, argument) => {
    if (parameter !== index) return;
    writeScalar(new DataView(value.buffer), type, offset, argumentValues[argument]!);
    for (const byte of [offset, offset + scalarBytes(type) - 1]) gaps.delete(Math.floor(byte / POINTER_BYTES));
  });
  const buffers = kernel.regions.flatMap(({ parameter }, region) => (parameter === index ? region : []));
  // PTX does not describe a struct, so there a field goes by its offset.
  if (kernel.compiler.name !== "embedded")
    return {
      value,
      pointers: buffers.map((buffer) => ({
        buffer,
        offset: Number(kernel.regions[buffer]!.name.slice(name.length + 1)),
      })),
    };
  // Pointers take the words that the scalars leave free, in order. Padding can only follow them in a run of such words.
  const words = [...gaps];
  const isOneRun = words.length > buffers.length && words.at(-1)! - words[0]! < words.length;
  if (buffers.length > 0 && words.length !== buffers.length && !isOneRun)
    throw new InputError(`${source.path}: padding hides where the pointers in ${name} lie. Give --compiler nvcc.`);
  return { value, pointers: buffers.map((buffer, at) => ({ buffer, offset: words[at]! * POINTER_BYTES })) };
}

export function boundArguments(
  args: readonly LaunchArgument[],
  bufferOf: (buffer: number) => Handle | undefined,
): KernelArgument[] {
  return args.map((argument) => {
    if ("localBytes" in argument) return argument;
    if ("buffer" in argument) return bufferOf(argument.buffer) ?? 0n;
    const value = new DataView(new Uint8Array(argument.value).buffer);
    for (const { offset, buffer } of argument.pointers ?? []) value.setBigUint64(offset, bufferOf(buffer) ?? 0n, true);
    return value;
  });
}

/** Every `extern __shared__` array starts at the same address, so the launch needs the largest. */
export function rangeOf(
  { workload: { kernel, localBytes }, regionBytes }: Job,
  { global, local, offset }: DeviceLaunch,
): Range {
  if (kernel.language !== "cuda") return { global, local, offset };
  const dynamic = kernel.regions.filter(({ space, bytes }) => space === "local" && bytes === undefined);
  const sharedBytes = Math.max(0, ...localBytes.values(), ...dynamic.map(({ name }) => regionBytes.get(name)!));
  return { global, local, offset, sharedBytes };
}

/** What a buffer or a variable holds before the launch. */
export function bindingOf({ buffers }: Workload, { name, initial }: Region): BufferBinding {
  return (
    buffers.get(name) ?? {
      contents: { kind: "data", bytes: initial ?? new Uint8Array(), origin: name },
      assumed: false,
    }
  );
}
