/** What only the host knows of a region's layout, inferred from how the kernel uses it. */
import { gpuLineBytes } from "../chip/chip.js";
import { listed } from "../support/wording.js";
import type { Workload } from "../workload/workload.js";
import type { Subject } from "./analysis.js";
import { extentOf } from "./counting/touched.js";
import { Footprints } from "./footprints.js";
import { modelKernel } from "./symbolic/kernel-model.js";

/** The arrays of a table start at multiples of this many of its elements: 256 bytes for plain pointers. */
const ALIGNMENT = 32;
/** The room for all the arrays of a table when their length is itself a guess. */
const GUESSED_TABLE_BYTES = 2 ** 32;
/** Normalised coordinates that are taken for texels stay within this many along each axis. */
const CORNER = 4;

/** The regions for which the user did not give `REGION.field`. */
function lacking({ kernel, assumedArguments }: Workload, field: string): string[] {
  return kernel.arguments
    .filter(({ name, parameter }) => parameter === undefined && name.endsWith(`.${field}`))
    .filter(({ name }) => assumedArguments.includes(name))
    .map(({ name }) => name.slice(0, -field.length - 1));
}

function valueOf({ kernel, argumentValues }: Workload, name: string): number | bigint | undefined {
  return argumentValues[kernel.arguments.findIndex((argument) => argument.name === name)];
}

function withValues(workload: Workload, values: readonly (readonly [name: string, value: number])[]): Workload {
  const byName = new Map(values);
  const argumentValues = workload.kernel.arguments.map(
    ({ name }, at) => byName.get(name) ?? workload.argumentValues[at]!,
  );
  return { ...workload, argumentValues };
}

/** Sets the arrays of each table of pointers as far apart as the kernel reaches into any of them. */
export function withTablePitches(workload: Workload, warpWidth: number): Workload {
  const tables = lacking(workload, "pitch").filter((name) => valueOf(workload, `${name}.pitch`) === 0);
  if (tables.length === 0) return workload;
  const { regions } = workload.kernel;
  const footprints = new Footprints(modelKernel(workload, warpWidth), undefined);
  const pitches = regions.flatMap(({ name }, region): [string, number][] => {
    if (!tables.includes(name)) return [];
    const table = regions.findIndex((other) => other.name === name.slice(0, name.lastIndexOf("[]")));
    const { bytes } = regions[table]!.element;
    const arrays = extentOf(footprints.touched(table, footprints.launch)).end / bytes;
    const touched = footprints.touched(region, footprints.launch);
    const reach = Math.min(
      extentOf(touched).end,
      touched.scatters.length > 0 ? GUESSED_TABLE_BYTES / arrays : Infinity,
    );
    // A gap keeps arrays from all falling in the same sets of a cache. A file has none, and nor do tables of tables.
    const isPacked =
      workload.buffers.get(name)?.contents.kind === "data" || tables.some((inner) => inner.startsWith(`${name}[]`));
    const [unit, gap] = isPacked ? [bytes, 0] : [ALIGNMENT * bytes, 1];
    return [[`${name}.pitch`, (Math.ceil(reach / unit) + gap) * unit]];
  });
  return withValues(workload, pitches);
}

/** The workload with normalised coordinates for each texture that is otherwise read only in its corner, if there is one. */
export function withNormalisedTextures({ workload, chip, analysis }: Subject): Workload | undefined {
  const textures = lacking(workload, "normalized").filter((name) => valueOf(workload, `${name}.normalized`) === 0);
  const cornered = analysis.buffers.filter(({ name, region, bytes, footprintBytes }) => {
    if (!textures.includes(name)) return false;
    const texel = workload.kernel.sites.find(({ regions }) => regions.includes(region))!.bytes;
    const has = (field: string): boolean => valueOf(workload, `${name}.${field}`) !== undefined;
    const tile = CORNER ** (has("height") ? 2 : 1) * texel;
    return has("depth") ? footprintBytes <= CORNER * Math.max(tile, gpuLineBytes(chip)) : bytes <= tile;
  });
  return cornered.length === 0
    ? undefined
    : withValues(
        workload,
        cornered.map(({ name }) => [`${name}.normalized`, 1]),
      );
}

export function layoutAssumptions(workload: Workload): string[] {
  const tables = lacking(workload, "pitch").map(
    (name) =>
      `The pointers behind ${name} are assumed to lead to separate arrays, ${valueOf(workload, `${name}.pitch`)} bytes apart (--arg '${name}.pitch=BYTES').`,
  );
  const isNormalised = (name: string): boolean => Boolean(valueOf(workload, `${name}.normalized`));
  const coordinates = lacking(workload, "normalized").map((name) =>
    isNormalised(name)
      ? `The coordinates of ${name} are assumed to run from 0 to 1 (--arg ${name}.normalized=0).`
      : `The coordinates of ${name} are assumed to count texels (--arg ${name}.normalized=1).`,
  );
  const sizes = ["width", "height", "depth"].flatMap((field) =>
    lacking(workload, field)
      .filter(isNormalised)
      .map((name) => `${name}.${field}=${valueOf(workload, `${name}.${field}`)}`),
  );
  return [
    ...tables,
    ...coordinates,
    ...(sizes.length > 0 ? [`Sizes are assumed to be ${listed(sizes)} (--arg).`] : []),
  ];
}
