import type { Chip } from "../../chip/chip.js";
import type { Calibration } from "../../device/calibration/calibrate.js";
import { formatQuantity, formatSeconds, paragraphs } from "../../report/format.js";
import { labelled } from "../../report/table.js";
import { formatBytes } from "../../support/units.js";
import { counted } from "../../support/wording.js";

/** What was found, in brief, and what to do next with the chip file at `path`. */
export function calibrationText({ chip, findings }: Calibration, path: string): string {
  const found = (part: string): boolean => findings.some(({ field }) => field.startsWith(part));
  const probed = findings.filter(({ origin }) => origin === "probed").length;
  return paragraphs(
    chip.description,
    labelled([...(found("cpu.") ? cpuRows(chip) : []), ...(found("gpu.") ? gpuRows(chip) : [])]),
    `Wrote ${path}: ${probed} values are probed, ${findings.length - probed} reported, and the rest assumed. ` +
      "Give it to cotune train as --chip.",
  );
}

const gigahertz = (clock: number): string => formatQuantity(clock, "frequency");
const rate = (bandwidth: number): string => formatQuantity(bandwidth, "bandwidth");

function cachesText(...caches: readonly ({ size: number; latency: number } | undefined)[]): string {
  return caches
    .flatMap((cache) => (cache ? `${formatBytes(cache.size)} in ${formatSeconds(cache.latency)}` : []))
    .join(", ");
}

function cpuRows({ cpu, llc, dram }: Chip): string[][] {
  return [
    ["CPU", `${counted(cpu.cores, "core")} at ${gigahertz(cpu.clock)}, launch ${formatSeconds(cpu.launchLatency)}`],
    ["  caches", cachesText(cpu.l1, cpu.l2, llc)],
    ["  memory", rate(dram.bandwidth)],
  ];
}

function gpuRows({ gpu }: Chip): string[][] {
  const { units, lanes, clock, launchLatency, discrete } = gpu;
  return [
    [
      "GPU",
      `${counted(units, "unit")} of ${lanes} lanes at ${gigahertz(clock)}, launch ${formatSeconds(launchLatency)}`,
    ],
    ["  caches", cachesText(gpu.l1, gpu.l2)],
    ...(discrete ? [["  memory", `${rate(discrete.dram.bandwidth)}, link ${rate(discrete.link.bandwidth)}`]] : []),
  ];
}
