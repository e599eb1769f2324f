// The CPU caches' misses on one thread against cachegrind's for the same geometry. Needs gcc and valgrind.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadChip, loadSubject, simulate } from "../dist/index.js";

const ITEMS = 512;
const N = 600;
/** Each is the body of a loop over k, for work-item i. */
const streams = {
  rows: "sum += a[i * N + k];",
  columns: "sum += a[k * N + i];",
  "strided rows": "sum += a[(i * N + k) * 5];",
  "repeated sweep": "sum += a[k * 20 + i % 4];",
  hashed: "sum += a[((unsigned)(i * N + k) * 2654435761u) >> 15];",
};
const body = (statement) => `float sum = 0; for (int k = 0; k < N; k++) { ${statement} } out[i] = sum;`;
const chip = await loadChip("comet-lake", { set: ["cpu.vectorizer=innermost"] });
const geometry = ({ size, ways, line }) => `${size},${ways},${line}`;
const folder = mkdtempSync(join(tmpdir(), "cotune-"));

function cachegrind(statement) {
  const [source, program, counts] = ["stream.c", "stream", "counts"].map((name) => join(folder, name));
  writeFileSync(
    source,
    `#define N ${N}
     float a[1 << 21] __attribute__((aligned(4096))), out[${ITEMS}];
     __attribute__((noinline)) void stream(void) { for (int i = 0; i < ${ITEMS}; i++) { ${body(statement)} } }
     int main(void) { stream(); return 0; }`,
  );
  execFileSync("gcc", ["-O1", source, "-o", program]);
  const caches = ["--cache-sim=yes", `--D1=${geometry(chip.cpu.l1)}`, `--LL=${geometry(chip.cpu.l2)}`];
  execFileSync("valgrind", ["--tool=cachegrind", ...caches, `--cachegrind-out-file=${counts}`, program], {
    stdio: "ignore",
  });
  // After the line number: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw.
  const events = /^fn=stream\n(.*)$/m.exec(readFileSync(counts, "utf8"))[1].split(" ").slice(1).map(Number);
  return [events[4] + events[7], events[5] + events[8]];
}

console.log("| Stream | First level, ours / cachegrind | Second level, ours / cachegrind |\n|---|---|---|");
for (const [name, statement] of Object.entries(streams)) {
  const text = `__kernel void stream(__global const float *a, __global float *out) { int i = get_global_id(0); ${body(statement)} }`;
  const subject = await loadSubject(
    { file: "stream.cl", text, defines: [`N=${N}`], global: [ITEMS], local: [ITEMS] },
    chip,
  );
  const { caches } = simulate(subject, { cpuThreads: 1, gpuLevel: 0, exact: true }).cpu;
  const cells = cachegrind(statement).map(
    (theirs, level) =>
      `${caches[level].misses} / ${theirs} (${(100 * (caches[level].misses / theirs - 1)).toFixed(2)}%)`,
  );
  console.log(`| ${name} | ${cells.join(" | ")} |`);
}
rmSync(folder, { recursive: true });
