import { createHash } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Chip } from "../../chip/chip.js";
import type { TrialOptions } from "../../device/trial-runner.js";
import { Trials } from "../../device/trials.js";
import { sourceInputs } from "../../kernel/clang/source-inputs.js";
import { cacheFolder } from "../../kernel/compile-cache.js";
import { InputError } from "../../support/errors.js";
import { GrowingFile } from "../../support/growing-file.js";
import { MiB } from "../../support/units.js";
import { subjectOf } from "./evaluate.js";
import { formatParams, type Problem } from "./problem.js";
import type { Run } from "./replay.js";
import { keyOf, type Point } from "./space.js";

export type CheckedRun = Run & { readonly differs?: true };

/** What answers the runs of a search. */
export interface Runner {
  /** Such as the device's name. */
  readonly source: string;
  /** The configuration that must run first, since the others' outputs are compared with its. */
  readonly reference?: Point;
  /** The runs of an earlier search that was interrupted. */
  readonly resumed: ReadonlyMap<string, CheckedRun>;
  run(point: Point): Promise<CheckedRun>;
  /** `isDone` says that there is nothing to resume. */
  close(isDone: boolean): void;
}

export function replayRunner({ recorded, spec }: Problem): Runner {
  return { source: spec.replay!, resumed: new Map(), run: async (point) => recorded!.get(keyOf(point))!, close() {} };
}

/** Each run is written down when it ends, so that an interrupted search can go on. */
export async function deviceRunner(
  problem: Problem,
  reference: Point,
  chip: Chip,
  options: TrialOptions,
): Promise<Runner> {
  const first = await subjectOf(problem.variantOf(reference), chip);
  const { kernel, source, only } = first.workload;
  const trials = await Trials.open(
    { ...options, ...(only === "cpu" && { device: "cpu" }) },
    kernel.language === "cuda" ? "cuda" : "opencl",
  );
  const identity = JSON.stringify(
    [sourceInputs(source).digest, problem.spec, reference, trials.device.name],
    (_, value) => (typeof value === "bigint" ? String(value) : value),
  );
  const path = join(cacheFolder(), "tunings", `${createHash("sha256").update(identity).digest("hex")}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  const journal = new GrowingFile(path, 16 * MiB);
  const lines = await journal.locked(() => journal.readMore().lines.toString().split("\n").filter(Boolean));
  const resumed = new Map(lines.map((line) => JSON.parse(line) as [string, CheckedRun]));
  const scratch = problem.spec.scratch ?? [];
  let hasReference = false;

  const time = async (point: Point): Promise<CheckedRun> => {
    if (!hasReference) {
      const own = await trials.time(first, { check: true, scratch });
      if ("failure" in own)
        throw new InputError(
          `The default, ${formatParams(problem.space.paramsOf(reference))}, does not run, so no outputs can be checked. ${own.failure} Give another --default.`,
        );
      hasReference = true;
      if (keyOf(point) === keyOf(reference)) return { seconds: own.seconds };
    }
    const result = await trials.time(await subjectOf(problem.variantOf(point), chip), { check: true, scratch });
    if ("failure" in result) return result;
    const mismatch = result.outputs?.mismatch;
    if (!mismatch) return { seconds: result.seconds };
    const { buffer, element, actual, expected } = mismatch;
    return {
      failure: `Its outputs differ: ${buffer}[${element}] is ${actual}, but the default gives ${expected}.`,
      differs: true,
    };
  };
  return {
    source: trials.device.name,
    reference,
    resumed,
    async run(point) {
      const run = await time(point);
      await journal.locked(() => journal.append(`${JSON.stringify([keyOf(point), run])}\n`));
      return run;
    },
    close(isDone) {
      trials.close();
      if (isDone) rmSync(path, { force: true });
    },
  };
}
