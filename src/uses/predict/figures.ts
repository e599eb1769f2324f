import * as Plot from "@observablehq/plot";
import type { Resources } from "../../chip/configuration.js";
import { costUnder, type Objective } from "../../plan/objective.js";
import { formatConfiguration, formatPercent, formatSeconds } from "../../report/format.js";
import { colourOf, figure, INK } from "../../report/html/figure.js";
import type { Markup } from "../../report/html/markup.js";
import type { Exhibits, RooflinePoint } from "./exhibits.js";
import type { Prediction } from "./predict.js";
import type { Timed } from "./ranking.js";

/** A cell this much dearer than the best has the palest colour. */
const PALEST = 4;

/** `picks` are by method; `origin` says where the grid's figures come from. */
export function heatMap(
  grid: readonly Timed[],
  picks: Readonly<Record<string, Resources>>,
  objective: Objective,
  origin: string,
): Markup {
  const cost = (run: Timed): number => costUnder(objective, run);
  const least = Math.min(...grid.map(cost));
  const cells = grid.map((point) => ({ ...point.config, ratio: cost(point) / least, point }));
  type Cell = (typeof cells)[number];
  const chosen = Object.entries(picks).map(([method, config]) => ({ method, ...config }));
  const place = { x: "gpuLevel", y: "cpuThreads" };
  const caption = `The ${origin} ${objective} over the least, at the best share. Dots are picks.`;
  return figure("CPU threads by GPU level", caption, Object.keys(picks), {
    padding: 0.04,
    x: { type: "band", label: "GPU level", tickSize: 0, tickFormat: (level: number) => String(level || "off") },
    y: { type: "band", label: "CPU threads", tickSize: 0, reverse: true },
    color: { type: "log", domain: [1, PALEST], range: ["#a9dbc9", "#fbf3ea"], interpolate: "lab", clamp: true },
    marks: [
      Plot.cell(cells, {
        ...place,
        fill: "ratio",
        rx: 3,
        title: ({ point }: Cell) => `${formatConfiguration(point.config)}: ${formatSeconds(point.seconds)}`,
      }),
      Plot.text(cells, { ...place, text: ({ ratio }: Cell) => ratio.toFixed(ratio < 10 ? 2 : 0), fill: INK }),
      chosen.map((pick, index) =>
        Plot.dot([pick], {
          ...place,
          dx: 26,
          dy: 11 * index - 5.5 * (chosen.length - 1),
          r: 5,
          fill: colourOf(pick.method),
          stroke: "white",
        }),
      ),
    ],
  });
}

export function splitFigure(
  { shares, config, method }: Prediction,
  simulated: Exhibits["simulatedShares"] = [],
): Markup | undefined {
  const split = shares.find((point) => point.config.cpuThreads > 0 && point.config.gpuLevel > 0);
  if (!split) return undefined;
  const predicted = shares.map((point) => ({ gpuShare: point.config.gpuShare, seconds: point.seconds }));
  const place = { x: "gpuShare", y: "seconds" };
  const caption = `With ${formatConfiguration({ ...split.config, gpuShare: undefined })}. Dashed: the advised share.`;
  return figure("Time against split", caption, [method, ...(simulated.length > 0 ? ["simulated"] : [])], {
    x: { label: "share of the work on the GPU", tickFormat: formatPercent, ticks: 5, domain: [0, 1] },
    y: { label: "time", zero: true, nice: true, grid: true, ticks: 5, tickFormat: formatSeconds },
    marks: [
      Plot.ruleX([config.gpuShare], { stroke: colourOf(method), strokeDasharray: "4 4" }),
      Plot.line(predicted, { ...place, stroke: colourOf(method), strokeWidth: 2, sort: "gpuShare" }),
      Plot.dot(simulated, { ...place, fill: INK }),
    ],
  });
}

export function rooflineFigure(points: readonly RooflinePoint[]): Markup {
  const simulated = points.filter((point) => point.simulated !== undefined);
  const top = (point: RooflinePoint): number => Math.max(point.formulas, point.simulated ?? 0);
  const caption = "The GPU alone, by level. Warps hide latency until a pipe or memory is full.";
  return figure("Occupancy roofline", caption, ["analytic", ...(simulated.length > 0 ? ["simulated"] : [])], {
    x: { label: "resident warps per unit", zero: true, nice: true },
    y: { label: "work-items a second", zero: true, nice: true, grid: true, ticks: 5, tickFormat: "~s", insetTop: 14 },
    marks: [
      Plot.line(points, {
        x: "warpsPerUnit",
        y: "formulas",
        stroke: colourOf("analytic"),
        strokeWidth: 2,
        marker: "dot",
      }),
      Plot.dot(simulated, { x: "warpsPerUnit", y: "simulated", fill: INK }),
      // Levels that keep the same groups resident share a point.
      Plot.text(
        points.filter((point, index) => point.warpsPerUnit !== points[index + 1]?.warpsPerUnit),
        { x: "warpsPerUnit", y: top, text: "level", dy: -12 },
      ),
    ],
  });
}
