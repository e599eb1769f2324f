import type { Command } from "commander";
import {
  type Comparison,
  type ComparisonTable,
  type ExhibitOptions,
  exhibits,
  type HeldOutTime,
  type PipelinePlan,
  type Prediction,
  type Subject,
  type TrainingReport,
} from "../index.js";
import { writeAtomically } from "../support/files.js";

export interface HtmlFlag {
  readonly html?: string;
}

export function addHtmlOption(command: Command, note = ""): Command {
  return command.option("--html <file>", `also write a report with figures, as one file${note}`);
}

// The pages are loaded on demand, since the plotting library takes longer to load than a prediction does.

export async function writePredictionPage(
  path: string,
  prediction: Prediction,
  subject: Subject,
  options: ExhibitOptions,
): Promise<void> {
  const { predictionPage } = await import("../report/html/workload-pages.js");
  const shown = await exhibits(subject, {
    ...options,
    local: prediction.locals && prediction.local,
    simulate: prediction.verified,
  });
  await writeAtomically(path, predictionPage(prediction, shown));
}

export async function writeComparisonPage(
  path: string,
  result: Comparison | ComparisonTable,
  subjects: readonly Subject[],
  options: ExhibitOptions,
): Promise<void> {
  const { comparisonPage } = await import("../report/html/workload-pages.js");
  const shown = [];
  const simulate = ("workloads" in result ? result.workloads[0]! : result).origin === "simulated";
  for (const subject of subjects) shown.push(await exhibits(subject, { ...options, simulate }));
  await writeAtomically(path, comparisonPage(result, shown));
}

export async function writePipelinePage(path: string, plans: readonly PipelinePlan[]): Promise<void> {
  await writeAtomically(path, (await import("../report/html/pipeline-page.js")).pipelinePage(plans));
}

export async function writeTrainingPage(
  path: string,
  report: TrainingReport,
  times: readonly HeldOutTime[],
): Promise<void> {
  await writeAtomically(path, (await import("../report/html/training-page.js")).trainingPage(report, times));
}
