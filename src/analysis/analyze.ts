import { type Chip, gpuLineBytes } from "../chip/chip.js";
import { occupancy } from "../chip/occupancy.js";
import { firstWhere } from "../support/bisect.js";
import { counted, listed } from "../support/wording.js";
import { groupCount, volume, type Workload } from "../workload/workload.js";
import { accessFacts } from "./access-facts.js";
import type { Analysis, Sample } from "./analysis.js";
import { bufferUses, estimatedFootprints } from "./buffer-facts.js";
import { checkLaunch, localOverruns, negativeIndices } from "./check-launch.js";
import { extentOf } from "./counting/touched.js";
import { activeLanes, expectedExecutions, loopTrips, possibleExecutions, runsOnData } from "./executions.js";
import { FootprintCurve, Footprints } from "./footprints.js";
import { findSplitObstacle, type GroupTracer } from "./independence/independence.js";
import { sliceRanges } from "./independence/slice-ranges.js";
import { fixedWarpWidth, WorkItem } from "./independence/work-item.js";
import { allocateRegisters } from "./registers.js";
import { Certainty } from "./symbolic/expression.js";
import { ASSUMED_TRIPS, type KernelModel, modelKernel } from "./symbolic/kernel-model.js";
import { workShares } from "./work-shares.js";

/**
 * Costs the same for a launch of any size, and works out the dearer facts when they are first read. It runs no kernel,
 * but for asking `trace` about a split that it can neither prove safe nor rule out.
 */
export function analyze(workload: Workload, chip: Chip, sample?: Sample, trace?: GroupTracer): Analysis {
  const { kernel, launch } = workload;
  const { gpu } = chip;
  const model = modelKernel(workload, gpu.warpWidth, sample?.loopTrips);
  const possible = possibleExecutions(model);
  checkLaunch(model, possible);

  const siteRuns = (site: number): boolean => possible[kernel.values[kernel.sites[site]!.value]!.block]! > 0;
  const counts = {
    blockExecutions: expectedExecutions(model, possible, sample),
    loopTrips: loopTrips(model, possible, sample),
  };
  const footprints = new Footprints(model, sample);
  const buffers = bufferUses(model, footprints, gpuLineBytes(chip));
  const local = localMemory(model, footprints, gpu.localMemory.size - gpu.localMemory.reservedPerGroup);
  const groupSize = volume(launch.local);
  const { registers, spills, assumption } = allocateRegisters(workload, gpu);
  const dependsOnData =
    possible.some((executions, block) => executions > 0 && runsOnData(model, block)) ||
    model.addresses.some(({ certainty }, site) => certainty === Certainty.data && siteRuns(site));

  const accesses = once(() => accessFacts(model, chip, counts, sample));
  const lanes = once(() => activeLanes(model, gpu.warpWidth, sample));
  const warpWidth = fixedWarpWidth(kernel, gpu.warpWidth);
  const item = once(() => new WorkItem(workload, warpWidth));
  const splitObstacle = once(() => (workload.independent ? undefined : findSplitObstacle(item(), trace)));
  const ranges = once(() => sliceRanges(item(), model, possible, buffers));
  const warnings = once(() => [...localOverruns(model, possible), ...negativeIndices(model, possible, footprints)]);
  const workShare = once(() => workShares(model, possible, sample));
  const curve = once(() => {
    const middle = firstWhere(0, groupCount(launch) - 1, (group) => workShare()({ first: 0, end: group + 1 }) > 0.5);
    return new FootprintCurve(
      model,
      footprints,
      buffers.map(({ region }) => region),
      middle,
    );
  });
  return {
    ...counts,
    get accesses() {
      return accesses();
    },
    get activeLanes() {
      return lanes();
    },
    get splitObstacle() {
      return splitObstacle();
    },
    buffers,
    footprintBytes: buffers.reduce((sum, { footprintBytes }) => sum + footprintBytes, 0),
    localBytes: local.bytes,
    regionBytes: new Map(
      kernel.regions.map(({ name, bytes }, index) => [
        name,
        bytes ?? local.dynamic.get(name) ?? buffers.find(({ region }) => region === index)?.bytes ?? 0,
      ]),
    ),
    registers,
    spills,
    occupancy: occupancy(gpu, {
      groupSize,
      registers,
      localBytes: local.bytes,
      barriers: kernel.values.some(({ op }) => op === "barrier"),
      only: workload.only,
    }),
    dependsOnData,
    surelyEnds: model.loops.every(({ bounded }, loop) => bounded || possible[kernel.loops[loop]!.header] === 0),
    assumptions: [
      ...local.assumptions,
      ...(assumption ? [assumption] : []),
      ...(dependsOnData ? dataAssumptions(model, sample) : []),
      ...estimatedFootprints(model, footprints, buffers),
    ],
    get warnings() {
      return warnings();
    },
    footprintOf: (items, lineBytes) => curve().bytes(items, lineBytes),
    workShare: (groups) => workShare()(groups),
    transfers: (groups) => ranges().transfers(groups),
    writes: (groups) => ranges().writes(groups),
  };
}

function once<T>(compute: () => T): () => T {
  let cached: { value: T } | undefined;
  return () => (cached ??= { value: compute() }).value;
}

interface LocalMemory {
  readonly bytes: number;
  /** The sizes that the launch decides, by region name. */
  readonly dynamic: ReadonlyMap<string, number>;
  readonly assumptions: readonly string[];
}

/** A size that was not given is taken to end at the last byte touched, or at one element a work-item if data decides that. */
function localMemory({ workload }: KernelModel, footprints: Footprints, available: number): LocalMemory {
  const dynamic = new Map(workload.localBytes);
  const assumptions: string[] = [];
  let declared = 0;
  workload.kernel.regions.forEach(({ name, space, bytes, element, parameter }, region) => {
    if (space !== "local") return;
    declared += bytes ?? 0;
    if (bytes !== undefined || dynamic.has(name)) return;
    const touched = footprints.touched(region, footprints.launch);
    const { end } = extentOf(touched);
    const certain = Math.max(extentOf({ ...touched, scatters: [] }).end, element.bytes * volume(workload.launch.local));
    dynamic.set(name, touched.scatters.length > 0 && end > available / 2 ? certain : end);
    const flag = parameter === undefined ? "--shared" : `--arg ${name}=BYTES`;
    assumptions.push(
      `${name} is inferred from its accesses to take ${dynamic.get(name)} bytes of local memory (${flag}).`,
    );
  });
  return { bytes: [...dynamic.values()].reduce((sum, bytes) => sum + bytes, declared), dynamic, assumptions };
}

function dataAssumptions({ workload, loops }: KernelModel, sample: Sample | undefined): string[] {
  if (sample) {
    return [`What depends on data is measured on a sample of ${counted(sample.groups, "work-group")}.`];
  }
  const lines = workload.kernel.loops.filter((_, loop) => !loops[loop]!.counted).map(({ line }) => line);
  return [
    "Addresses that depend on data are assumed to be random, and branches on data to go each way equally often.",
    ...(lines.length > 0
      ? [
          `Data can end the loop at line ${listed([...new Set(lines)])}, which is assumed to run to its bound, or else ${ASSUMED_TRIPS} times.`,
        ]
      : []),
  ];
}
