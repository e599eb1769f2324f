import { createRequire } from "node:module";
import type Koffi from "koffi";
import { InputError } from "../../support/errors.js";

/** An OpenCL object. */
export type Handle = bigint;

const LOADERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/System/Library/Frameworks/OpenCL.framework/OpenCL",
  win32: "OpenCL.dll",
};

/** Apple's framework lists Apple's drivers alone, so PoCL needs another loader there. */
export const POCL_INSTALLATION =
  process.platform === "darwin"
    ? "brew install pocl opencl-icd-loader, and set COTUNE_OPENCL to that loader's libOpenCL.dylib"
    : "on Debian or Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd";

export function noOpenCl(missing: string): InputError {
  return new InputError(
    `This needs OpenCL, and ${missing}. Install your GPU vendor's OpenCL driver, and PoCL for the CPU ` +
      `(${POCL_INSTALLATION}). Predicting and simulating need neither.`,
  );
}

/** These return a status. Handles and arrays are all `void *`: arrays are passed as typed arrays. */
const ACTIONS = {
  clGetPlatformIDs: "uint, void *, void *",
  clGetPlatformInfo: "void *, uint, size_t, void *, void *",
  clGetDeviceIDs: "void *, uint64_t, uint, void *, void *",
  clGetDeviceInfo: "void *, uint, size_t, void *, void *",
  clCreateSubDevices: "void *, void *, uint, void *, void *",
  clBuildProgram: "void *, uint, void *, const char *, void *, void *",
  clGetProgramBuildInfo: "void *, void *, uint, size_t, void *, void *",
  clSetKernelArg: "void *, uint, size_t, void *",
  clEnqueueNDRangeKernel: "void *, void *, uint, void *, void *, void *, uint, void *, void *",
  clEnqueueReadBuffer: "void *, void *, uint, size_t, size_t, void *, uint, void *, void *",
  clEnqueueWriteBuffer: "void *, void *, uint, size_t, size_t, void *, uint, void *, void *",
  clEnqueueUnmapMemObject: "void *, void *, void *, uint, void *, void *",
  clGetEventProfilingInfo: "void *, uint, size_t, void *, void *",
  clFlush: "void *",
  clFinish: "void *",
  clReleaseEvent: "void *",
  clReleaseMemObject: "void *",
  clReleaseKernel: "void *",
  clReleaseProgram: "void *",
};

/** These return a handle or an address, and their status through one more parameter. */
const CONSTRUCTORS = {
  clCreateContext: "void *, uint, void *, void *, void *",
  clCreateCommandQueue: "void *, void *, uint64_t",
  clCreateBuffer: "void *, uint64_t, size_t, void *",
  clCreateProgramWithSource: "void *, uint, const char **, void *",
  clCreateKernel: "void *, const char *",
  clEnqueueMapBuffer: "void *, void *, uint, uint64_t, size_t, size_t, uint, void *, void *",
};

/** The statuses that a user's launch can cause, from the OpenCL specification's cl.h. */
const EXPLANATIONS: Readonly<Record<number, string>> = {
  [-4]: "the device is out of memory. Try a smaller launch",
  [-5]: "the device ran out of resources, or the kernel left its buffers. Check --local and the arguments",
  [-6]: "the host is out of memory. Try a smaller launch",
  [-36]: "the kernel failed on the device, as when it leaves its buffers. Check the arguments and the data",
  [-54]: "the device does not take this work-group size. Try a smaller --local",
  [-55]: "the device does not take this work-group shape. Try a smaller --local",
  [-61]: "a buffer is larger than the device allows. Try a smaller launch",
};

type Native = (...args: unknown[]) => unknown;
const natives = new Map<string, Native>();
let library: ReturnType<typeof Koffi.load> | undefined;

function koffi(): typeof Koffi {
  try {
    return createRequire(import.meta.url)("koffi") as typeof Koffi;
  } catch {
    throw new InputError(
      `This needs the koffi package to reach OpenCL, and its binary for ${process.platform}-${process.arch} does not load. ` +
        "Install cotune again on this machine, with its optional dependencies (npm install --include=optional).",
    );
  }
}

function openLoader(): ReturnType<typeof Koffi.load> {
  const named = process.env.COTUNE_OPENCL;
  const loader = named || (LOADERS[process.platform] ?? "libOpenCL.so.1");
  const { load } = koffi();
  try {
    const opened = load(loader);
    opened.func(`int clGetPlatformIDs(${ACTIONS.clGetPlatformIDs})`);
    return opened;
  } catch (error) {
    if (!named) throw noOpenCl(`${loader} was not found (COTUNE_OPENCL names another loader)`);
    throw new InputError(
      `COTUNE_OPENCL names ${named}, which does not load as OpenCL: ${(error as Error).message}. Correct it, or unset it.`,
    );
  }
}

function native(name: string, prototype: string): Native {
  library ??= openLoader();
  if (!natives.has(name)) natives.set(name, library.func(prototype));
  return natives.get(name)!;
}

function check(name: string, status: number): void {
  if (status !== 0)
    throw new InputError(`${name} failed with status ${status}: ${EXPLANATIONS[status] ?? "see the driver's manual"}.`);
}

export function statusOf(name: keyof typeof ACTIONS, ...args: unknown[]): number {
  return native(name, `int ${name}(${ACTIONS[name]})`)(...args) as number;
}

export function call(name: keyof typeof ACTIONS, ...args: unknown[]): void {
  check(name, statusOf(name, ...args));
}

export function create(name: keyof typeof CONSTRUCTORS, ...args: unknown[]): Handle {
  const status = new Int32Array(1);
  const handle = native(name, `void *${name}(${CONSTRUCTORS[name]}, void *)`)(...args, status) as Handle;
  check(name, status[0]!);
  return handle;
}

/** The handles that a listing call gives, whose last parameters are a capacity, an array and a count. */
export function listHandles(name: keyof typeof ACTIONS, ...args: unknown[]): Handle[] {
  const count = new Uint32Array(1);
  if (statusOf(name, ...args, 0, null, count) !== 0 || count[0] === 0) return [];
  const handles = new BigUint64Array(count[0]!);
  call(name, ...args, handles.length, handles, null);
  return [...handles];
}

/** The bytes of one of an object's properties; none if the driver does not know the property. */
function infoBytes(name: keyof typeof ACTIONS, ...args: unknown[]): Buffer {
  const size = new BigUint64Array(1);
  if (statusOf(name, ...args, 0, null, size) !== 0) return Buffer.alloc(0);
  const bytes = Buffer.alloc(Number(size[0]));
  if (bytes.length > 0) call(name, ...args, bytes.length, bytes, null);
  return bytes;
}

export function infoText(name: keyof typeof ACTIONS, ...args: unknown[]): string {
  return infoBytes(name, ...args)
    .toString()
    .replaceAll("\0", "")
    .trim();
}

/** An unsigned property of 4 or 8 bytes; 0 if the driver does not know it. */
export function infoNumber(name: keyof typeof ACTIONS, ...args: unknown[]): number {
  return Number(infoBigInt(name, ...args));
}

export function infoBigInt(name: keyof typeof ACTIONS, ...args: unknown[]): bigint {
  return Buffer.concat([infoBytes(name, ...args)], 8).readBigUInt64LE();
}

/** A `size_t` array. */
export function sizes(values: readonly number[]): BigUint64Array {
  return BigUint64Array.from(values, BigInt);
}

/** Memory that the driver owns, as bytes. */
export function viewOf(address: Handle, bytes: number): Uint8Array {
  return new Uint8Array(koffi().view(address, bytes));
}
