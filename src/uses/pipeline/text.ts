import type { PipelineCard } from "../../learn/model.js";
import { formatJoules, formatPercent, formatSeconds, paragraphs } from "../../report/format.js";
import { bold } from "../../report/style.js";
import { labelled, table, type TableData } from "../../report/table.js";
import { formatBytes } from "../../support/units.js";
import { counted } from "../../support/wording.js";
import type { PipelineComparison } from "./compare.js";
import type { MeasuredPipeline } from "./measure.js";
import type { PipelinePlan } from "./plan.js";
import type { PipelineRun } from "./sim/simulation.js";
import { OBJECTIVE_NAMES } from "./verdict.js";

const BAR_WIDTH = 24;

function bytesPerItem(bytes: number): string {
  return `${Number(bytes.toFixed(2))} B`;
}

export function pipelineAdvice({ runAhead, pays }: PipelinePlan): string {
  return pays ? `Run ${counted(runAhead, "work-group")} ahead.` : "Run the stages one after another.";
}

export function stageRows({ stages }: PipelinePlan): TableData {
  return [
    ["Stage", "Device", "Per item", "Exclusive", "Halo", "Shares with earlier stages"],
    stages.map((stage) => [
      stage.name,
      stage.device.toUpperCase(),
      bytesPerItem(stage.bytesPerItem),
      bytesPerItem(stage.exclusiveBytesPerItem),
      stage.halo > 0 ? counted(stage.halo, "group") : "",
      stage.sharing
        .map(
          (share) =>
            `${bytesPerItem(share.bytesPerItem)}${share.buffer ? ` of ${share.buffer}` : ""}, ${share.class}${share.onChip ? "" : ", through DRAM"}`,
        )
        .join("; "),
    ]),
  ];
}

function distancesText({ methods: { analytic, learned, best }, legal, llcBytes }: PipelinePlan): string {
  const ofBest = (method: { ofBest?: number }): string =>
    method.ofBest === undefined ? "" : `; ${method.ofBest.toFixed(3)} of the best`;
  return labelled([
    ["Legal", `${legal.least} to ${legal.most}${legal.multipleOf > 1 ? `, in multiples of ${legal.multipleOf}` : ""}`],
    [
      "Analytic",
      `${analytic.runAhead}, from ${analytic.unrounded.toFixed(1)} for a cache of ${formatBytes(llcBytes)}${ofBest(analytic)}`,
    ],
    [learned.source === "model" ? "Learned" : "Estimated", `${learned.runAhead}${ofBest(learned)}`],
    ...(best ? [["Best", best.runAhead]] : []),
  ]);
}

function curveText({ methods, objective }: PipelinePlan, curve: readonly PipelineRun[]): string {
  const cost = (run: PipelineRun): number => (objective === "time" ? run.seconds : run.dram.joules);
  const most = Math.max(...curve.map(cost));
  return table(
    ["Distance", "Time", "DRAM accesses", "DRAM energy", `Simulated ${OBJECTIVE_NAMES[objective]}, of unpipelined`, ""],
    curve.map((run) => [
      run.runAhead,
      formatSeconds(run.seconds),
      run.dram.accesses,
      formatJoules(run.dram.joules),
      `${"█".repeat(Math.round((BAR_WIDTH * cost(run)) / most)).padEnd(BAR_WIDTH)} ${formatPercent(cost(run) / cost(curve.at(-1)!)).padStart(4)}`,
      bold(
        Object.entries(methods)
          .flatMap(([name, method]) => (method.runAhead === run.runAhead ? name : []))
          .join(", "),
      ),
    ]),
  );
}

export function pipelineText(plan: PipelinePlan): string {
  const { pipeline, chip, groups, groupSize, mode, curve } = plan;
  return paragraphs(
    `${bold(pipelineAdvice(plan))} ${plan.verdict}`,
    `${pipeline} on ${chip}: ${counted(groups, "group")} of ${groupSize}, the stages ${mode === "serial" ? "in turns" : "overlapped"}\n${table(...stageRows(plan))}`,
    distancesText(plan),
    curve ? curveText(plan, curve) : "The saving is predicted; --sweep simulates it.",
  );
}

export function pipelineComparisonText({ pipelines, means }: PipelineComparison): string {
  const rows = pipelines.map(({ pipeline, methods: { learned, analytic, unpipelined, best } }) => [
    pipeline,
    best!.runAhead,
    ...[learned, analytic].flatMap(({ runAhead, ofBest }) => [runAhead, ofBest!.toFixed(3)]),
    unpipelined.ofBest!.toFixed(3),
  ]);
  const hasModel = pipelines.every(({ methods }) => methods.learned.source === "model");
  const mean = [
    bold("Mean"),
    "",
    "",
    means.learned.toFixed(3),
    "",
    means.analytic.toFixed(3),
    means.unpipelined.toFixed(3),
  ];
  return paragraphs(
    `Run-ahead distances, and the best simulated ${OBJECTIVE_NAMES[pipelines[0]!.objective]} over theirs:`,
    table(
      ["Pipeline", "Best", hasModel ? "Learned" : "Estimated", "Of best", "Analytic", "Of best", "Unpipelined"],
      [...rows, mean],
    ),
  );
}

export function pipelineCardText({ pipelines, validation }: PipelineCard): string {
  const rows = (["energy", "time"] as const).map((objective) => [
    OBJECTIVE_NAMES[objective],
    validation[objective].learned.mean.toFixed(3),
    validation[objective].analytic.mean.toFixed(3),
  ]);
  return `Run-ahead distances, of the simulated best, on ${counted(pipelines, "generated pipeline")} held out in turn:\n${table(["objective", "learned", "analytic"], rows)}`;
}

export function measuredPipelineText(measured: MeasuredPipeline): string {
  const { pipeline, runAhead, seconds, unpipelinedSeconds, curve, best, devices } = measured;
  const rows = curve.map((point) => [
    point === curve.at(-1) ? "unpipelined" : point.runAhead,
    formatSeconds(point.seconds),
    formatPercent(point.seconds / unpipelinedSeconds),
    point.outputsMatch ? "match" : "DIFFER",
    bold(
      [point.runAhead === runAhead && "chosen", curve.length > 1 && point === best && "best"]
        .filter(Boolean)
        .join(", "),
    ),
  ]);
  return paragraphs(
    `${pipeline} takes ${formatSeconds(seconds)}, measured on ${[devices.gpu, devices.cpu].filter(Boolean).join(" and ")}.`,
    table(["Distance", "Time", "Of unpipelined", "Outputs", ""], rows),
  );
}
