import { formatPercent, formatRatio, formatSeconds, paragraphs } from "../../report/format.js";
import { bold, green } from "../../report/style.js";
import { table } from "../../report/table.js";
import { counted, listed } from "../../support/wording.js";
import type { Candidate, LoopAdvice, NestedAdvice, NestedPlan, ParallelLoopAdvice } from "./nested.js";

export function nestedText({ file, chip, launchLatency, loops }: NestedAdvice): string {
  return paragraphs(`${file} on ${chip}, ${formatSeconds(launchLatency)} a launch`, ...loops.map(parallelLoopText));
}

function parallelLoopText({ function: owner, line, innerLoops, plan }: ParallelLoopAdvice): string {
  const size = plan
    ? `: ${counted(plan.iterations, "iteration")}, ${formatSeconds(plan.serialSeconds)} on one thread`
    : "";
  const candidates = innerLoops.flatMap((loop) => (loop.candidate ? [candidateRow(loop.line, loop.candidate)] : []));
  return paragraphs(
    [
      bold(`Parallel loop on line ${line}, in ${owner}`) + size,
      ...(innerLoops.length > 0 ? innerLoops.flatMap(verdictLines) : ["  It has no inner loop."]),
    ].join("\n"),
    candidates.length > 0 &&
      `Each loop alone, offloaded by all threads (simulated; speed-ups are over one thread)\n${table(
        ["Line", "Trips", "Pays from", "Of time", "CPU", "GPU", "Bound", "Speed-up"],
        candidates,
      )}`,
    plan && planText(plan),
  );
}

function verdictLines({ line, depth, counter, verdict, reductions, blockers, fission }: LoopAdvice): string[] {
  const reduced = listed(reductions.map(({ name, operator }) => `${name} (${operator})`));
  const summary = {
    independent: green("independent"),
    reduction: green(`independent but for the reduction of ${reduced}`),
    fission: "not independent, but fission frees part of it",
    dependent: "not proved independent",
  }[verdict];
  const parts = fission?.loops.map(
    ({ independent, lines }, index) =>
      `loop ${index + 1}, ${independent ? "independent" : "serial"}: ${linesText(lines)}`,
  );
  const temporaries = fission?.temporaries.map(({ name, elementBytes }) => `${name} (${elementBytes} B an iteration)`);
  const details = [
    ...blockers.map((blocker) => `${blocker.kind}, line ${blocker.line}: ${blocker.reason}`),
    ...(blockers.length > 0 && reductions.length > 0 ? [`reduction: ${reduced}`] : []),
    ...(parts ?? []),
    ...(temporaries ? [`temporary arrays: ${listed(temporaries) || "none"}`] : []),
  ];
  const heading = `line ${line}${counter === undefined ? "" : `, over ${counter}`}: ${summary}`;
  return [heading, ...details.map((detail) => `  - ${detail}`)].map((text) => "  ".repeat(depth) + text);
}

function linesText(lines: readonly number[]): string {
  return `${lines.length === 1 ? "line" : "lines"} ${listed(lines)}`;
}

function candidateRow(line: number, candidate: Candidate): (string | number)[] {
  const { spread, workItems, trips, breakEvenTrips, share, cpuSeconds, gpuSeconds, bound, speedUp } = candidate;
  return [
    spread.length > 1 ? spread.join("+") : line,
    spread.length > 1 ? `${trips} x${workItems / trips}` : trips,
    breakEvenTrips ?? "never",
    formatPercent(share),
    ...[cpuSeconds, gpuSeconds].map((seconds) => formatSeconds(seconds)),
    ...[bound, speedUp].map(formatRatio),
  ];
}

function planText({ offload, threads, speedUp, byThreads }: NestedPlan): string {
  const offloads = byThreads.some(({ cpuOnly, nested }) => nested !== cpuOnly);
  const rows = byThreads.map((row) => [
    row.threads,
    ...[row.cpuOnly, ...(offloads ? [row.nested, row.bound] : [])].map(formatRatio),
  ]);
  const action =
    offload.length > 0
      ? `each offloading the ${offload.length > 1 ? "loops" : "loop"} on ${linesText(offload)}`
      : "offloading nothing";
  return paragraphs(
    table(["Threads", "CPU only", ...(offloads ? ["With GPU", "Bound"] : [])], rows),
    bold(`Best: ${counted(threads, "thread")}, ${action}, ${formatRatio(speedUp)}`),
  );
}
