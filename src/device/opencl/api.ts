import { InputError } from "../../support/errors.js";
import { Declined, type Handle } from "../driver.js";
import { type Library, openLibrary } from "../native.js";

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
  clEnqueueCopyBuffer: "void *, void *, void *, size_t, size_t, size_t, uint, void *, void *",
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

const REFUSED_SHAPES = [-54, -55];

let library: Library | undefined;

function native(prototype: string): ReturnType<Library> {
  const loader = LOADERS[process.platform] ?? "libOpenCL.so.1";
  library ??= openLibrary("OpenCL", "COTUNE_OPENCL", [loader], "clGetPlatformIDs");
  if (!library) throw noOpenCl(`${loader} was not found (COTUNE_OPENCL names another loader)`);
  return library(prototype);
}

function check(name: string, status: number): void {
  if (status === 0) return;
  const Refusal = REFUSED_SHAPES.includes(status) ? Declined : InputError;
  throw new Refusal(`${name} failed with status ${status}: ${EXPLANATIONS[status] ?? "see the driver's manual"}.`);
}

export function statusOf(name: keyof typeof ACTIONS, ...args: unknown[]): number {
  return native(`int ${name}(${ACTIONS[name]})`)(...args) as number;
}

export function call(name: keyof typeof ACTIONS, ...args: unknown[]): void {
  check(name, statusOf(name, ...args));
}

export function create(name: keyof typeof CONSTRUCTORS, ...args: unknown[]): Handle {
  const status = new Int32Array(1);
  const handle = native(`void *${name}(${CONSTRUCTORS[name]}, void *)`)(...args, status) as Handle;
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
