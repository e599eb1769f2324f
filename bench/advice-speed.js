// Times prediction, and with --train the training too, which takes minutes. Prints Markdown.
// Usage: node bench/advice-speed.js [--train]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median } from "simple-statistics";
import { rank } from "../dist/advise/predict/ranking.js";
import { loadSubject } from "../dist/index.js";
import { shippedModel } from "../dist/learn/model-file.js";
import { packageFile } from "../dist/support/package-files.js";

const EXAMPLES = ["blend", "heat", "matmul", "dot", "spmv", "particles", "nearest"];
const WARM_UP = 150;
const REPEATS = 15;
const files = EXAMPLES.map((name) => packageFile("data", "examples", `${name}.yaml`));
const scratch = mkdtempSync(join(tmpdir(), "cotune-bench-"));
const emptyCache = () => join(scratch, `cache-${readdirSync(scratch).length}`);

function secondsOf(job) {
  const start = performance.now();
  job();
  return (performance.now() - start) / 1000;
}

function cotune(cache, ...args) {
  const env = { ...process.env, COTUNE_CACHE: cache };
  return secondsOf(() =>
    execFileSync(process.execPath, [packageFile("dist", "bin", "cotune.js"), ...args], { env, stdio: "ignore" }),
  );
}

const [ranking, cached, fresh] = [[], [], []];
for (const file of files) {
  const subject = await loadSubject({ file });
  const model = await shippedModel(subject.chip);
  const times = Array.from({ length: WARM_UP + REPEATS }, () => secondsOf(() => rank(subject, model, "time")));
  ranking.push(1000 * median(times.slice(WARM_UP)));
  const cache = emptyCache();
  fresh.push(cotune(cache, "predict", file));
  cached.push(median(Array.from({ length: 5 }, () => cotune(cache, "predict", file))));
}

const report = (what, times, unit) =>
  console.log(`| ${what} | ${median(times).toFixed(2)} ${unit} | ${Math.max(...times).toFixed(2)} ${unit} |`);
console.log("| What | Median | Slowest |\n| --- | --- | --- |");
report("Ranking all configurations, in a warm process", ranking, "ms");
report("`predict`, kernel cached", cached, "s");
report("`predict`, new kernel", fresh, "s");
for (const flags of process.argv.includes("--train") ? [["--quick"], []] : []) {
  const minutes = cotune(emptyCache(), "train", "--out", join(scratch, "model.json"), ...flags) / 60;
  report(`\`${["train", ...flags].join(" ")}\`, nothing cached`, [minutes], "min");
}
rmSync(scratch, { recursive: true });
