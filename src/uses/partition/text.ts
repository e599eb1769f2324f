import type { Split } from "../../analytic/glinda.js";
import { formatJoules, formatRatio, formatSeconds, paragraphs } from "../../report/format.js";
import { mergeText } from "../../report/slices.js";
import { bold } from "../../report/style.js";
import { labelled, table } from "../../report/table.js";
import { counted } from "../../support/wording.js";
import type { KernelPartition, Outcome } from "./from-kernel.js";
import type { TimedPartition } from "./from-timings.js";

const COSTS: Record<KernelPartition["costs"], string> = {
  even: "even",
  analysis: "uneven, by the analysis",
  trace: "uneven, by a trace of every group",
  sample: "uneven, by a traced sample",
};

const SOURCES: Record<KernelPartition["times"]["source"], string> = {
  estimate: "estimated",
  learned: "by the model",
  profile: "simulated",
  partial: "scaled from a simulated eighth",
  fit: "fitted to three simulated sizes",
};

export function timedPartitionText(result: TimedPartition & Pick<KernelPartition, "slices">): string {
  const { timings, seconds, nextShare, formulaShare, predictor } = result;
  const against = (time: number): string => (seconds > 0 ? formatRatio(time / seconds) : "");
  return paragraphs(
    headline(result),
    table(
      ["GPU share", "Your time", "Of the advice"],
      timings.map((timing) => [percent(timing.gpuShare), formatSeconds(timing.seconds), against(timing.seconds)]),
    ),
    mergeText(result.slices),
    labelled([
      ["Formula", `${percent(formulaShare)} on the GPU (${predictor})`],
      [
        "Time next",
        nextShare === undefined ? "nothing: the best share is pinned down" : `--timing ${nextShare.toFixed(3)}=TIME`,
      ],
    ]),
  );
}

export function kernelPartitionText(result: KernelPartition): string {
  const { kernel, chip, groups, times, ranges, sorted, objectives, byCount, simulatedSeconds } = result;
  const { cpuSeconds, gpuSeconds, transferSeconds, fixedTransferSeconds } = times;
  const transfers = `${formatSeconds(transferSeconds)} split, ${formatSeconds(fixedTransferSeconds)} fixed`;
  const row = (name: string, outcome: Outcome): string[] => [
    outcome.sorted ? `${name}, sorted` : name,
    percent(outcome.gpuShare),
    formatSeconds(outcome.seconds),
    formatJoules(outcome.joules),
  ];
  return paragraphs(
    headline(result),
    table(
      ["Device", sorted ? "Places" : "Groups", "Work", "Time", "Transfers"],
      ranges.map((range) => [
        range.device,
        `${range.first}-${range.end - 1}`,
        percent(range.work),
        formatSeconds(range.seconds),
        formatSeconds(range.transferSeconds),
      ]),
    ),
    sorted && "The groups are sorted by cost: --out FILE writes the group at each place.",
    mergeText(result.slices),
    labelled([
      ["Kernel", `${kernel} on ${chip}, ${counted(groups, "work-group")}`],
      ["Work", COSTS[result.costs]],
      ["Alone", `CPU ${formatSeconds(cpuSeconds)}, GPU ${formatSeconds(gpuSeconds)} (${SOURCES[times.source]})`],
      ["Transfers", transferSeconds + fixedTransferSeconds > 0 ? transfers : "none"],
      ["Formula", `${percent(result.formulaShare)} on the GPU, for even work and no contention`],
      ...(simulatedSeconds === undefined ? [] : [["Simulated", simulatedText(simulatedSeconds, byCount)]]),
    ]),
    table(
      ["Split", "GPU share", "Time", "Energy"],
      [
        ...Object.entries(objectives).map(([name, outcome]) => row(`for ${name}`, outcome)),
        ...(byCount ? [row("by count", byCount)] : []),
      ],
    ),
  );
}

function headline({ decision, gpuShare, seconds, reason }: Split): string {
  const advice =
    decision === "both" ? `Use both, with ${percent(gpuShare)} on the GPU` : `Use only the ${decision.toUpperCase()}`;
  return [`${bold(advice)}: ${formatSeconds(seconds)}`, reason].filter(Boolean).join("\n");
}

function simulatedText(seconds: number, byCount: Outcome | undefined): string {
  const counting = byCount?.simulatedSeconds;
  return formatSeconds(seconds) + (counting === undefined ? "" : `; split by count, ${formatSeconds(counting)}`);
}

function percent(fraction: number): string {
  return `${Number((100 * fraction).toFixed(1))}%`;
}
