import type { Comparison, ComparisonTable } from "../../advise/compare.js";
import type { Exhibits } from "../../advise/exhibits.js";
import type { Prediction } from "../../advise/predict/predict.js";
import { counted } from "../../support/wording.js";
import { comparisonRows, comparisonTableRows } from "../comparison.js";
import { formatConfiguration } from "../format.js";
import { gainLine, timeLine } from "../prediction.js";
import { type Agreement, agreementFigure } from "./agreement.js";
import { type Content, markup } from "./markup.js";
import { answer, figures, htmlTable, page } from "./page.js";
import { annotatedSource } from "./source.js";
import { heatMap, rooflineFigure, splitFigure } from "./workload-figures.js";

/** Each method's prediction of every run that was timed at the same threads and level. */
function agreements(runs: Comparison["grid"], { predictions }: Exhibits): Agreement[] {
  return predictions.toReversed().flatMap(({ method, grid }) =>
    runs.flatMap(({ config, seconds }) => {
      const twin = grid.find(
        (point) => point.config.cpuThreads === config.cpuThreads && point.config.gpuLevel === config.gpuLevel,
      );
      return twin
        ? { series: method, label: formatConfiguration(config), predicted: twin.seconds, actual: seconds }
        : [];
    }),
  );
}

export function predictionPage(prediction: Prediction, exhibits: Exhibits): string {
  const { workload, chip, method, objective, config, grid, reason, verified, alternatives } = prediction;
  const picks = Object.fromEntries(exhibits.predictions.map((each) => [each.method, each.config]));
  const body = [
    answer(formatConfiguration(config), `Time: ${timeLine(prediction)}. Gain: ${gainLine(prediction)}.`, reason),
    figures(
      heatMap(grid, { ...picks, [verified ? "verified" : method]: config }, objective, "predicted"),
      splitFigure(prediction, exhibits.simulatedShares),
      rooflineFigure(exhibits.roofline),
      verified &&
        agreementFigure(agreements([prediction, ...alternatives], exhibits), "simulated", "The verified candidates."),
    ),
    annotatedSource(exhibits.features),
  ];
  return page(workload, `on ${chip}, by the ${method === "learned" ? "learned model" : "formulas"}`, body, prediction);
}

function comparisonSection(comparison: Comparison, exhibits: Exhibits): Content {
  const { methods, grid, objective, origin } = comparison;
  const picks = {
    ...(methods.learned && { learned: methods.learned.config }),
    analytic: methods.analytic.config,
    best: methods.best.config,
  };
  return [
    htmlTable(...comparisonRows(comparison)),
    figures(
      heatMap(grid, picks, objective, origin),
      splitFigure(exhibits.predictions[0]!, exhibits.simulatedShares),
      rooflineFigure(exhibits.roofline),
      agreementFigure(agreements(grid, exhibits), origin, "Every cell of the grid, at its best share."),
    ),
    annotatedSource(exhibits.features),
  ];
}

/** `exhibits` has one for each workload. */
export function comparisonPage(result: Comparison | ComparisonTable, exhibits: readonly Exhibits[]): string {
  if (!("workloads" in result)) {
    return page(
      result.workload,
      `on ${result.chip}, ${result.origin}`,
      comparisonSection(result, exhibits[0]!),
      result,
    );
  }
  const { workloads, warnings } = result;
  const sections = workloads.map(
    (each, index) => markup`<h2>${each.workload} on ${each.chip}</h2>${comparisonSection(each, exhibits[index]!)}`,
  );
  const { objective, origin } = workloads[0]!;
  const summary = [
    markup`<p>The best ${objective} over each method's; 1 is perfect.</p>`,
    htmlTable(...comparisonTableRows(result)),
  ];
  const assumptions = [...new Set(workloads.flatMap((each) => each.assumptions))];
  return page(counted(workloads.length, "workload"), origin, [summary, sections], { assumptions, warnings });
}
