import type { Chip } from "../chip/chip.js";
import type { DeviceFacts } from "./driver.js";

/**
 * A GPU's compute units as a chip file counts them, which is not what every driver reports.
 *
 * Intel's counts execution units (`maxComputUnits = EUCount` in compute-runtime). A subslice has 8 of them up to Gen11
 * and 16 in Gen12 (oneAPI GPU Optimization Guide), and some may be fused off.
 *
 * AMD's, which name a device `gfxNNNN`, count pairs of units from gfx10 on, unless GPU_ENABLE_WGP_MODE is off
 * (`enableWgpMode_` in ROCclr's rocsettings.cpp and rocdevice.cpp).
 */
export function gpuUnits({ name, vendor, units, unitsPerSubslice }: DeviceFacts): number {
  if (/intel/i.test(vendor)) {
    const isGen12 = /\bXe\b|Gen12|UHD Graphics 7\d\d/.test(name);
    return Math.ceil(units / (unitsPerSubslice || (isGen12 ? 16 : 8)));
  }
  const countsPairs = /^gfx1\d{3}/.test(name) && !/^(0|false)$/.test(process.env.GPU_ENABLE_WGP_MODE ?? "");
  return countsPairs ? 2 * units : units;
}

/** Whether GPU levels that are counted for the chip hold on the device. */
export function describesGpu({ gpu }: Chip, device: DeviceFacts): boolean {
  return gpuUnits(device) === gpu.units && device.sharesHostMemory === !gpu.discrete;
}
