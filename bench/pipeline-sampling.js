// Sets a sampled sweep against `--exact`, at every distance of some example pipelines.
import { loadPipeline, planPipeline } from "../dist/index.js";

const errors = { time: [], "DRAM energy": [] };
for (const name of ["canny", "lavamd", "wavelet"]) {
  const pipeline = await loadPipeline({ file: `data/examples/pipelines/${name}.yaml` });
  const sampled = await planPipeline(pipeline, { sweep: true });
  const exact = await planPipeline(pipeline, { sweep: true, exact: true });
  exact.curve.forEach(({ seconds, dram }, at) => {
    errors.time.push(Math.abs(sampled.curve[at].seconds / seconds - 1));
    errors["DRAM energy"].push(Math.abs(sampled.curve[at].dram.joules / dram.joules - 1));
  });
}
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
for (const [measure, all] of Object.entries(errors)) {
  const mean = all.reduce((sum, error) => sum + error, 0) / all.length;
  console.log(
    `${measure}: ${percent(mean)} on average and ${percent(Math.max(...all))} at most, over ${all.length} distances`,
  );
}
