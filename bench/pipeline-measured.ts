import type { Command } from "commander";
import { geometricMean } from "simple-statistics";
import { loadPipeline, planPipeline } from "../src/index.js";
import { readCsv } from "../src/support/csv.js";
import { packageFile } from "../src/support/package-files.js";
import { PipelineEstimate } from "../src/uses/pipeline/analytic/estimate.js";
import { printHeader, printRow } from "./shared/table.js";

const measured = (name: string): string => packageFile("data", "measurements", "h100", "pipelines", name);

interface Point {
  readonly distance: number;
  readonly ms: number;
}

/** Between the measured distances, along a straight line in the logarithms. */
function timeAt(curve: readonly Point[], distance: number): number {
  const above = Math.max(
    1,
    curve.findIndex((point) => point.distance >= distance),
  );
  const [low, high] = [curve[above - 1]!, curve[above]!];
  return low.ms * (high.ms / low.ms) ** (Math.log(distance / low.distance) / Math.log(high.distance / low.distance));
}

async function run({ curves }: { curves?: boolean }): Promise<void> {
  const { rows } = readCsv(measured("times.csv"), "file of timings", ["pipeline", "device", "run_ahead", "time_ms"]);
  printHeader("Pipeline", "Device", "Best", "For time", "Of best", "For energy", "Of best", "Unpipelined");
  for (const device of ["cpu", "gpu"]) {
    const scores: number[][] = [];
    for (const name of new Set(rows.map((row) => row.text("pipeline")))) {
      const curve = rows
        .filter((row) => row.text("pipeline") === name && row.text("device") === device)
        .map((row) => ({ distance: row.number("run_ahead"), ms: row.number("time_ms") }));
      const best = curve.toSorted((a, b) => a.ms - b.ms)[0]!;
      const pipeline = await loadPipeline({ file: measured(`${name}-${device}.yaml`) });
      const advised = [];
      for (const objective of ["time", "energy"] as const)
        advised.push((await planPipeline(pipeline, { objective })).runAhead);
      const ofBest = [...advised, pipeline.groups].map((distance) => best.ms / timeAt(curve, distance));
      scores.push(ofBest);
      const [time, energy, whole] = ofBest.map((score) => score.toFixed(3));
      printRow(name, device, best.distance, advised[0]!, time!, advised[1]!, energy!, whole!);
      const estimate = new PipelineEstimate(pipeline);
      const beside = ({ distance, ms }: Point): string =>
        `${distance}: ${(1000 * estimate.at(distance).time).toPrecision(3)} / ${ms.toPrecision(3)}`;
      if (curves) console.log(curve.map(beside).join(", "));
    }
    const [time, energy, whole] = [0, 1, 2].map((at) => geometricMean(scores.map((each) => each[at]!)).toFixed(3));
    printRow("Mean", device, "", "", time!, "", energy!, whole!);
  }
}

export default (command: Command): Command =>
  command.option("--curves", "also print the estimated and the measured milliseconds").action(run);
