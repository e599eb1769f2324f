import * as Plot from "@observablehq/plot";
import type { Score } from "../../learn/scores.js";
import type { HeldOutTime } from "../../learn/train-model.js";
import { formatRatio } from "../../report/format.js";
import { agreementFigure } from "../../report/html/agreement.js";
import { colourOf, figure, INK } from "../../report/html/figure.js";
import type { Markup } from "../../report/html/markup.js";
import { answer, figures, htmlTable, page } from "../../report/html/page.js";
import { counted } from "../../support/wording.js";
import { learnerRows } from "./text.js";
import type { TrainingReport } from "./train.js";

function learnersFigure({ validation: { learners, origin } }: TrainingReport): Markup {
  const scores: (Score & { learner: string })[] = learners.map(({ learner, ofBest }) => ({ learner, ...ofBest }));
  return figure("Each learner's picks", `Of the ${origin} best, with 95% intervals; 1 is perfect.`, [], {
    marginLeft: 7 * Math.max(...scores.map(({ learner }) => learner.length)),
    x: { label: "of best", grid: true, nice: true, ticks: 5 },
    y: { label: null, domain: scores.map(({ learner }) => learner), tickSize: 0 },
    marks: [
      Plot.ruleX([1]),
      Plot.ruleY(scores, { y: "learner", x1: "low", x2: "high", stroke: INK }),
      Plot.dot(scores, { y: "learner", x: "mean", r: 4, fill: INK }),
      Plot.dot(scores.slice(0, 1), { y: "learner", x: "mean", r: 5, fill: colourOf("learned") }),
    ],
  });
}

export function trainingPage(report: TrainingReport, times: readonly HeldOutTime[]): string {
  const { out, chip, validation } = report;
  const { origin, workloads, learners, timeError } = validation;
  const scatter = (method: "learned" | "formulas", caption: string): Markup | undefined => {
    const points = times.map((time) => ({
      series: time.device.toUpperCase(),
      label: time.family,
      predicted: time[method],
      actual: time.actual,
    }));
    const { cpu, gpu } = timeError[method];
    return agreementFigure(
      points,
      origin,
      `${caption}: typically off by ${formatRatio(cpu)} on the CPU and ${formatRatio(gpu)} on the GPU.`,
    );
  };
  const body = [
    answer(
      `${learners[0]!.ofBest.mean.toFixed(3)} of the ${origin} best`,
      `On ${counted(workloads, "workload")} of families held out of training.`,
    ),
    figures(
      scatter("learned", "The model, for each device alone"),
      scatter("formulas", "The formulas that it corrects"),
      learnersFigure(report),
    ),
    htmlTable(...learnerRows(validation)),
  ];
  return page(out, `a model for ${chip}`, body, report);
}
