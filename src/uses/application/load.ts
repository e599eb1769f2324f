import type { Subject } from "../../analysis/analysis.js";
import type { Chip } from "../../chip/chip.js";
import { loadChip } from "../../chip/load-chip.js";
import { withOptionNames } from "../../cli/library-words.js";
import { InputError, LimitError } from "../../support/errors.js";
import { didYouMean, listed, quoted } from "../../support/wording.js";
import type { WorkloadSpec } from "../../workload/workload-spec.js";
import { assumptionsOf, loadSubject } from "../subject.js";
import { type Application, type ApplicationKernel, readApplication } from "./file.js";
import { obstacleAfter } from "./shared-buffers.js";

/** An application on a chip, its kernels compiled and analysed. */
export interface LoadedApplication extends Omit<Application, "chip" | "set" | "kernels"> {
  readonly chip: Chip;
  readonly kernels: readonly (ApplicationKernel & { readonly subject: Subject; readonly splitObstacle?: string })[];
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** The chip and the seed override the file's, and `set` adds to its changes. */
export async function loadApplication(
  spec: Pick<WorkloadSpec, "file" | "chip" | "set" | "seed">,
): Promise<LoadedApplication> {
  const { set, ...application } = readApplication(spec.file);
  const chipName = spec.chip ?? application.chip;
  const chip = await loadChip(chipName, { set: [...set, ...(spec.set ?? [])] });
  const loaded: (ApplicationKernel & { subject: Subject })[] = [];
  for (const kernel of application.kernels)
    loaded.push({ ...kernel, subject: await loadKernel(kernel, chip, spec.seed) });
  const kernels = loaded.map((kernel, at) => ({
    ...kernel,
    splitObstacle: obstacleAfter(kernel, application.repeat > 1 ? loaded : loaded.slice(0, at)),
  }));
  return {
    ...application,
    chip,
    kernels,
    assumptions: [
      ...(chipName === undefined ? [`The chip is assumed to be ${chip.name} (--chip, COTUNE_CHIP).`] : []),
      "Buffers of the same name are one buffer, and all start and end on the host.",
      ...kernels.flatMap(({ name, subject }) => assumptionsOf(subject).map((line) => `${name}: ${line}`)),
    ],
    warnings: kernels.flatMap(({ name, subject: { workload }, splitObstacle }) => {
      const obstacle = splitObstacle && `it runs on one device: ${splitObstacle}`;
      return [...workload.warnings, ...(obstacle ? [obstacle] : [])].map((line) => `${name}: ${line}`);
    }),
  };
}

export async function loadKernel(
  { spec, bind, place }: Pick<ApplicationKernel, "spec" | "bind" | "place">,
  chip: Chip,
  seed = spec.seed,
): Promise<Subject> {
  try {
    const subject = await loadSubject({ ...spec, seed }, chip);
    const names = subject.workload.kernel.parameters
      .filter(({ kind }) => kind === "buffer" || kind === "image")
      .map(({ name }) => name);
    const stray = Object.keys(bind).find((name) => !names.includes(name));
    if (stray === undefined) return subject;
    throw new InputError(
      `there is no buffer ${quoted(stray)} to bind.${didYouMean(stray, names)} The kernel has ${listed(names)}.`,
      { code: "UNKNOWN_NAME", choices: names },
    );
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    const { code, missing, choices } = cause;
    // The file gives a kernel its launch, and no flag can.
    const message = missing ? withOptionNames(cause.message).replace("Add: ", "Add there: ") : cause.message;
    throw new (cause instanceof LimitError ? LimitError : InputError)(`${place}: ${message}`, {
      code,
      missing,
      choices,
      cause,
    });
  }
}
