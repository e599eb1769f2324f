// CUDA's driver API. Names, signatures and numbers are those of the toolkit's cuda.h.
import { InputError } from "../../support/errors.js";
import type { Handle } from "../driver.js";
import { type Library, openLibrary } from "../native.js";

/** Each returns a status. Handles and arrays are `void *`, and an address on the device is `uint64_t`. */
const FUNCTIONS = {
  cuInit: "uint",
  cuDriverGetVersion: "void *",
  cuDeviceGetCount: "void *",
  cuDeviceGet: "void *, int",
  cuDeviceGetName: "void *, int, int",
  cuDeviceGetAttribute: "void *, int, int",
  cuDeviceTotalMem_v2: "void *, int",
  cuDevicePrimaryCtxRetain: "void *, int",
  cuCtxSetCurrent: "void *",
  cuStreamCreate: "void *, uint",
  cuStreamSynchronize: "void *",
  cuEventCreate: "void *, uint",
  cuEventRecord: "void *, void *",
  // Drivers before 12.8 lack its _v2, and later ones have both.
  cuEventElapsedTime: "void *, void *, void *",
  cuModuleLoadDataEx: "void *, void *, uint, void *, void *",
  cuModuleUnload: "void *",
  cuModuleGetFunction: "void *, void *, const char *",
  cuModuleGetGlobal_v2: "void *, void *, void *, const char *",
  cuFuncGetAttribute: "void *, int, void *",
  cuFuncSetAttribute: "void *, int, int",
  cuMemAlloc_v2: "void *, size_t",
  cuMemFree_v2: "uint64_t",
  cuMemHostAlloc: "void *, size_t, uint",
  cuMemHostGetDevicePointer_v2: "void *, void *, uint",
  cuMemFreeHost: "void *",
  cuMemcpyHtoDAsync_v2: "uint64_t, void *, size_t, void *",
  cuMemcpyDtoHAsync_v2: "void *, uint64_t, size_t, void *",
  cuMemcpyDtoDAsync_v2: "uint64_t, uint64_t, size_t, void *",
  cuLaunchKernel: "void *, uint, uint, uint, uint, uint, uint, uint, void *, void *, void *",
  cuGetErrorString: "int, _Out_ const char **",
};

type Name = keyof typeof FUNCTIONS;

const CHECK_THE_DATA = "Check the arguments, and give real data with --buffer for every buffer that holds indices";

/** What to do about the statuses that a user's launch can cause. */
const REMEDIES: Readonly<Record<number, string>> = {
  2: "Try a smaller launch",
  222: "Update NVIDIA's driver, or use an older toolkit",
  700: CHECK_THE_DATA,
  710: CHECK_THE_DATA,
  716: CHECK_THE_DATA,
  719: CHECK_THE_DATA,
};

const LIBRARY = process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1";
const natives = new Map<Name, ReturnType<Library>>();
let library: Library | undefined;

export function noCuda(missing: string): InputError {
  return new InputError(
    `This needs an NVIDIA GPU with its driver, and ${missing}. Predicting and simulating need neither.`,
  );
}

export function statusOf(name: Name, ...args: unknown[]): number {
  library ??= openLibrary("CUDA's driver", "COTUNE_CUDA", [LIBRARY], "cuInit");
  if (!library) throw noCuda(`${LIBRARY} was not found (COTUNE_CUDA names another library)`);
  if (!natives.has(name)) natives.set(name, library(`int ${name}(${FUNCTIONS[name]})`));
  return natives.get(name)!(...args) as number;
}

/** In the driver's own words. */
export function meaningOf(status: number): string {
  const text: (string | null)[] = [null];
  statusOf("cuGetErrorString", status, text);
  return `${text[0] ?? "an unknown error"} (status ${status})`;
}

export function check(name: Name, status: number): void {
  if (status === 0) return;
  throw new InputError(
    `CUDA's ${name} failed: ${meaningOf(status)}.${status in REMEDIES ? ` ${REMEDIES[status]}.` : ""}`,
  );
}

export function call(name: Name, ...args: unknown[]): void {
  check(name, statusOf(name, ...args));
}

/** The handle, address or size that a function gives through its first parameter. */
export function handleFrom(name: Name, ...args: unknown[]): Handle {
  const result = new BigUint64Array(1);
  call(name, result, ...args);
  return result[0]!;
}

/** The same for an `int`. */
export function integerFrom(name: Name, ...args: unknown[]): number {
  const result = new Int32Array(1);
  call(name, result, ...args);
  return result[0]!;
}
