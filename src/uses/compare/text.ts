import type { Score } from "../../learn/scores.js";
import { formatConfiguration, formatCost, paragraphs } from "../../report/format.js";
import { bold, dim } from "../../report/style.js";
import { table, type TableData } from "../../report/table.js";
import type { ComparedMethod, Comparison, ComparisonTable } from "./compare.js";

const LABELS: Record<ComparedMethod, string> = {
  learned: "learned",
  analytic: "analytic",
  cpuOnly: "CPU only",
  gpuOnly: "GPU only",
  all: "all",
  best: "best",
};
const METHODS = Object.keys(LABELS) as ComparedMethod[];

export function comparisonRows({ objective, methods }: Comparison): TableData {
  const rows = METHODS.flatMap((method) => {
    const run = methods[method];
    return run
      ? [[LABELS[method], formatCost(objective, run), run.ofBest.toFixed(2), formatConfiguration(run.config)]]
      : [];
  });
  return [["method", objective, "of best", "configuration"], rows];
}

export function comparisonText(comparison: Comparison): string {
  const { workload, chip, origin } = comparison;
  return paragraphs(`${workload} on ${chip}, ${origin}`, table(...comparisonRows(comparison)));
}

export function comparisonTableRows({ workloads, means }: ComparisonTable): TableData {
  const chips = [...new Set(workloads.map(({ chip }) => chip))];
  const rivals = METHODS.filter((method) => method !== "best" && workloads.some(({ methods }) => methods[method]));
  const rows = workloads.map((comparison) => {
    const { workload, chip, methods } = comparison;
    const { cpuThreads, gpuLevel, gpuShare } = methods.best.config;
    const best = [formatCost(comparison.objective, comparison.methods.best), cpuThreads, gpuLevel, gpuShare.toFixed(2)];
    return [
      chips.length > 1 ? `${workload} on ${chip}` : workload,
      ...rivals.map((method) => methods[method]?.ofBest.toFixed(2) ?? "-"),
      ...best,
    ];
  });
  const summary = (label: string, figure: keyof Score): string[] => [
    bold(label),
    ...rivals.map((method) => means[method]?.[figure].toFixed(2) ?? "-"),
  ];
  return [
    ["workload", ...rivals.map((method) => LABELS[method]), "best", "threads", "level", "share"],
    [
      ...rows,
      summary("geometric mean", "mean"),
      summary("95% interval, from", "low"),
      summary("95% interval, to", "high"),
      summary("worst", "worst"),
    ],
  ];
}

export function comparisonTableText(result: ComparisonTable): string {
  const { workloads, means } = result;
  const chips = [...new Set(workloads.map(({ chip }) => chip))];
  const { origin, objective } = workloads[0]!;
  return paragraphs(
    `The best ${objective} over each method's on ${chips.join(", ")}, ${origin}; 1 is perfect`,
    table(...comparisonTableRows(result)),
    means.learnedAtBestShare &&
      dim(`At their best share, the learned threads and level average ${means.learnedAtBestShare.mean.toFixed(2)}.`),
  );
}
