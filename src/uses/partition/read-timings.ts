import { readCsv } from "../../support/csv.js";
import { InputError } from "../../support/errors.js";
import type { Timing } from "./next-share.js";

/** Reads a table with the columns `gpuShare` and `seconds`. */
export function readTimings(path: string): Timing[] {
  const { rows } = readCsv(path, "table of timings", ["gpuShare", "seconds"]);
  if (rows.length === 0) throw new InputError(`${path} has no timings below its header.`);
  return rows.map(({ place, number }) => {
    const [gpuShare, seconds] = [number("gpuShare"), number("seconds")];
    if (gpuShare < 0 || gpuShare > 1) throw new InputError(`${place}: gpuShare must be from 0 to 1, not ${gpuShare}.`);
    if (seconds < 0) throw new InputError(`${place}: seconds must be 0 or more, not ${seconds}.`);
    return { gpuShare, seconds };
  });
}
