import type { Subject } from "../../analysis/analysis.js";
import { formatConfiguration } from "../../report/format.js";
import { type Agreement, agreementFigure } from "../../report/html/agreement.js";
import { answer, figures, page } from "../../report/html/page.js";
import { annotatedSource } from "../features/annotated-source.js";
import { type ExhibitOptions, exhibits, type Exhibits } from "./exhibits.js";
import { heatMap, rooflineFigure, splitFigure } from "./figures.js";
import type { Prediction } from "./predict.js";
import type { Timed } from "./ranking.js";
import { gainLine, timeLine } from "./text.js";

/** Each method's prediction of every run that was timed at the same threads and level. */
export function agreements(runs: readonly Timed[], { predictions }: Exhibits): Agreement[] {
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

export async function predictionPage(
  prediction: Prediction,
  subject: Subject,
  options: ExhibitOptions,
): Promise<string> {
  const local = prediction.locals && prediction.local;
  const shown = await exhibits(subject, { ...options, local, simulate: prediction.verified });
  const { workload, chip, method, objective, config, grid, reason, verified, alternatives } = prediction;
  const picks = Object.fromEntries(shown.predictions.map((each) => [each.method, each.config]));
  const body = [
    answer(formatConfiguration(config), `Time: ${timeLine(prediction)}. Gain: ${gainLine(prediction)}.`, reason),
    figures(
      heatMap(grid, { ...picks, [verified ? "verified" : method]: config }, objective, "predicted"),
      splitFigure(prediction, shown.simulatedShares),
      rooflineFigure(shown.roofline),
      verified &&
        agreementFigure(agreements([prediction, ...alternatives], shown), "simulated", "The verified candidates."),
    ),
    annotatedSource(shown.features),
  ];
  return page(workload, `on ${chip}, by the ${method === "learned" ? "learned model" : "formulas"}`, body, prediction);
}
