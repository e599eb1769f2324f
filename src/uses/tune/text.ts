import { formatRatio, formatSeconds, paragraphs } from "../../report/format.js";
import { labelled, table } from "../../report/table.js";
import { counted } from "../../support/wording.js";
import { formatParams } from "./problem.js";
import type { TuningTable } from "./table.js";
import type { Ranked, Tuning } from "./tune.js";

const MOST_SHOWN = 10;
const MOST_REASONS = 5;

const originOf = ({ measured }: Ranked): string => (measured ? "measured" : "predicted");

export function rankingRows({ ranking, best, default: usual }: Tuning, most = MOST_SHOWN): [string[], string[][]] {
  const names = Object.keys(best.params).filter((name) =>
    ranking.some(({ params }) => params[name] !== best.params[name]),
  );
  const shown = ranking.flatMap((each, at) => (at < most || each === usual ? [{ each, at }] : []));
  return [
    ["", ...names, "time", "over best", ""],
    shown.map(({ each, at }) => [
      String(at + 1),
      ...names.map((name) => String(each.params[name])),
      formatSeconds(each.seconds),
      formatRatio(each.seconds / best.seconds),
      [each.measured && "measured", each === usual && "default"].filter(Boolean).join(", "),
    ]),
  ];
}

export function effortOf({ evaluated, configurations, rejected, runs, measuredOn, outputsMatch }: Tuning): string {
  const searched = `${evaluated}${configurations === undefined ? "" : ` of ${configurations}`} configurations predicted, ${rejected.length} rejected`;
  const checked =
    outputsMatch === undefined
      ? ""
      : outputsMatch
        ? ", all with the default's outputs"
        : ", some with other outputs than the default";
  return runs > 0 ? `${searched}; ${counted(runs, "run")} on ${measuredOn}${checked}` : searched;
}

/** One example of each kind of reason, those that runs gave first. */
function rejections({ rejected }: Tuning): string {
  const kinds = new Map<string, Tuning["rejected"][number][]>();
  for (const each of rejected.toSorted((a, b) => Number(!a.run) - Number(!b.run))) {
    const kind = each.reason.replace(/[\d.]+/g, "");
    kinds
      .set(kind, kinds.get(kind) ?? [])
      .get(kind)!
      .push(each);
  }
  const lines = [...kinds.values()]
    .slice(0, MOST_REASONS)
    .map(
      ([first, ...others]) =>
        `  ${formatParams(first!.params)}${others.length > 0 ? ` and ${others.length} more` : ""}: ${first!.reason.split("\n").slice(0, 2).join(" ")}`,
    );
  return lines.length > 0 ? ["Rejected:", ...lines].join("\n") : "";
}

export function tuningText(tuning: Tuning): string {
  const { kernel, chip, best, reason } = tuning;
  const summary = labelled([
    ["Best", formatParams(best.params)],
    ["Time", `${formatSeconds(best.seconds)}, ${originOf(best)}`],
    ["Search", effortOf(tuning)],
  ]);
  return paragraphs(`${kernel} on ${chip}`, summary, reason, table(...rankingRows(tuning)), rejections(tuning));
}

export function tableText({ cases }: TuningTable): string {
  const rows = cases.map(({ over, best, default: usual }) => [
    ...Object.values(over).map(String),
    formatParams(best.params),
    `${formatSeconds(best.seconds)}, ${originOf(best)}`,
    usual ? formatRatio(usual.seconds / best.seconds) : "rejected",
  ]);
  return paragraphs(
    cases[0]!.kernel,
    table([...Object.keys(cases[0]!.over), "best", "time", "default over best"], rows),
  );
}
