import * as Plot from "@observablehq/plot";
import { formatSeconds } from "../format.js";
import { colourOf, FAINT, figure, logAxis } from "./figure.js";
import type { Markup } from "./markup.js";

export interface Agreement {
  readonly series: string;
  readonly label: string;
  readonly predicted: number;
  readonly actual: number;
}

const MOST_POINTS = 2000;

/** Predicted seconds against true ones. */
export function agreementFigure(all: readonly Agreement[], origin: string, caption: string): Markup | undefined {
  const stride = Math.ceil(all.length / MOST_POINTS);
  const points = all.filter(({ predicted, actual }, index) => index % stride === 0 && predicted > 0 && actual > 0);
  if (points.length === 0) return undefined;
  const axis = logAxis(
    points.flatMap(({ predicted, actual }) => [predicted, actual]),
    formatSeconds,
  );
  const guide = (factor: number): Plot.Markish =>
    Plot.line(
      [...axis.domain!].map((time: number) => [time, factor * time]),
      { stroke: FAINT, strokeDasharray: factor === 1 ? undefined : "4 4", clip: true },
    );
  const series = [...new Set(points.map((point) => point.series))];
  return figure(`Predicted against ${origin}`, `${caption} Dashed lines are a factor of two.`, series, {
    x: { ...axis, label: origin },
    y: { ...axis, label: "predicted" },
    color: { type: "identity" },
    marks: [
      [0.5, 1, 2].map(guide),
      Plot.dot(points, {
        x: "actual",
        y: "predicted",
        fill: (point: Agreement) => colourOf(point.series),
        fillOpacity: points.length > 200 ? 0.35 : 0.75,
        r: points.length > 200 ? 2 : 3.5,
        title: "label",
      }),
    ],
  });
}
