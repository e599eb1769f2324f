import { join } from "node:path";
import type { Command } from "commander";
import { loadSubject, simulate } from "../src/index.js";
import { publicFolder, readRows } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const ITEMS = 2 ** 22;
const STEPS = 512;
const text = `
__kernel void read(__global const float4 *in, __global float *out) {
  size_t at = get_group_id(0) * get_local_size(0) * 16 + get_local_id(0);
  float4 sum = 0;
  for (int k = 0; k < 16; k++) sum += in[at + k * get_local_size(0)];
  out[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}
__kernel void multiply(__global float *out, float a) {
  float8 x = (float8)(0, 1, 2, 3, 4, 5, 6, 7) + get_local_id(0), y = x + a, z = y + a, w = z + a;
  for (int k = 0; k < ${STEPS}; k++) { x = x * a + a; y = y * a + a; z = z * a + a; w = w * a + a; }
  x += y + z + w;
  out[get_global_id(0)] = x.s0 + x.s1 + x.s2 + x.s3 + x.s4 + x.s5 + x.s6 + x.s7;
}
__kernel void integers(__global int *out, int a) {
  int4 x = (int4)(0, 1, 2, 3) + (int)get_local_id(0), y = x + a;
  for (int k = 0; k < 4 * ${STEPS}; k++) { x = y * x + y; y = x * y + x; }
  out[get_global_id(0)] = y.x + y.y + y.z + y.w;
}`;

// Where clpeak ran on a sibling, the preset takes that machine's clock and memory.
const MATCHES = [
  { chip: "kaveri", device: "gpu", name: "Spectre" },
  { chip: "kaveri", device: "cpu", name: "AMD A10-7850K", driver: "1.2.0.117" },
  { chip: "comet-lake", device: "gpu", name: "[0x9bc4]", set: ["gpu.clock=1.2GHz", "dram.bandwidth=46.9GB/s"] },
  { chip: "skylake", device: "gpu", name: "Gen9 HD Graphics NEO" },
];

type Row = Record<"device" | "driver", string> &
  Record<"bandwidth_best_gbps" | "fp32_best_gflops" | "int32_best_giops", number>;

const beside = (simulated: number, measured: number): string =>
  !measured ? "" : `${simulated.toFixed(1)} / ${measured} (${Math.round(100 * (simulated / measured - 1))}%)`;

async function run(folder: string): Promise<void> {
  const rows = readRows<Row>(join(folder, "clpeak-integrated.csv"));
  printHeader("Preset", "clpeak's device", "GB/s, simulated / measured", "GFLOP/s", "GIOP/s");
  for (const { chip, device, name, driver = "", set } of subset(MATCHES, ({ chip }) => chip)) {
    const row = rows.find((each) => each.device.includes(name) && each.driver.startsWith(driver))!;
    const seconds = async (kernel: string): Promise<number> => {
      const subject = await loadSubject({ file: "peaks.cl", text, kernel, global: ITEMS, local: 256, chip, set });
      return simulate(subject, device === "cpu" ? { gpuLevel: 0 } : { cpuThreads: 0 }).seconds;
    };
    const bandwidth = beside((ITEMS * 16 * 16) / (await seconds("read")) / 1e9, row.bandwidth_best_gbps);
    const arithmetic = beside((ITEMS * STEPS * 64) / (await seconds("multiply")) / 1e9, row.fp32_best_gflops);
    printRow(
      `\`${chip}\` ${device.toUpperCase()}`,
      row.device,
      bandwidth,
      arithmetic,
      beside((ITEMS * STEPS * 64) / (await seconds("integers")) / 1e9, row.int32_best_giops),
    );
  }
}

export default (command: Command): Command => command.addArgument(publicFolder("<folder>")).action(run);
