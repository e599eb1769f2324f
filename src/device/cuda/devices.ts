import type { DeviceFacts, Driver } from "../driver.js";
import { textOf } from "../native.js";
import { call, handleFrom, integerFrom, meaningOf, noCuda, statusOf } from "./api.js";
import { compile } from "./compile.js";
import { CudaQueue } from "./queue.js";

// CUdevice_attribute, in cuda.h.
const ATTRIBUTES = {
  maxGroupSize: 1,
  localBytes: 8,
  warpWidth: 10,
  kilohertz: 13,
  units: 16,
  integrated: 18,
  cacheBytes: 38,
  major: 75,
  minor: 76,
};
const NAME_BYTES = 256;
const LINE_BYTES = 128;
/** From Hopper on, some instructions, such as `wgmma`, are only for a target whose name ends in `a`. */
const FIRST_SPECIFIC_MAJOR = 9;

export const cuda: Driver = {
  languages: ["cuda", "opencl"],
  compile,
  findDevices(kind) {
    if (kind === "cpu") return [];
    const status = statusOf("cuInit", 0);
    if (status !== 0) throw noCuda(`the driver says: ${meaningOf(status)}`);
    return Array.from({ length: integerFrom("cuDeviceGetCount") }, (_, ordinal) => {
      const device = integerFrom("cuDeviceGet", ordinal);
      const facts = factsOf(device);
      return { facts, openQueue: () => new CudaQueue(device, facts) };
    });
  },
};

/** The sizes of local memory and of the largest buffer are those that NVIDIA's OpenCL gives, so that probes are alike. */
function factsOf(device: number): DeviceFacts {
  const number = (name: keyof typeof ATTRIBUTES): number =>
    integerFrom("cuDeviceGetAttribute", ATTRIBUTES[name], device);
  const name = Buffer.alloc(NAME_BYTES);
  call("cuDeviceGetName", name, name.length, device);
  const version = integerFrom("cuDriverGetVersion");
  return {
    name: textOf(name),
    vendor: "NVIDIA Corporation",
    api: "cuda",
    platform: "CUDA",
    driver: `${Math.floor(version / 1000)}.${(version % 1000) / 10}`,
    units: number("units"),
    clock: number("kilohertz") * 1e3,
    maxGroupSize: number("maxGroupSize"),
    localBytes: number("localBytes"),
    cacheBytes: number("cacheBytes"),
    lineBytes: LINE_BYTES,
    largestBufferBytes: Number(handleFrom("cuDeviceTotalMem_v2", device) / 4n),
    vectorFloats: 1,
    hasDoubles: true,
    sharesHostMemory: number("integrated") !== 0,
    warpWidth: number("warpWidth"),
    unitsPerSubslice: 0,
    architecture: `sm_${number("major")}${number("minor")}${number("major") >= FIRST_SPECIFIC_MAJOR ? "a" : ""}`,
  };
}
