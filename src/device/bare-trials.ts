// Times kernels that come as plain text with their launches spelt out, as generated microbenchmarks do.
import type { ScalarType } from "../kernel/program.js";
import { scalarBytes } from "../kernel/scalars.js";
import { writeScalar } from "../trace/memory.js";
import type { LaunchArgument } from "./arguments.js";
import type { Program } from "./driver.js";
import { placedText } from "./programs.js";
import { type TrialOptions, TrialRunner } from "./trial-runner.js";
import type { FilledBuffer, Trial, TrialFailure, TrialTime } from "./trial.js";

export type BareArgument = { readonly type: ScalarType; readonly value: number | bigint } | FilledBuffer;

export interface BareLaunch {
  /** Its name in the binary, so in CUDA it is `extern "C"`. */
  readonly kernel: string;
  /** In blocks. */
  readonly grid: readonly number[];
  readonly block: readonly number[];
  /** Dynamic shared memory. */
  readonly sharedBytes?: number;
  /** One for each parameter, and of its size: nothing checks them against the source. */
  readonly arguments: readonly BareArgument[];
}

export interface BareKernel {
  /** It includes no header of its own. */
  readonly source: string;
  /** `NAME` or `NAME=VALUE`. */
  readonly defines?: readonly string[];
  readonly fastMath?: boolean;
  readonly launches: readonly BareLaunch[];
}

/** `kernel` and `launch` are indices into what was given. */
export type BareResult = { readonly kernel: number; readonly launch: number } & (TrialTime | TrialFailure);

/** Compiles on all cores ahead of the timing, and gives a result for each launch, in order. Leaving the loop stops it all. */
export async function* timeKernels(
  kernels: readonly BareKernel[],
  options: TrialOptions = {},
  language: "cuda" | "opencl" = "cuda",
): AsyncGenerator<BareResult> {
  const runner = await TrialRunner.open(options, language);
  try {
    const programs = kernels.map(({ source, defines = [], launches, fastMath }): Program => ({
      language,
      source: placedText({ path: "generated", text: source, defines, includeFolders: [] }),
      kernel: launches[0]!.kernel,
      withOthers: true,
      fastMath,
    }));
    const builds = programs.map((program) => runner.build(program));
    for (const [kernel, { launches }] of kernels.entries()) {
      for (const [launch, given] of launches.entries()) {
        const build = builds[kernel]!.then((made) =>
          "failure" in made || !made.binary ? made : { binary: { ...made.binary, symbol: given.kernel } },
        );
        const program = { ...programs[kernel]!, kernel: given.kernel };
        yield { kernel, launch, ...(await runner.time({ program, ...trialOf(given) }, build)) };
      }
    }
  } finally {
    runner.close();
  }
}

function trialOf({
  grid,
  block,
  sharedBytes,
  arguments: given,
}: BareLaunch): Pick<Trial, "range" | "args" | "buffers"> {
  const local = Array.from({ length: Math.max(grid.length, block.length) }, (_, axis) => block[axis] ?? 1);
  const buffers = new Map<number, FilledBuffer>();
  const args = given.map((argument, index): LaunchArgument => {
    if ("key" in argument) {
      buffers.set(index, argument);
      return { buffer: index };
    }
    const value = new Uint8Array(scalarBytes(argument.type));
    writeScalar(new DataView(value.buffer), argument.type, 0, argument.value);
    return { value };
  });
  return { range: { global: local.map((size, axis) => size * (grid[axis] ?? 1)), local, sharedBytes }, args, buffers };
}
