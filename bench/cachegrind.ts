import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { type Chip, loadChip, loadSubject, simulate } from "../src/index.js";
import { scratchFolder } from "./shared/files.js";
import { subset } from "./shared/subset.js";
import { percent, printHeader, printRow } from "./shared/table.js";

const ITEMS = 512;
const N = 600;
/** Each is the body of a loop over k, for work-item i. */
const STREAMS = {
  rows: "sum += a[i * N + k];",
  columns: "sum += a[k * N + i];",
  "strided rows": "sum += a[(i * N + k) * 5];",
  "repeated sweep": "sum += a[k * 20 + i % 4];",
  hashed: "sum += a[((unsigned)(i * N + k) * 2654435761u) >> 15];",
};

const geometry = ({ size, ways, line }: Chip["cpu"]["l1"]): string => `${size},${ways},${line}`;

/** The misses at the first and second levels. */
function cachegrind(body: string, { cpu }: Chip): number[] {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "stream.c"),
    `#define N ${N}
     float a[1 << 21] __attribute__((aligned(4096))), out[${ITEMS}];
     __attribute__((noinline)) void stream(void) { for (int i = 0; i < ${ITEMS}; i++) { ${body} } }
     int main(void) { stream(); return 0; }`,
  );
  execFileSync("gcc", ["-O1", "stream.c", "-o", "stream"], { cwd });
  const caches = ["--cache-sim=yes", `--D1=${geometry(cpu.l1)}`, `--LL=${geometry(cpu.l2)}`];
  const args = ["--tool=cachegrind", ...caches, "--cachegrind-out-file=counts", "./stream"];
  execFileSync("valgrind", args, { cwd, stdio: "pipe" });
  // After the line number: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw.
  const counts = /^fn=stream\n\d+ (.*)$/m.exec(readFileSync(join(cwd, "counts"), "utf8"))![1]!;
  const events = counts.split(" ").map(Number);
  return [events[4]! + events[7]!, events[5]! + events[8]!];
}

async function run(): Promise<void> {
  const chip = await loadChip("comet-lake", { set: ["cpu.vectorizer=innermost"] });
  printHeader("Stream", "First level, ours / cachegrind", "Second level, ours / cachegrind");
  for (const [name, statement] of subset(Object.entries(STREAMS), ([name]) => name)) {
    const body = `float sum = 0; for (int k = 0; k < N; k++) { ${statement} } out[i] = sum;`;
    const text = `__kernel void stream(__global const float *a, __global float *out) { int i = get_global_id(0); ${body} }`;
    const spec = { file: "stream.cl", text, defines: [`N=${N}`], global: ITEMS, local: 256 };
    const { caches } = simulate(await loadSubject(spec, chip), { cpuThreads: 1, gpuLevel: 0, exact: true }).cpu!;
    const cells = cachegrind(body, chip).map((theirs, level) => {
      const { misses } = caches[level]!;
      return `${misses} / ${theirs} (${percent(misses / theirs - 1, 2)})`;
    });
    printRow(name, ...cells);
  }
}

export default (command: Command): Command => command.action(run);
