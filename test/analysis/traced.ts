import { groupCount, volume } from "../../src/kernel/workload.js";
import { offsetOf, regionOf } from "../../src/trace/observer.js";
import { Tracer } from "../../src/trace/tracer.js";

/** Runs every group of a launch and counts what the analysis predicts. */
export function countByTracing(workload, warpWidth, lineBytes) {
  const { kernel, launch } = workload;
  const executions = kernel.blocks.map(() => 0);
  const lines = kernel.regions.map(() => new Set());
  const observer = {
    warp() {},
    barrier() {},
    weigh() {},
    block(block, { count }) {
      executions[block] += count;
    },
    access(site, pointers, { count }) {
      for (const pointer of pointers.subarray(0, count)) {
        const offset = offsetOf(pointer);
        for (let line = Math.floor(offset / lineBytes); line * lineBytes < offset + kernel.sites[site].bytes; line++) {
          if (line >= 0) lines[regionOf(pointer)]?.add(line);
        }
      }
    },
  };
  const tracer = new Tracer(workload, { mode: "address", warpWidth });
  for (let group = 0; group < groupCount(launch); group++) tracer.runGroup(group, observer);
  return {
    blockExecutions: executions.map((count) => count / volume(launch.global)),
    footprints: lines.map(({ size }) => size * lineBytes),
  };
}
