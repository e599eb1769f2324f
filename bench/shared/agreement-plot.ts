// Draws simulated against measured times.
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";

/** In milliseconds. */
export interface Agreement {
  readonly id: string;
  readonly device: string;
  readonly simulated: number;
  readonly measured: number;
}

const LABELLED = 6;
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"];
/** In decades: a label this close to another would run into it. */
const LABEL_HEIGHT = 0.2;
const LABEL_WIDTH = 1.3;

const decades = (a: number, b: number): number => Math.abs(Math.log10(a / b));

/** The worst point of each of the worst launches, leaving out those whose label has no room. */
function worstOf(points: readonly Agreement[]): Agreement[] {
  const chosen: Agreement[] = [];
  const error = ({ simulated, measured }: Agreement): number => decades(simulated, measured);
  for (const point of points.toSorted((a, b) => error(b) - error(a))) {
    const clashes = (other: Agreement): boolean =>
      other.id === point.id ||
      (decades(other.simulated, point.simulated) < LABEL_HEIGHT &&
        decades(other.measured, point.measured) < LABEL_WIDTH);
    if (chosen.length < LABELLED && !chosen.some(clashes)) chosen.push(point);
  }
  return chosen;
}

/** A standalone SVG. */
export function agreementPlot(points: readonly Agreement[]): string {
  const times = points.flatMap(({ simulated, measured }) => [simulated, measured]);
  const domain = [Math.min(...times) / 3, Math.max(...times) * 3] as const;
  const ticks = Array.from({ length: 13 }, (_, power) => Number(`1e${power - 6}`)).filter(
    (tick) => tick >= domain[0] && tick <= domain[1],
  );
  const axis = { type: "log", domain, ticks, tickFormat: String, grid: true } as const;
  const devices = [...new Set(points.map(({ device }) => device))];
  const place = { x: "measured", y: "simulated" };
  const guide = (factor: number): Plot.Line =>
    Plot.line(
      domain.map((time) => [time, factor * time]),
      { stroke: "#7b8594", strokeDasharray: factor === 1 ? undefined : "4 4", clip: true },
    );
  const worst = worstOf(points);
  const label = (isAbove: boolean): Plot.Text =>
    Plot.text(
      worst.filter(({ simulated, measured }) => simulated > measured === isAbove),
      { ...place, text: "id", textAnchor: isAbove ? "end" : "start", dx: isAbove ? -7 : 7, fontSize: 11 },
    );
  const corner = (row: number): Plot.TextOptions => ({ frameAnchor: "top-left", dx: 12, dy: 10 + 18 * row });
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document,
    width: 600,
    height: 540,
    marginLeft: 54,
    marginBottom: 44,
    marginTop: 30,
    x: { ...axis, label: "measured (ms)" },
    y: { ...axis, label: "simulated (ms)" },
    color: { domain: devices, range: COLOURS },
    marks: [
      [0.5, 1, 2].map(guide),
      Plot.dot(points, { ...place, fill: "device", fillOpacity: 0.65, r: 3 }),
      Plot.dot(worst, { ...place, r: 4 }),
      [true, false].map(label),
      devices.map((device, row) => Plot.text([`● ${device}`], { ...corner(row), fill: () => device, fontWeight: 600 })),
      Plot.text(["dashed: a factor of two"], corner(devices.length)),
    ],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("style", "font-size: 12px; background: white; color: #1d2430");
  return `${svg.outerHTML}\n`;
}
