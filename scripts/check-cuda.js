// Checks the CUDA driver on a real GPU, which the tests' stand-in cannot. Build first. It takes about half a minute.
import { timeKernels } from "../dist/device/bare-trials.js";
import { Trials } from "../dist/device/trials.js";
import { loadSubject } from "../dist/index.js";

function report(what, isRight, result) {
  console.log(isRight ? "ok   " : "WRONG", what, JSON.stringify(result));
  if (!isRight) process.exitCode = 1;
}

const source = `extern "C" __global__ void k(const float *a, const int *index, float *b, int n) {
  extern __shared__ float staged[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (!(a[i] >= 0 && a[i] < 1) || index[i] != i) __trap();
  if (n < 0) b[1LL << 40] = 0;
  if (n > 0) b[i] = ((volatile float *)staged)[n - 1];
  else b[i] = a[i];
}`;
const launch = (items, n = 0, block = 256) => ({
  kernel: "k",
  grid: [items / block],
  block: [block],
  sharedBytes: 4 * Math.max(0, n),
  arguments: [
    { key: "a", bytes: 4 * items, fill: { kind: "floats", type: "f32" } },
    { key: "index", bytes: 4 * items, fill: { kind: "iota", step: 1 } },
    { key: "b", bytes: 4 * items, fill: { kind: "zeros" } },
    { type: "i32", value: n },
  ],
});
const cases = [
  ["a tiny launch", launch(256), ({ seconds }) => seconds < 1e-5],
  ["60 KB of shared memory", launch(256, 15_000), ({ sharedBytes }) => sharedBytes === 60_000],
  ["too large a block", launch(2048, 0, 2048), ({ failure }) => /does not take/.test(failure)],
  ["a fault", launch(256, -1), ({ failure }) => /illegal/.test(failure)],
  ...Array(3).fill(["768 MiB moved", launch(2 ** 26), ({ seconds }) => seconds > 1e-4]),
];
let since = performance.now();
const kernels = [{ source, launches: cases.map(([, given]) => given) }];
for await (const result of timeKernels(kernels, { budgetSeconds: 0.015 })) {
  const [what, , isRight] = cases[result.launch];
  report(`${what}, in ${Math.round(performance.now() - since)} ms:`, isRight(result), result);
  since = performance.now();
}

const trials = await Trials.open({}, "cuda");
for (const [what, local, factor, isRight] of [
  ["a template with a struct and a variable", 64, 2, ({ seconds }) => seconds > 0],
  ["another block size", 128, 2, ({ outputs }) => outputs?.identical],
  ["another factor", 64, 3, ({ outputs }) => outputs?.mismatch?.expected === "11"],
]) {
  const subject = await loadSubject({
    file: "test/device/cuda/kernels.cu",
    kernel: "scale<float, 4>",
    global: 4096,
    local,
    args: { "view.tag": 9, "view.n": 4096, factor },
    buffers: { "view.data": "iota", bias: "iota" },
  });
  const result = await trials.time(subject, { check: true });
  report(`${what}:`, isRight(result), result);
}
trials.close();
