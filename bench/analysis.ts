import type { Command } from "commander";
import { sum } from "simple-statistics";
import { analyze } from "../src/analysis/analyze.js";
import { features, loadSubject, type Subject, type WorkloadSpec } from "../src/index.js";
import { offsetOf, regionOf } from "../src/trace/observer.js";
import { Tracer } from "../src/trace/tracer.js";
import { kernelFile } from "./shared/h100-workloads.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";
import { wallSeconds } from "./shared/timing.js";

const LAUNCHES: Record<string, (n: number) => Partial<WorkloadSpec>> = {
  gemm: (n) => ({ global: [n, n], local: [16, 16], args: { width: n, height: n, depth: n } }),
  stencil5: (n) => ({ global: [n, n], local: [16, 16], args: { width: n, height: n } }),
  triangular: (n) => ({ global: n * n, local: 256, args: { n: n * n } }),
  hash_gather: (n) => ({ global: n * n, local: 256, args: { n: n * n, mask: 2 ** 20 - 1, lookups: 4 } }),
  spmv_ell: (n) => ({ global: n * n, local: 256, args: { n: n * n, slots: 4 } }),
};

function leastMilliseconds({ workload, chip }: Subject): string {
  const times = Array.from({ length: 20 }, () => wallSeconds(() => analyze(workload, chip).accesses));
  return (1e3 * Math.min(...times)).toFixed(1);
}

/** The analysis's accesses and footprint, each over that of a trace of every group. */
function overTrace(subject: Subject): string[] {
  const { workload, chip } = subject;
  const { lineBytes, groups, global, accesses, footprintBytes } = features(subject);
  const lines = workload.kernel.regions.map(() => new Set<number>());
  let traced = 0;
  const tracer = new Tracer(workload, { mode: "address", warpWidth: chip.gpu.warpWidth });
  for (let group = 0; group < groups; group++) {
    tracer.runGroup(group, {
      warp() {},
      block() {},
      barrier() {},
      weigh() {},
      access(_site, pointers, { count }) {
        traced += count;
        for (const pointer of pointers.subarray(0, count))
          lines[regionOf(pointer)]!.add(Math.floor(offsetOf(pointer) / lineBytes));
      },
    });
  }
  const predicted = global.reduce((a, b) => a * b) * sum(accesses.map((access) => access.executionsPerItem));
  const footprint = lineBytes * sum(lines.map(({ size }) => size));
  return [predicted / traced, footprintBytes / footprint].map((ratio) => ratio.toFixed(3));
}

async function run(): Promise<void> {
  printHeader("Kernel", "ms, 4,096 work-items", "ms, 268 million", "Accesses over traced", "Footprint over traced");
  for (const [name, launch] of subset(Object.entries(LAUNCHES), ([name]) => name)) {
    const load = (n: number): Promise<Subject> =>
      loadSubject({ ...launch(n), file: kernelFile(`${name}.cl`), chip: "comet-lake" });
    const [small, large] = [await load(64), await load(16_384)];
    printRow(`\`${name}\``, leastMilliseconds(small), leastMilliseconds(large), ...overTrace(small));
  }
}

export default (command: Command): Command => command.action(run);
