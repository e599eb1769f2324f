import { type BareArgument, type BareKernel, timeKernels } from "../../src/device/bare-trials.js";
import type { Fill } from "../../src/device/trial.js";
import type { TrialOptions } from "../../src/device/trial-runner.js";
import { MAX_CSV_BYTES, readCsv } from "../../src/support/csv.js";
import { InputError } from "../../src/support/errors.js";
import { GrowingFile } from "../../src/support/growing-file.js";
import { checkpoint, type Monitor } from "../../src/support/progress.js";
import type { WorkloadSpec } from "../../src/workload/workload-spec.js";
import { type GeneratedProgram, generatedProgram } from "./generate.js";
import { ELEMENT_BYTES, type GeneratedBuffer } from "./program.js";

const COLUMNS = ["program", "digest", "variant", "registers", "stack_bytes", "seconds"];
const BUDGET_SECONDS = 0.008;

/** One variant of a generated program on a real GPU: data on the device, warm, launches queued back to back. */
export interface GpuTiming {
  readonly program: GeneratedProgram;
  readonly variant: number;
  readonly registers: number;
  readonly stackBytes: number;
  readonly seconds: number;
}

export function readGpuTimings(path: string): GpuTiming[] {
  const programs: GeneratedProgram[] = [];
  return readCsv(path, "file of GPU timings", COLUMNS).rows.map((row) => {
    const [index, variant, registers, stackBytes, seconds] = ["program", ...COLUMNS.slice(2)].map(row.number) as [
      number,
      number,
      number,
      number,
      number,
    ];
    const program = (programs[index] ??= generatedProgram(index));
    if (`x${program.digest}` !== row.text("digest") || !program.variants[variant] || !(seconds > 0))
      throw new InputError(
        `${row.place} is not a timing of a kernel that this version generates. Measure again, into a new file.`,
      );
    return { program, variant, registers, stackBytes, seconds };
  });
}

/** Times the first `count` programs that the file lacks, adding each one's rows as they come. Gives the failures. */
export async function timeGenerated(path: string, count: number, options: TrialOptions & Monitor): Promise<string[]> {
  const file = new GrowingFile(path, MAX_CSV_BYTES);
  await file.locked(() => file.readMore().lines.length === 0 && file.append(`${COLUMNS.join()}\n`));
  const done = new Set(readGpuTimings(path).map(({ program }) => program.index));
  const programs = Array.from({ length: count }, (_, index) => index)
    .filter((index) => !done.has(index))
    .map(generatedProgram);
  const failures: string[] = [];
  let rows = "";
  for await (const result of timeKernels(programs.map(bareKernel), { budgetSeconds: BUDGET_SECONDS, ...options })) {
    const { index, digest, variants } = programs[result.kernel]!;
    // The letter keeps a spreadsheet from taking the digest for a number.
    if ("failure" in result) failures.push(`Program ${index}, variant ${result.launch}: ${result.failure}`);
    else
      rows += `${[index, `x${digest}`, result.launch, result.registers, result.stackBytes, result.seconds.toPrecision(5)].join()}\n`;
    if (result.launch < variants.length - 1) continue;
    await file.locked(() => file.append(rows));
    rows = "";
    await checkpoint(options, { task: "Timing", done: result.kernel + 1, total: programs.length });
  }
  return failures;
}

function bareKernel({ text, variants, buffers, args }: GeneratedProgram): BareKernel {
  const given: BareArgument[] = [
    ...buffers.map((buffer, at) => ({
      key: `buffer${at}`,
      bytes: buffer.count * ELEMENT_BYTES[buffer.element],
      fill: fillOf(buffer),
    })),
    ...Object.values(args).map((value) => ({ type: "i32", value }) as const),
  ];
  return {
    source: text,
    launches: variants.map(({ grid, block }, at) => ({ kernel: `k${at}`, grid, block, arguments: given })),
  };
}

function fillOf({ element, fill }: GeneratedBuffer): Fill {
  const bits = (8 * ELEMENT_BYTES[element]) as 16 | 32 | 64;
  if (fill === "zeros") return { kind: "zeros" };
  if (fill === "random") return { kind: "floats", type: `f${bits}` };
  return "below" in fill
    ? { kind: "integers", below: fill.below, type: `i${bits}` }
    : { kind: "iota", step: fill.step, type: `i${bits}` };
}

/** The same launch, as cotune reads it. */
export function specOf({ index, text, variants, buffers, args }: GeneratedProgram, variant: number): WorkloadSpec {
  const { grid, block } = variants[variant]!;
  const contents = buffers.flatMap(({ name, fill }) =>
    typeof fill === "string" ? [] : [[name, "below" in fill ? `random:0:${fill.below}` : `iota:${fill.step}`]],
  );
  return {
    file: `generated-${index}.cu`,
    text,
    kernel: `k${variant}`,
    compiler: "embedded",
    grid,
    block,
    args,
    buffers: Object.fromEntries(contents),
    only: "gpu",
    dataOn: "device",
    warm: true,
  };
}
