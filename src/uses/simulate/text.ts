import {
  formatConfiguration,
  formatJoules,
  formatPercent,
  formatQuantity,
  formatSeconds,
  paragraphs,
} from "../../report/format.js";
import { bold } from "../../report/style.js";
import { labelled, table } from "../../report/table.js";
import type { CacheUse, SideReport } from "../../sim/result.js";
import { formatBytes } from "../../support/units.js";
import type { Simulated } from "./simulate.js";

const BAR_WIDTH = 30;

export function simulationText(result: Simulated): string {
  const { kernel, chip, config, seconds, cpu, gpu, dram, transferSeconds } = result;
  return paragraphs(
    `${kernel} on ${chip}: ${bold(formatSeconds(seconds))}, simulated ${result.sampled ? "from a sample" : "in full"}\n${formatConfiguration(config)}`,
    cpu && labelled(sideRows("CPU", result.cpuSeconds, cpu)),
    gpu &&
      labelled([
        ...sideRows("GPU", result.gpuSeconds, gpu),
        [
          "  occupancy",
          `${formatPercent(gpu.occupancy)}, ${gpu.cyclesPerWarpInstruction.toFixed(2)} cycles per warp instruction`,
        ],
      ]),
    labelled([
      ...(transferSeconds > 0 ? [[bold("Link"), `${formatSeconds(transferSeconds)} of transfers`]] : []),
      [bold("DRAM"), `${formatBytes(dram.readBytes)} read, ${formatBytes(dram.writeBytes)} written`],
      [bold("Energy"), `${formatJoules(result.joules)}, of which DRAM ${formatJoules(dram.joules)}`],
    ]),
  );
}

function sideRows(name: string, seconds: number, side: SideReport): string[][] {
  const hitRates = side.caches.filter(({ accesses }) => accesses > 0).map((cache) => `${cache.name} ${hitRate(cache)}`);
  return [
    [bold(name), `${formatSeconds(seconds)}, ${side.bound}-bound`],
    [
      "  busiest",
      `${side.busiest === name.toLowerCase() ? "arithmetic" : side.busiest}, ${formatPercent(side.utilization)} of the time`,
    ],
    ["  hit rates", hitRates.join(", ") || "no accesses"],
    ["  bandwidth", `${formatQuantity(side.dramBytesPerSecond, "bandwidth")} of DRAM`],
  ];
}

function hitRate({ accesses, misses }: CacheUse): string {
  return formatPercent(1 - misses / accesses);
}

/** One row for each design and level. Over levels, the bars draw the occupancy roofline: rate against resident warps. */
export function simulationsText(runs: readonly (Simulated & { readonly set: readonly string[] })[]): string {
  const fastest = Math.min(...runs.map(({ seconds }) => seconds));
  const designs = new Set(runs.map(({ set }) => set.join())).size > 1;
  const rows = runs.map(({ set, config, seconds, dram, gpu, cpu }) => [
    ...(designs ? [set.join(" ")] : []),
    config.gpuLevel,
    formatPercent(config.gpuShare),
    gpu ? formatPercent(gpu.occupancy) : "",
    gpu?.cyclesPerWarpInstruction.toFixed(2) ?? "",
    (gpu ?? cpu)?.bound ?? "",
    formatBytes(dram.readBytes + dram.writeBytes),
    formatSeconds(seconds),
    "█".repeat(Math.max(1, Math.round((BAR_WIDTH * fastest) / seconds))),
  ]);
  const header = ["Level", "On GPU", "Occupancy", "CPWI", "Bound", "DRAM", "Time", "Speed"];
  return paragraphs(
    `${runs[0]!.kernel} on ${runs[0]!.chip}, simulated. CPWI is cycles per warp instruction.`,
    table(designs ? ["Design", ...header] : header, rows),
  );
}
