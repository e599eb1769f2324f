import * as Plot from "@observablehq/plot";
import { formatSeconds } from "../../report/format.js";
import { agreementFigure } from "../../report/html/agreement.js";
import { colourOf, FAINT, figure, INK, logAxis } from "../../report/html/figure.js";
import type { Markup } from "../../report/html/markup.js";
import { answer, figures, htmlTable, page } from "../../report/html/page.js";
import { formatParams } from "./problem.js";
import { effortOf, rankingRows } from "./text.js";
import type { Ranked, Tuning } from "./tune.js";

const MOST_DOTS = 600;
const MOST_ROWS = 25;

function parameterFigure({ ranking }: Tuning, name: string): Markup | undefined {
  const values = [...new Set(ranking.map(({ params }) => params[name]!))]
    .sort((a, b) => Number(a) - Number(b))
    .map(String);
  if (values.length < 2) return undefined;
  const mark = {
    x: ({ params }: Ranked) => String(params[name]),
    y: "seconds",
    title: ({ params }: Ranked) => formatParams(params),
  };
  const leaders = values.map((value) => ranking.find((each) => mark.x(each) === value)!);
  const stride = Math.ceil(ranking.length / MOST_DOTS);
  return figure(
    `Time against ${name}`,
    "Each dot is a configuration, and a coloured one was run. The line joins the best at each value.",
    [],
    {
      x: {
        type: "point",
        domain: values,
        label: name,
        ticks: values.filter((_, at) => at % Math.ceil(values.length / 12) === 0),
      },
      y: {
        ...logAxis(
          ranking.map(({ seconds }) => seconds),
          formatSeconds,
        ),
        label: "time",
      },
      marks: [
        Plot.dot(
          ranking.filter((_, at) => at % stride === 0),
          { ...mark, r: 2, fill: FAINT },
        ),
        Plot.line(leaders, { x: mark.x, y: "seconds", stroke: INK }),
        Plot.dot(
          ranking.filter(({ measured }) => measured),
          { ...mark, r: 3.5, fill: colourOf("learned") },
        ),
      ],
    },
  );
}

export function tuningPage(tuning: Tuning): string {
  const { kernel, chip, best, ranking, reason } = tuning;
  const runs = ranking
    .filter(({ measured }) => measured)
    .map(({ params, seconds, predictedSeconds }) => ({
      series: "GPU",
      label: formatParams(params),
      predicted: predictedSeconds,
      actual: seconds,
    }));
  const body = [
    answer(
      formatParams(best.params),
      `${formatSeconds(best.seconds)}, ${best.measured ? "measured" : "predicted"}. ${reason}`,
      `${effortOf(tuning)}.`,
    ),
    figures(
      ...Object.keys(best.params).map((name) => parameterFigure(tuning, name)),
      agreementFigure(runs, "measured", "The predictions are those from before any run."),
    ),
    htmlTable(...rankingRows(tuning, MOST_ROWS)),
  ];
  return page(kernel, `tuned for ${chip}`, body, tuning);
}
