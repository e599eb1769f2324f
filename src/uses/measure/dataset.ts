import type { Subject } from "../../analysis/analysis.js";
import type { Chip } from "../../chip/chip.js";
import type { Resources } from "../../chip/configuration.js";
import { measurable } from "../../device/plan.js";
import { Testbed, type TestbedOptions } from "../../device/testbed.js";
import { DatasetFile } from "../../learn/dataset-file.js";
import { datasetRows, type NamedSubject, workloadId } from "../../learn/dataset.js";
import { loadSuite, suiteWorkloads } from "../../learn/microbench/suite.js";
import { storeWorkload } from "../../learn/stored-workloads.js";
import { trainingGrid } from "../../learn/training-grid.js";
import { legalGrid } from "../../plan/grid.js";
import { InputError } from "../../support/errors.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { DEFAULT_SEED } from "../../workload/workload-spec.js";
import { analyzeOnChip } from "../analyze-on-chip.js";
import { outputWarnings } from "../../device/output-warnings.js";
import { devicesUsed, type DevicesUsed, type MeasureOptions } from "./measure.js";

export interface MeasureDatasetOptions extends TestbedOptions, Monitor {
  /** The CSV file. Rows that it already holds are not measured again. */
  readonly out: string;
  /** Each is measured on the whole grid. */
  readonly subjects?: readonly Subject[];
  /** Microbenchmarks, each measured on a sample of the grid of `chip`. */
  readonly suite?: { readonly name: string; readonly chip: Chip; readonly seed?: number };
  /** In place of the grid. */
  readonly config?: MeasureOptions["config"];
}

export interface MeasuredDataset {
  readonly out: string;
  readonly workloads: number;
  readonly rows: number;
  readonly newRows: number;
  /** False if any run's outputs differed from the plain launch's. Such a run gets no row. */
  readonly outputsMatch: boolean;
  readonly devices: DevicesUsed;
  readonly warnings: readonly string[];
}

/** Writes the dataset that `sweep` writes, with times from this machine's devices. */
export async function measureDataset(options: MeasureDatasetOptions): Promise<MeasuredDataset> {
  const { subjects = [], suite } = options;
  const microbenchmarks = suite ? loadSuite(suite.name, suite.seed ?? DEFAULT_SEED, suite.chip) : [];
  const total = subjects.length + microbenchmarks.length;
  return Testbed.using({ ...options, language: subjects[0]?.workload.kernel.language }, async (testbed) => {
    const recorder = new Recorder(testbed, await DatasetFile.open(options.out));
    let done = 0;
    const record = async (subject: Subject, family: string, grid: readonly Resources[]): Promise<void> => {
      await checkpoint(options, { task: "Measuring", done: done++, total });
      await recorder.record(
        { subject, family, id: workloadId(subject.workload) },
        options.config ? [options.config] : recorder.runnable(grid),
      );
    };
    for (const subject of subjects) await record(subject, subject.workload.kernel.name, legalGrid(measurable(subject)));
    for await (const { workload, family } of suiteWorkloads(microbenchmarks)) {
      try {
        const subject = analyzeOnChip(workload, suite!.chip);
        await record(subject, family, trainingGrid(subject));
      } catch (error) {
        // A suite is made for no device in particular, and one that a driver refuses must not end the rest.
        if (!(error instanceof InputError) || recorder.isWriting) throw error;
        recorder.warnings.add(`${workload.name} is left out. ${error.message}`);
      }
    }
    const { file, warnings, configs } = recorder;
    const chip = suite?.chip ?? subjects[0]?.chip;
    return {
      out: options.out,
      workloads: total,
      rows: file.rows,
      newRows: file.newRows,
      outputsMatch: testbed.outputsMatch,
      devices: devicesUsed(testbed.devices, configs),
      warnings: [...(chip ? testbed.caveats(chip, configs) : []), ...file.warnings, ...warnings],
    };
  });
}

class Recorder {
  readonly warnings = new Set<string>();
  readonly configs: Resources[] = [];
  /** Stays true after a write that failed. */
  isWriting = false;

  constructor(
    private readonly testbed: Testbed,
    readonly file: DatasetFile,
  ) {}

  /** The points of a chip's grid for which this machine has the threads. */
  runnable(grid: readonly Resources[]): Resources[] {
    const threads = this.testbed.devices.cpu?.units ?? 0;
    const runnable = grid.filter(({ cpuThreads }) => cpuThreads <= threads);
    if (runnable.length < grid.length) {
      this.warnings.add(
        `Configurations with more than this machine's ${threads} CPU threads are left out. For a chip file that fits it, run cotune chip calibrate.`,
      );
    }
    return runnable;
  }

  async #written(write: Promise<void>): Promise<void> {
    this.isWriting = true;
    await write;
    this.isWriting = false;
  }

  /** A run whose outputs are wrong gets no row. */
  async record(named: NamedSubject, configs: readonly Resources[]): Promise<void> {
    await this.#written(storeWorkload(this.file.path, named.id, named.subject.workload));
    for (const config of configs) {
      if (this.file.has(named.id, named.subject.chip, "measured", config)) continue;
      const measurement = await this.testbed.measure(named.subject, config);
      this.configs.push(config);
      if (measurement.outputsMatch)
        await this.#written(this.file.append(datasetRows(named, "measured", [measurement])));
      for (const warning of outputWarnings(named.subject, measurement)) this.warnings.add(warning);
    }
  }
}
