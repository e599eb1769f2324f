import { InputError } from "../../support/errors.js";
import type { Device, DeviceFacts, Driver, Handle } from "../driver.js";
import { infoNumber, infoText, listHandles, noOpenCl, sizes } from "./api.js";
import { OpenClQueue } from "./queue.js";

// From the OpenCL specification's cl.h and cl_ext.h.
const DEVICE_TYPES = { cpu: 2, gpu: 4 };
const PLATFORM_NAME = 0x0902;
const PARTITION_BY_COUNTS = 0x1087;
const PROPERTIES = {
  units: 0x1002,
  maxGroupSize: 0x1004,
  megahertz: 0x100c,
  largestBufferBytes: 0x1010,
  lineBytes: 0x101d,
  cacheBytes: 0x101e,
  localBytes: 0x1023,
  name: 0x102b,
  vendor: 0x102c,
  driver: 0x102d,
  doubleConfig: 0x1032,
  sharesHostMemory: 0x1035,
  vectorFloats: 0x103a,
  nvidiaWarpWidth: 0x4003,
  amdWarpWidth: 0x4043,
  intelUnitsPerSubslice: 0x4254,
};

export const openCl: Driver = {
  languages: ["opencl"],
  findDevices(kind) {
    const platforms = listHandles("clGetPlatformIDs");
    if (platforms.length === 0) throw noOpenCl("the loader lists no driver");
    return platforms.flatMap((platform) =>
      listHandles("clGetDeviceIDs", platform, DEVICE_TYPES[kind]).map((handle) =>
        deviceOf(handle, factsOf(handle, infoText("clGetPlatformInfo", platform, PLATFORM_NAME))),
      ),
    );
  },
};

function deviceOf(handle: Handle, facts: DeviceFacts): Device {
  return {
    facts,
    openQueue: () => new OpenClQueue(handle, facts),
    divide: (counts) => subDevices(handle, facts, counts),
  };
}

function factsOf(device: Handle, platform: string): DeviceFacts {
  const text = (name: keyof typeof PROPERTIES): string => infoText("clGetDeviceInfo", device, PROPERTIES[name]);
  const number = (name: keyof typeof PROPERTIES): number => infoNumber("clGetDeviceInfo", device, PROPERTIES[name]);
  return {
    name: text("name"),
    vendor: text("vendor"),
    api: "opencl",
    platform,
    driver: text("driver"),
    units: number("units"),
    clock: number("megahertz") * 1e6,
    maxGroupSize: number("maxGroupSize"),
    localBytes: number("localBytes"),
    cacheBytes: number("cacheBytes"),
    lineBytes: number("lineBytes"),
    largestBufferBytes: number("largestBufferBytes"),
    vectorFloats: number("vectorFloats"),
    hasDoubles: number("doubleConfig") !== 0,
    sharesHostMemory: number("sharesHostMemory") !== 0,
    warpWidth: number("nvidiaWarpWidth") || number("amdWarpWidth"),
    unitsPerSubslice: number("intelUnitsPerSubslice"),
  };
}

function subDevices(whole: Handle, facts: DeviceFacts, counts: readonly number[]): Device[] {
  if (counts.length === 1 && counts[0] === facts.units) return [deviceOf(whole, facts)];
  const handles = listHandles("clCreateSubDevices", whole, sizes([PARTITION_BY_COUNTS, ...counts, 0, 0]));
  if (handles.length !== counts.length) {
    const { name, units } = facts;
    throw new InputError(
      `The driver of ${name} cannot divide it into sub-devices. Use --cpu ${units}, or install PoCL.`,
    );
  }
  return handles.map((handle, index) => deviceOf(handle, { ...facts, units: counts[index]! }));
}
