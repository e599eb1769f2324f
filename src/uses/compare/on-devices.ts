import type { Subject } from "../../analysis/analysis.js";
import { hardwareThreads } from "../../chip/chip.js";
import { type Resources, wholeChip } from "../../chip/configuration.js";
import { type Measurement, Testbed, type TestbedOptions } from "../../device/testbed.js";
import { InputError } from "../../support/errors.js";
import { outputWarnings } from "../../device/output-warnings.js";
import { compareMany, type CompareOptions, type ComparisonTable } from "./compare.js";

export type DeviceCompareOptions = Omit<CompareOptions, "stopwatch"> & TestbedOptions;

export interface MeasuredComparison extends ComparisonTable {
  /** Whether every run gave the plain launch's outputs. */
  readonly outputsMatch: boolean;
}

/** Compares the methods by their times on this machine's devices, in place of the simulator's. */
export function compareOnDevices(
  subjects: readonly Subject[],
  options: DeviceCompareOptions = {},
): Promise<MeasuredComparison> {
  if (options.objective === "energy") throw new InputError("OpenCL measures no energy. Drop --objective or --device.");
  return Testbed.using(options, async (testbed) => {
    const threads = testbed.devices.cpu?.units ?? 0;
    const larger = subjects.find(({ chip }) => hardwareThreads(chip) > threads)?.chip;
    if (larger) {
      throw new InputError(
        `${larger.name} has ${hardwareThreads(larger)} CPU threads, and OpenCL offers ${threads} here. ` +
          "Give --chip a file from cotune chip calibrate.",
      );
    }
    const warnings = subjects.flatMap(({ chip }) => testbed.caveats(chip, [wholeChip(chip)]));
    const table = await compareMany(subjects, {
      ...options,
      stopwatch: (subject) => {
        const run = async (config: Resources): Promise<Measurement> => {
          const measurement = await testbed.measure(subject, config);
          warnings.push(...outputWarnings(subject, measurement));
          return measurement;
        };
        return { run, best: ({ cpuThreads, gpuLevel }) => run({ cpuThreads, gpuLevel }) };
      },
    });
    return { ...table, outputsMatch: testbed.outputsMatch, warnings: [...new Set([...table.warnings, ...warnings])] };
  });
}
