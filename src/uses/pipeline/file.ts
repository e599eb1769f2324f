import * as z from "zod";
import { InputError } from "../../support/errors.js";
import { formatVersion, type PlaceOf, validate } from "../../support/schema.js";
import { MiB } from "../../support/units.js";
import { listed } from "../../support/wording.js";
import { openAs } from "../../workload/file-kind.js";
import {
  kernelFields,
  launchFields,
  relativeTo,
  workloadFileSchema,
  type WorkloadSpec,
} from "../../workload/workload-spec.js";

const MAX_STAGES = 8;
const MAX_GROUPS = 2 ** 31 - 1;
const MAX_GROUP_SIZE = 1024;
const MAX_PER_ITEM = MiB;

/** What the earlier of two stages does to the bytes that they share, and then what the later one does. */
export const ORDERS = ["WR", "RR", "RW", "WW"] as const;
export type Order = (typeof ORDERS)[number];
export type PipelineMode = "parallel" | "serial";
export type StageDevice = "cpu" | "gpu";

/** A stage that is known only by how much it touches. */
export interface StageProfile {
  readonly name: string;
  readonly device: StageDevice;
  readonly bytesPerItem: number;
  readonly sharedBytesPerItem?: number;
  readonly sharing?: Order;
  readonly operationsPerItem?: number;
}

export interface KernelStage {
  readonly name?: string;
  readonly device: StageDevice;
  /** Such as "edges.yaml:12". */
  readonly place: string;
  readonly spec: WorkloadSpec;
  /** The pipeline's name for each parameter that is not itself named after its buffer. */
  readonly bind: Readonly<Record<string, string>>;
}

export interface PipelineFile {
  readonly name: string;
  readonly chip?: string;
  readonly set: readonly string[];
  /** Absent only when the first stage is a kernel, whose launch gives them. */
  readonly groups?: number;
  readonly groupSize?: number;
  readonly mode: PipelineMode;
  readonly multipleOf: number;
  readonly dataOn?: "host" | "device";
  readonly stages: readonly (StageProfile | KernelStage)[];
}

const perItem = z.number().min(0).max(MAX_PER_ITEM);
const file = kernelFields.file.optional();

const profileFields = {
  bytesPerItem: perItem.positive().optional().describe("Instead of a kernel: the bytes that one work-item touches."),
  sharedBytesPerItem: perItem
    .optional()
    .describe("Of those, the stage before touches too; by default all that both have."),
  sharing: z.enum(ORDERS).optional().describe("What the stage before, and then this one, do to them; by default WR."),
  operationsPerItem: perItem.optional().describe("Floating-point operations of one work-item; by default one a byte."),
};

const stageSchema = z.strictObject({
  name: z.string().optional().describe("What reports call the stage; by default the kernel's name."),
  device: z.enum(["cpu", "gpu"]),
  ...profileFields,
  ...kernelFields,
  file,
  ...launchFields,
  bind: z.record(z.string(), z.string()).optional().describe("PARAMETER: BUFFER, where the two names differ."),
});

const { chip, set, seed, dataOn } = workloadFileSchema.shape;
const groups = z.int().min(1).max(MAX_GROUPS);

export const pipelineFileSchema = z.strictObject({
  format: formatVersion,
  name: z.string().optional().describe("What reports call the pipeline."),
  chip,
  set,
  seed,
  dataOn,
  groups: groups.optional().describe("Work-groups of each stage that has no launch of its own."),
  groupSize: z.int().min(1).max(MAX_GROUP_SIZE).optional().describe("Work-items in one of them."),
  mode: z.enum(["parallel", "serial"]).default("parallel").describe("Whether the stages overlap or take turns."),
  multipleOf: groups.default(1).describe("Only distances that are multiples of this are legal."),
  file,
  ...launchFields,
  stages: z.array(stageSchema).min(2).max(MAX_STAGES),
});

type Written = z.output<typeof pipelineFileSchema>;

export function readPipelineFile(path: string): PipelineFile {
  const { data, placeOf } = openAs("pipeline", path);
  const written = validate(data, pipelineFileSchema, placeOf);
  const { name = path, chip, set = [], groups, groupSize, mode, multipleOf, dataOn } = written;
  const stages = written.stages.map(({ bytesPerItem }, index) =>
    bytesPerItem === undefined ? kernelStage(path, written, index, placeOf) : stageProfile(written, index, placeOf),
  );
  const missing = Object.entries({ groups, groupSize }).flatMap(([key, value]) => (value === undefined ? key : []));
  if (missing.length > 0 && !("spec" in stages[0]!)) {
    throw new InputError(`${path}: add ${listed(missing)}, which a pipeline given in bytes per item needs.`);
  }
  const chipFile = relativeTo(path, { file: path, chip }).chip;
  return { name, chip: chipFile, set, groups, groupSize, mode, multipleOf, dataOn, stages };
}

function stageProfile({ stages }: Written, index: number, placeOf: PlaceOf): StageProfile {
  const { name, device, bytesPerItem, sharedBytesPerItem, sharing, operationsPerItem, ...ofKernel } = stages[index]!;
  const refuse = (field: string, problem: string): never => {
    throw new InputError(`${placeOf(["stages", index, field])}: ${field} ${problem}`);
  };
  for (const field of Object.keys(ofKernel))
    refuse(field, "is for a kernel. Give a stage that or bytesPerItem, not both.");
  if (index === 0 && (sharedBytesPerItem ?? sharing) !== undefined) {
    const field = sharing === undefined ? "sharedBytesPerItem" : "sharing";
    refuse(field, "is about the stage before, and the first stage has none. Move it to the next stage.");
  }
  const most = Math.min(bytesPerItem!, stages[index - 1]?.bytesPerItem ?? Infinity);
  if ((sharedBytesPerItem ?? 0) > most) {
    refuse("sharedBytesPerItem", `is ${sharedBytesPerItem}, but one of the two stages touches only ${most}.`);
  }
  const title = name ?? `stage ${index + 1}`;
  return { name: title, device, bytesPerItem: bytesPerItem!, sharedBytesPerItem, sharing, operationsPerItem };
}

function kernelStage(path: string, written: Written, index: number, placeOf: PlaceOf): KernelStage {
  const { name, device, bind = {}, ...own } = written.stages[index]!;
  const place = placeOf(["stages", index]);
  const source = own.file ?? written.file;
  if (source === undefined) {
    throw new InputError(`${place}: give this stage \`bytesPerItem\`, or a kernel with \`file: NAME.cl\`.`);
  }
  const derived = Object.keys(profileFields).find((field) => field in own);
  if (derived)
    throw new InputError(`${place}: ${derived} is derived from the kernel. Remove it, or give bytesPerItem.`);
  const { groups, groupSize, seed } = written;
  const size = [own, written].find(({ global, grid }) => (global ?? grid) !== undefined);
  const shape = [own, written].find(({ local, block }) => (local ?? block) !== undefined);
  const items = groups && groupSize && groups * groupSize;
  const launch = {
    global: size ? size.global : items,
    grid: size ? size.grid : items ? undefined : groups,
    local: shape ? shape.local : groupSize,
    block: shape?.block,
    offset: own.offset ?? written.offset,
  };
  return { name, device, place, bind, spec: relativeTo(path, { ...own, ...launch, file: source, seed }) };
}
