import { join } from "node:path";
import type { Command } from "commander";
import { predict } from "../src/uses/predict/predict.js";
import { loadSubject } from "../src/uses/subject.js";
import { example } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const SIZE = 4096;

/** The launches of that project's `runner.cu`, and the GFLOP/s that its README gives for an RTX A6000. */
const KERNELS = [
  { file: "1_naive", kernel: "sgemm_naive", tile: 32, block: [32, 32], published: 309.0 },
  {
    file: "2_kernel_global_mem_coalesce",
    kernel: "sgemm_global_mem_coalesce<32>",
    tile: 32,
    block: [1024],
    published: 1986.5,
  },
  {
    file: "3_kernel_shared_mem_blocking",
    kernel: "sgemm_shared_mem_block<32>",
    tile: 32,
    block: [1024],
    published: 2980.3,
  },
  {
    file: "4_kernel_1D_blocktiling",
    kernel: "sgemm1DBlocktiling<64, 64, 8, 8>",
    tile: 64,
    block: [512],
    published: 8474.7,
  },
  {
    file: "5_kernel_2D_blocktiling",
    kernel: "sgemm2DBlocktiling<128, 128, 8, 8, 8>",
    tile: 128,
    block: [256],
    published: 15971.7,
  },
  {
    file: "6_kernel_vectorize",
    kernel: "sgemmVectorize<128, 128, 8, 8, 8>",
    tile: 128,
    block: [256],
    published: 18237.3,
  },
  {
    file: "7_kernel_resolve_bank_conflicts",
    kernel: "sgemmResolveBankConflicts<128, 128, 8, 8, 8>",
    tile: 128,
    block: [256],
    published: 16213.4,
  },
  {
    file: "8_kernel_bank_extra_col",
    kernel: "sgemmResolveBankExtraCol<128, 128, 8, 8, 8>",
    tile: 128,
    block: [256],
    published: 16459.2,
  },
  {
    file: "9_kernel_autotuned",
    kernel: "sgemmAutotuned<128, 128, 16, 8, 8>",
    tile: 128,
    block: [256],
    published: 19721.0,
  },
  {
    file: "10_kernel_warptiling",
    kernel: "sgemmWarptiling<128, 128, 16, 64, 64, 4, 8, 4, 128>",
    tile: 128,
    block: [128],
    published: 21779.3,
  },
];

async function run(folder: string): Promise<void> {
  printHeader("Kernel", "Registers", "Predicted GFLOP/s", "Published", "Ratio");
  for (const { file, kernel, tile, block, published } of subset(KERNELS, (each) => each.file)) {
    const launch = {
      grid: [SIZE / tile, SIZE / tile],
      block,
      args: { M: SIZE, N: SIZE, K: SIZE },
      only: "gpu",
      dataOn: "device",
      warm: true,
    } as const;
    const subject = await loadSubject({
      file: join(folder, "src", "kernels", `${file}.cuh`),
      kernel,
      ...launch,
      chip: example("a6000.yaml"),
    });
    const rate = (2 * SIZE ** 3) / (await predict(subject)).plain.seconds / 1e9;
    printRow(
      file.split("_")[0]!,
      subject.analysis.registers,
      rate.toFixed(0),
      published,
      (rate / published).toFixed(2),
    );
  }
}

export default (command: Command): Command =>
  command.argument("<folder>", "a checkout of siboehm/SGEMM_CUDA").action(run);
