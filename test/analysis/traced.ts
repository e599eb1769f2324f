import { offsetOf, regionOf } from "../../src/trace/observer.js";
import { Tracer } from "../../src/trace/tracer.js";
import { groupCount, volume } from "../../src/workload/workload.js";

/** Runs every group of a launch and counts what the analysis predicts. */
export function countByTracing(workload, warpWidth, lineBytes) {
  const { kernel, launch } = workload;
  const executions = kernel.blocks.map(() => 0);
  const lines = kernel.regions.map(() => new Set());
  const width = Math.min(warpWidth, volume(launch.local));
  /** Per site: the requests of the first warp, all its lanes active, in the first group that makes any. */
  const requests = kernel.sites.map(() => ({ group: -1, offsets: [] }));
  let [group, warp] = [0, 0];
  const observer = {
    warp(index) {
      warp = index;
    },
    barrier() {},
    weigh() {},
    block(block, { count }) {
      executions[block] += count;
    },
    access(site, pointers, { count }) {
      const own = requests[site];
      if (warp === 0 && count === width && (own.group < 0 || own.group === group)) {
        own.group = group;
        own.offsets.push([...pointers.subarray(0, count)].map(offsetOf));
      }
      for (const pointer of pointers.subarray(0, count)) {
        const offset = offsetOf(pointer);
        for (let line = Math.floor(offset / lineBytes); line * lineBytes < offset + kernel.sites[site].bytes; line++) {
          if (line >= 0) lines[regionOf(pointer)]?.add(line);
        }
      }
    },
  };
  const tracer = new Tracer(workload, { mode: "address", warpWidth });
  for (; group < groupCount(launch); group++) tracer.runGroup(group, observer);
  return {
    blockExecutions: executions.map((count) => count / volume(launch.global)),
    requests: requests.map(({ offsets }) => offsets),
    footprints: lines.map(({ size }) => size * lineBytes),
  };
}
