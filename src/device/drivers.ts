import { cuda } from "./cuda/devices.js";
import type { Driver, Platform } from "./driver.js";
import { openCl } from "./opencl/devices.js";

/** In order of preference. */
export const DRIVERS: Readonly<Record<Platform, Driver>> = { opencl: openCl, cuda };
