import type { Chip } from "../../chip/chip.js";
import { loadChip } from "../../chip/load-chip.js";
import { InputError } from "../../support/errors.js";
import { sum } from "../../support/sums.js";
import { listed } from "../../support/wording.js";
import { groupCount, volume } from "../../workload/workload.js";
import { loadKernel } from "../application/load.js";
import { assumptionsOf } from "../subject.js";
import { type KernelStage, type PipelineFile, type PipelineMode, readPipelineFile, type StageProfile } from "./file.js";
import { joinKernels } from "./join.js";
import { ProfileKernels } from "./microbench/profiles.js";
import type { Pipeline, Stage, Step } from "./pipeline.js";

/** A pipeline file, and the fields of it to override. */
export interface PipelineSpec {
  readonly file: string;
  readonly chip?: string;
  readonly set?: readonly string[];
  readonly mode?: PipelineMode;
  readonly dataOn?: "host" | "device";
  readonly seed?: number;
}

/** Reads a pipeline file, compiles its stages and works out what they share. Refuses stages that cannot be pipelined. */
export async function loadPipeline(spec: PipelineSpec): Promise<Pipeline> {
  const file = readPipelineFile(spec.file);
  const { name, multipleOf } = file;
  const dataOn = spec.dataOn ?? file.dataOn;
  const chipSpec = { chip: spec.chip ?? file.chip, set: [...file.set, ...(spec.set ?? [])] };
  const chip = await loadChip(chipSpec.chip, chipSpec);
  const kernels = await loadKernels(file, chip, spec.seed);
  const loaded = kernels.filter((stage) => stage !== undefined);
  const launch = kernels[0]?.subject.workload.launch;
  const groups = launch ? groupCount(launch) : file.groups!;
  const groupSize = launch ? volume(launch.local) : file.groupSize!;
  if (multipleOf > groups) {
    throw new InputError(`${spec.file}: multipleOf is ${multipleOf}, but there are only ${groups} groups. Lower it.`);
  }
  const allKernels = loaded.length === kernels.length;
  const stages = allKernels ? loaded : await fromProfiles(file, kernels, { groups, groupSize }, chip);
  if (sum(stages.map(({ bytesPerItem }) => bytesPerItem)) === 0) {
    throw new InputError(
      `${spec.file}: no stage touches memory, so there is nothing to pipeline. Check the arguments.`,
    );
  }
  const guessed = file.stages.filter((stage) => !("spec" in stage) && stage.operationsPerItem === undefined);
  const isolated = stages.slice(1).filter(({ shares }) => shares.length === 0);
  const remarks = (lines: (stage: Stage) => readonly string[]): string[] =>
    loaded.flatMap((stage) => lines(stage).map((line) => `${stage.name}: ${line}`));
  return {
    name,
    chip,
    chipSpec,
    groups,
    groupSize,
    mode: spec.mode ?? file.mode,
    multipleOf,
    dataOn,
    stages,
    isGenerated: !allKernels,
    assumptions: [
      chipSpec.chip === undefined && `The chip is assumed to be ${chip.name} (--chip, COTUNE_CHIP).`,
      dataOn === undefined &&
        chip.gpu.discrete !== undefined &&
        stages.some(({ device }) => device === "gpu") &&
        "The buffers start and end on the host, and each chunk crosses the link (dataOn).",
      guessed.length > 0 &&
        "A stage given in bytes streams through them, with one operation a byte (operationsPerItem).",
      !allKernels &&
        loaded.length > 0 &&
        "Some stages are given only in bytes, so the kernels are reduced to theirs too.",
      ...remarks(({ subject }) => assumptionsOf(subject)),
    ].filter((line) => line !== false),
    warnings: [
      ...remarks(({ subject }) => subject.workload.warnings),
      ...(allKernels && isolated.length > 0
        ? [
            `No buffer joins ${listed(isolated.map((stage) => stage.name))} to an earlier stage. Buffers are joined by name; see \`bind\`.`,
          ]
        : []),
      ...(file.groups !== undefined && file.groups !== groups
        ? [`groups is ${file.groups}, but distances count the ${groups} groups of the first stage's own launch.`]
        : []),
    ],
  };
}

/** By stage; undefined for one that is given in bytes. */
async function loadKernels({ stages }: PipelineFile, chip: Chip, seed?: number): Promise<(Stage | undefined)[]> {
  const written = stages.filter((stage): stage is KernelStage => "spec" in stage);
  if (written.length === 0) return stages.map(() => undefined);
  const steps: Step[] = [];
  for (const stage of written) {
    const subject = await loadKernel(stage, chip, seed);
    const names = new Map(Object.entries(stage.bind));
    steps.push({ name: stage.name ?? subject.workload.name, device: stage.device, subject, names });
  }
  const joined = joinKernels(steps);
  return stages.map((stage) => ("spec" in stage ? joined.shift() : undefined));
}

async function fromProfiles(
  file: PipelineFile,
  kernels: readonly (Stage | undefined)[],
  size: { groups: number; groupSize: number },
  chip: Chip,
): Promise<Stage[]> {
  const { launch } = kernels.find(Boolean)?.subject.workload ?? {};
  const perItem = launch ? (groupCount(launch) * volume(launch.local)) / (size.groups * size.groupSize) : 1;
  const profiles = file.stages.map((stage, index): StageProfile => {
    if (!("spec" in stage)) return stage;
    const { name, device, bytesPerItem, shares } = kernels[index]!;
    if (bytesPerItem === 0) throw new InputError(`${stage.place}: ${name} touches no memory. Check its arguments.`);
    const largest = shares.toSorted((a, b) => b.bytesPerItem - a.bytesPerItem)[0];
    const shared = {
      sharedBytesPerItem: perItem * sum(shares.map((share) => share.bytesPerItem)),
      sharing: largest?.order,
    };
    return { name, device, bytesPerItem: perItem * bytesPerItem, ...(kernels[index - 1] && shared) };
  });
  const stages = profiles.map((stage, index) => {
    const most = Math.min(stage.bytesPerItem, profiles[index - 1]?.bytesPerItem ?? 0);
    return { ...stage, sharedBytesPerItem: Math.min(most, stage.sharedBytesPerItem ?? most) };
  });
  const profile = { ...size, stages };
  const generated = (await ProfileKernels.compile([profile])).stages(profile, chip);
  const lagOf = (index: number): number => kernels.slice(0, index + 1).findLast(Boolean)?.lag ?? 0;
  return generated.map((stage, index) => ({ ...stage, lag: lagOf(index) }));
}
