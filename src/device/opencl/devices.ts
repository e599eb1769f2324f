import { InputError } from "../../support/errors.js";
import { type Handle, infoNumber, infoText, listHandles, noOpenCl, sizes } from "./api.js";

/** What a driver says of its device. */
export interface DeviceFacts {
  readonly name: string;
  readonly vendor: string;
  readonly platform: string;
  readonly driver: string;
  /** Hardware threads, on a CPU. */
  readonly units: number;
  readonly clock: number;
  readonly maxGroupSize: number;
  readonly localBytes: number;
  readonly cacheBytes: number;
  readonly lineBytes: number;
  readonly largestBufferBytes: number;
  readonly vectorFloats: number;
  readonly hasDoubles: boolean;
  readonly sharesHostMemory: boolean;
  /** 0 unless one of NVIDIA's or AMD's extensions gives it. */
  readonly warpWidth: number;
  /** 0 unless Intel's cl_intel_device_attribute_query gives it. */
  readonly unitsPerSubslice: number;
}

export interface Device {
  readonly handle: Handle;
  readonly facts: DeviceFacts;
}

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

export type DeviceKind = keyof typeof DEVICE_TYPES;

/** Every device of a kind, in the loader's order. */
export function findDevices(kind: DeviceKind): Device[] {
  const platforms = listHandles("clGetPlatformIDs");
  if (platforms.length === 0) throw noOpenCl("the loader lists no driver");
  return platforms.flatMap((platform) =>
    listHandles("clGetDeviceIDs", platform, DEVICE_TYPES[kind]).map((handle) => ({
      handle,
      facts: factsOf(handle, infoText("clGetPlatformInfo", platform, PLATFORM_NAME)),
    })),
  );
}

function factsOf(device: Handle, platform: string): DeviceFacts {
  const text = (name: keyof typeof PROPERTIES): string => infoText("clGetDeviceInfo", device, PROPERTIES[name]);
  const number = (name: keyof typeof PROPERTIES): number => infoNumber("clGetDeviceInfo", device, PROPERTIES[name]);
  return {
    name: text("name"),
    vendor: text("vendor"),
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

/** Parts of a CPU device that share no hardware thread. */
export function subDevices(device: Device, counts: readonly number[]): Device[] {
  if (counts.length === 1 && counts[0] === device.facts.units) return [device];
  const handles = listHandles("clCreateSubDevices", device.handle, sizes([PARTITION_BY_COUNTS, ...counts, 0, 0]));
  if (handles.length !== counts.length) {
    const { name, units } = device.facts;
    throw new InputError(
      `The driver of ${name} cannot divide it into sub-devices. Use --cpu ${units}, or install PoCL.`,
    );
  }
  return handles.map((handle, index) => ({ handle, facts: { ...device.facts, units: counts[index]! } }));
}
