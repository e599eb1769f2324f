import { basename } from "node:path";
import type { Params } from "./space.js";
import type { TuningTable } from "./table.js";
import type { Tuning } from "./tune.js";

type Result = Tuning | TuningTable;

/** The choice as JSON, with the shortlist from which another tuner can start. */
export function choiceJson(result: Result): string {
  const own = ({ kernel, chip, best, ranking }: Tuning): object => ({
    kernel,
    chip,
    params: best.params,
    seconds: best.seconds,
    measured: best.measured,
    shortlist: ranking.slice(0, SHORTLIST).map(({ params }) => params),
  });
  return `${JSON.stringify("cases" in result ? { cases: result.cases.map((each) => ({ over: each.over, ...own(each) })) } : own(result), null, 2)}\n`;
}

const SHORTLIST = 20;
const identifier = (text: string): string =>
  basename(text)
    .replace(/\.ya?ml$/i, "")
    .replace(/\W/g, "_")
    .toUpperCase();
const macros = (params: Params): string[] => Object.entries(params).map(([name, value]) => `#define ${name} ${value}`);

/** In a table, `TUNED_N` picks the first size that is no smaller, or else the largest, and `TUNED_CHIP_NAME` the chip. */
export function choiceHeader(result: Result): string {
  const origin = ({ chip, best }: Tuning): string =>
    `/* ${best.measured ? "Measured" : `Predicted for ${identifier(chip)}`} by cotune tune. */`;
  if (!("cases" in result)) return [origin(result), ...macros(result.best.params), ""].join("\n");
  const { cases } = result;
  const names = Object.keys(cases[0]!.over);
  const largest = (name: string): number => Math.max(...cases.map(({ over }) => Number(over[name])));
  const sizes = names.filter((name) => name !== "chip").map((name) => `TUNED_${identifier(name)}`);
  const lines = cases.flatMap((each, at) => {
    const tests = Object.entries(each.over).flatMap(([name, value]) =>
      name === "chip"
        ? `defined(TUNED_CHIP_${identifier(String(value))})`
        : value === largest(name)
          ? []
          : `TUNED_${identifier(name)} <= ${value}`,
    );
    return [`#${at === 0 ? "if" : "elif"} ${tests.join(" && ") || 1}`, origin(each), ...macros(each.best.params)];
  });
  const required = sizes.flatMap((macro) => [
    `#ifndef ${macro}`,
    `#error Define ${macro} before this header.`,
    "#endif",
  ]);
  const otherwise = names.includes("chip")
    ? ["#else", "#error Define one of the TUNED_CHIP macros that this header tests."]
    : [];
  return [...required, ...lines, ...otherwise, "#endif", ""].join("\n");
}

/** The T4 results format, version 1.0.0. A configuration that was not run has only a `predicted_time`. */
export function t4Json({ ranking, rejected }: Tuning): string {
  const time = (name: string, seconds: number): object => ({ name, value: 1e3 * seconds, unit: "ms" });
  const results = [
    ...ranking.map(({ params, seconds, measured, predictedSeconds }) => ({
      configuration: params,
      times: { runtimes: measured ? [1e3 * seconds] : [] },
      invalidity: "correct",
      correctness: 1,
      objectives: [measured ? "time" : "predicted_time"],
      measurements: [...(measured ? [time("time", seconds)] : []), time("predicted_time", predictedSeconds)],
    })),
    ...rejected.map(({ params, reason, run, differs }) => ({
      configuration: params,
      times: { runtimes: [] },
      invalidity:
        differs || /the rest/.test(reason)
          ? "correctness"
          : run
            ? "runtime"
            : /error:|cannot compile/.test(reason)
              ? "compile"
              : "constraints",
      correctness: 0,
      measurements: [{ name: "reason", value: reason, unit: "" }],
    })),
  ];
  return `${JSON.stringify({ schema_version: "1.0.0", metadata: { timeunit: "milliseconds" }, results }, null, 1)}\n`;
}
