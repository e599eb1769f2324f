import * as Plot from "@observablehq/plot";
import { formatJoules, formatSeconds } from "../../report/format.js";
import { colourOf, FAINT, figure, INK, logAxis } from "../../report/html/figure.js";
import { type Content, markup } from "../../report/html/markup.js";
import { answer, figures, htmlTable, page } from "../../report/html/page.js";
import { counted } from "../../support/wording.js";
import type { PipelinePlan } from "./plan.js";
import type { PipelineRun } from "./sim/simulation.js";
import { pipelineAdvice, stageRows } from "./text.js";

const PICKS = ["best", "learned", "analytic"] as const;

function runAheadFigure(
  { curve, methods }: PipelinePlan,
  name: string,
  of: (run: PipelineRun) => number,
  format: (value: number) => string,
): Content {
  if (!curve) return undefined;
  const place = { x: "runAhead", y: of };
  // Rings of different sizes all show where methods agree.
  const rings = PICKS.map((method, index) =>
    Plot.dot(
      curve.filter(({ runAhead }) => runAhead === methods[method]?.runAhead),
      { ...place, r: 5 + 3.5 * index, stroke: colourOf(method), strokeWidth: 2.2 },
    ),
  );
  return figure(
    `${name} against run-ahead distance`,
    "Simulated. The dashed line is the run without a pipeline.",
    PICKS,
    {
      x: {
        ...logAxis(
          curve.map(({ runAhead }) => runAhead),
          String,
        ),
        label: "work-groups ahead",
      },
      y: { label: null, zero: true, nice: true, grid: true, ticks: 5, tickFormat: format },
      marks: [
        Plot.ruleY([of(curve.at(-1)!)], { stroke: FAINT, strokeDasharray: "4 4" }),
        Plot.line(curve, { ...place, stroke: INK, marker: "dot" }),
        rings,
      ],
    },
  );
}

function section(plan: PipelinePlan): Content {
  const rows = Object.entries(plan.methods).flatMap(([name, method]) =>
    method?.dram
      ? [
          [
            name,
            method.runAhead,
            formatSeconds(method.seconds!),
            formatJoules(method.dram.joules),
            method.ofBest!.toFixed(3),
          ],
        ]
      : [],
  );
  return [
    answer(pipelineAdvice(plan), plan.verdict),
    figures(
      runAheadFigure(plan, "DRAM energy", ({ dram }) => dram.joules, formatJoules),
      runAheadFigure(plan, "Time", ({ seconds }) => seconds, formatSeconds),
    ),
    htmlTable(["Method", "Distance", "Time", "DRAM energy", "Of best"], rows),
    htmlTable(...stageRows(plan)),
  ];
}

/** The plans come from a sweep. */
export function pipelinePage(plans: readonly PipelinePlan[]): string {
  const [first] = plans as [PipelinePlan];
  if (plans.length === 1) return page(first.pipeline, `on ${first.chip}, simulated`, section(first), first);
  const sections = plans.map((plan) => markup`<h2>${plan.pipeline} on ${plan.chip}</h2>${section(plan)}`);
  const all = (field: "assumptions" | "warnings"): string[] => [...new Set(plans.flatMap((plan) => plan[field]))];
  return page(counted(plans.length, "pipeline"), "simulated", sections, {
    assumptions: all("assumptions"),
    warnings: all("warnings"),
  });
}
