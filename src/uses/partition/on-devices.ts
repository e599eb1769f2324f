import type { Subject } from "../../analysis/analysis.js";
import { decisionOf } from "../../analytic/glinda.js";
import { type Slice, slicesAt } from "../../apply/slices.js";
import { FULL_GPU, type Resources } from "../../chip/configuration.js";
import { type Measurement, Testbed, type TestbedOptions } from "../../device/testbed.js";
import { InputError } from "../../support/errors.js";
import { leastBy } from "../../support/least-by.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { checkOnly } from "../../workload/workload.js";
import { outputWarnings } from "../../device/output-warnings.js";
import { devicesUsed, type DevicesUsed } from "../measure/measure.js";
import { assumptionsOf, warningsOf } from "../subject.js";
import { partitionFromTimings, type TimedPartition } from "./from-timings.js";

export interface DevicePartitionOptions extends TestbedOptions, Partial<Resources>, Monitor {}

export interface DevicePartition extends TimedPartition, Resources {
  readonly devices: DevicesUsed;
  readonly slices?: readonly Slice[];
  readonly warnings: readonly string[];
}

const MOST_SPLITS_TIMED = 6;

/** Glinda's online profiling on this machine: each device alone, then the shares that their times point to. */
export function partitionOnDevices(subject: Subject, options: DevicePartitionOptions = {}): Promise<DevicePartition> {
  return Testbed.using(options, async (testbed) => {
    const { cpu, standInThreads = 0 } = testbed.devices;
    const { cpuThreads = Math.max(1, (cpu?.units ?? 0) - standInThreads), gpuLevel = FULL_GPU } = options;
    const resources = { cpuThreads, gpuLevel };
    if (cpuThreads === 0 || gpuLevel === 0) throw new InputError("A split needs both devices. Raise --cpu or --gpu.");
    checkOnly(subject.workload, resources);

    const runs: Measurement[] = [];
    const time = async (gpuShare: number): Promise<void> => {
      await checkpoint(options, { task: "Timing shares", done: runs.length, total: MOST_SPLITS_TIMED + 2 });
      runs.push(await testbed.measure(subject, { ...resources, gpuShare }));
    };
    const advice = (): TimedPartition =>
      partitionFromTimings({ timings: runs.map(({ config, seconds }) => ({ gpuShare: config.gpuShare, seconds })) });
    await time(0);
    await time(1);
    const { splitObstacle } = subject.analysis;
    for (let splits = 0; splits < MOST_SPLITS_TIMED && !splitObstacle && advice().nextShare !== undefined; splits++) {
      await time(advice().nextShare!);
    }

    // Only what was run is advised: the formula knows nothing of a kernel that cannot be split.
    const { config, seconds } = leastBy(runs, (run) => run.seconds);
    return {
      ...advice(),
      ...config,
      seconds,
      decision: decisionOf(config.gpuShare),
      ...(splitObstacle && { reason: `It cannot be split: ${splitObstacle}.`, nextShare: undefined }),
      slices: slicesAt(subject, config.gpuShare),
      devices: devicesUsed(testbed.devices, [resources]),
      assumptions: assumptionsOf(subject),
      warnings: [
        ...warningsOf(subject),
        ...testbed.caveats(subject.chip, [resources]),
        ...new Set(runs.flatMap((run) => outputWarnings(subject, run))),
      ],
    };
  });
}
