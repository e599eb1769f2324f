import type { Subject } from "../../analysis/analysis.js";
import type { Resources } from "../../chip/configuration.js";
import type { Devices } from "../../device/job.js";
import { outputWarnings } from "../../device/output-warnings.js";
import { measurable } from "../../device/plan.js";
import { type Measurement, Testbed, type TestbedOptions } from "../../device/testbed.js";
import type { ModelOptions } from "../../learn/choose-model.js";
import { checkOnly } from "../../workload/workload.js";
import { assumptionsOf, warningsOf } from "../subject.js";

export interface MeasureOptions extends TestbedOptions, ModelOptions {
  /** The predicted configuration, unless given. Without a share, the best that a few trials find. */
  readonly config?: Resources & { readonly gpuShare?: number };
}

/** The names of the devices that ran. */
export interface DevicesUsed {
  readonly cpu?: string;
  readonly gpu?: string;
  /** The machine has no GPU, and a part of its CPU took that side's work. */
  readonly gpuIsStandIn: boolean;
}

export interface MeasureResult extends Measurement {
  readonly devices: DevicesUsed;
  /** When the configuration is the predicted one. */
  readonly predictedSeconds?: number;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** Runs the subject on this machine's devices, times it and checks its outputs. */
export function measure(given: Subject, options: MeasureOptions = {}): Promise<MeasureResult> {
  const subject = options.config ? given : measurable(given);
  return Testbed.using({ ...options, language: subject.workload.kernel.language }, async (testbed) => {
    const prediction = options.config
      ? undefined
      : await (await import("../predict/predict.js")).predict(subject, options);
    const config = options.config ?? prediction!.config;
    checkOnly(subject.workload, config);
    const measurement = await testbed.measure(subject, config);
    return {
      ...measurement,
      devices: devicesUsed(testbed.devices, [config]),
      predictedSeconds: prediction?.seconds,
      assumptions: assumptionsOf(subject),
      warnings: [
        ...(prediction?.warnings ?? warningsOf(subject)),
        ...testbed.caveats(subject.chip, [config]),
        ...outputWarnings(subject, measurement),
      ],
    };
  });
}

export function devicesUsed({ cpu, gpu }: Devices, configs: readonly Resources[]): DevicesUsed {
  const usesGpu = configs.some(({ gpuLevel }) => gpuLevel > 0);
  return {
    cpu: configs.some(({ cpuThreads }) => cpuThreads > 0) ? cpu?.name : undefined,
    gpu: usesGpu ? (gpu ?? cpu)?.name : undefined,
    gpuIsStandIn: usesGpu && !gpu,
  };
}
