import type { Subject } from "../../analysis/analysis.js";
import type { Chip } from "../../chip/chip.js";
import { loadChip } from "../../chip/load-chip.js";
import { inLibraryWords } from "../../cli/library-words.js";
import { checkedOptions } from "../../cli/option-schemas.js";
import { compileKernel } from "../../kernel/compile.js";
import type { Kernel } from "../../kernel/program.js";
import type { KernelSource } from "../../kernel/source.js";
import { bindWorkload, readSource } from "../../workload/load-workload.js";
import {
  checkedLaunch,
  type LaunchSpec,
  overridden,
  resolveSpec,
  type WorkloadSpec,
} from "../../workload/workload-spec.js";
import { analyzeOnChip } from "../analyze-on-chip.js";
import { withAssumedChip } from "../subject.js";
import { predict, type Prediction, type PredictOptions } from "./predict.js";

export type TunerOptions = Pick<PredictOptions, "method" | "model" | "objective">;

interface Loaded {
  readonly spec: WorkloadSpec;
  readonly source: KernelSource;
  readonly kernel: Kernel;
  readonly chip: Chip;
  readonly options: TunerOptions;
}

/** One kernel on one chip. It compiles the kernel and reads the chip and the model once, and then answers any launch. */
export class Tuner {
  readonly #loaded: Loaded;

  private constructor(loaded: Loaded) {
    this.#loaded = loaded;
  }

  /** Any sizes, arguments and buffers in `given` are the defaults of every launch. */
  static load(spec: WorkloadSpec, options: TunerOptions = {}): Promise<Tuner> {
    return inLibraryWords(async () => Tuner.#load(spec, checkedOptions(options)));
  }

  static async #load(given: WorkloadSpec, options: TunerOptions): Promise<Tuner> {
    const spec = resolveSpec(given);
    const source = readSource(spec);
    const chip = await loadChip(spec.chip, spec);
    const { chooseModel } = await import("../../learn/choose-model.js");
    const model = options.method === "analytic" ? undefined : (await chooseModel(chip, options)).model;
    const kernel = await compileKernel(source, spec.kernel);
    return new Tuner({ spec, source, kernel, chip, options: { ...options, model: model ?? options.model } });
  }

  get chip(): Chip {
    return this.#loaded.chip;
  }

  /** A launch, analysed: what `features`, `simulate` and the others take. */
  subject(launch: LaunchSpec = {}): Subject {
    const { spec, source, kernel, chip } = this.#loaded;
    return inLibraryWords(() => {
      const workload = bindWorkload(kernel, source, overridden(spec, checkedLaunch(launch)));
      return analyzeOnChip(spec.chip === undefined ? withAssumedChip(workload, chip) : workload, chip);
    });
  }

  async predict(launch: LaunchSpec = {}, options: Omit<PredictOptions, "method" | "model"> = {}): Promise<Prediction> {
    return inLibraryWords(() => predict(this.subject(launch), { ...this.#loaded.options, ...checkedOptions(options) }));
  }
}
