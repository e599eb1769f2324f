import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { stringify } from "csv-stringify/sync";
import { geometricMean } from "simple-statistics";
import { loadPipeline, measurePipeline } from "../src/index.js";
import { packageFile } from "../src/support/package-files.js";
import { subset } from "./shared/subset.js";
import { printHeader, printRow } from "./shared/table.js";

const FOLDER = packageFile("data", "evaluation", "pipelines");

async function run({ out }: { out?: string }): Promise<void> {
  const timings = [];
  printHeader("Pipeline", "Best", "Advice", "Of best", "Unpipelined");
  const files = subset(readdirSync(FOLDER).filter((name) => name.endsWith(".yaml")));
  for (const device of ["cpu", "gpu"]) {
    const scores: number[][] = [];
    for (const name of files.filter((name) => name.endsWith(`-${device}.yaml`))) {
      const pipeline = await loadPipeline({ file: join(FOLDER, name) });
      const { curve, best, runAhead, seconds, unpipelinedSeconds } = await measurePipeline(pipeline, { sweep: true });
      if (curve.some(({ outputsMatch }) => !outputsMatch)) throw new Error(`${name} changes its outputs.`);
      scores.push([best.seconds / seconds, best.seconds / unpipelinedSeconds]);
      printRow(name, best.runAhead, runAhead, ...scores.at(-1)!.map((score) => score.toFixed(3)));
      for (const point of curve)
        timings.push([
          basename(name, ".yaml"),
          point.runAhead,
          point.seconds.toPrecision(5),
          Number(point.runAhead === runAhead),
        ]);
      if (out)
        writeFileSync(
          out,
          stringify(timings, { header: true, columns: ["pipeline", "runAhead", "seconds", "advised"] }),
        );
    }
    if (scores.length > 0)
      printRow(
        `Mean, ${device}`,
        "",
        "",
        ...[0, 1].map((at) => geometricMean(scores.map((each) => each[at]!)).toFixed(3)),
      );
  }
}

export default (command: Command): Command => command.option("--out <file>", "keep the timings, as CSV").action(run);
