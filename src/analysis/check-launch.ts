import type { ValueId } from "../kernel/program.js";
import { endOf } from "./counting/lattice.js";
import { touchedBy } from "./counting/touched.js";
import { runsOnData } from "./executions.js";
import { divisionByZero, outsideBuffer, place } from "./faults.js";
import type { Footprints } from "./footprints.js";
import { executionsIn, wholeLaunch } from "./launch-box.js";
import { Certainty } from "./symbolic/expression.js";
import type { KernelModel } from "./symbolic/kernel-model.js";

const MAX_ROWS = 1024;

function surelyRuns(model: KernelModel, executions: readonly number[], value: ValueId): boolean {
  const { block } = model.workload.kernel.values[value]!;
  return executions[block]! > 0 && !runsOnData(model, block);
}

/** The sites that run whatever the data, and always on the same region. */
function sureSites(model: KernelModel, executions: readonly number[]): { site: number; region: number }[] {
  return model.sites.flatMap(({ regions, value }, site) =>
    regions.length === 1 && surelyRuns(model, executions, value) ? { site, region: regions[0]! } : [],
  );
}

/** Of those, the sites of which neither the address nor the condition has a guess in it, such as the value of a hash. */
export function exactSites(model: KernelModel, executions: readonly number[]): { site: number; region: number }[] {
  const { values } = model.workload.kernel;
  return sureSites(model, executions).filter(({ site }) =>
    [model.addresses[site]!, model.conditions[values[model.sites[site]!.value]!.block]!].every(
      ({ certainty }) => certainty === Certainty.known,
    ),
  );
}

/** An offset that a site is known to touch outside the first `size` bytes of its region. */
function offsetOutside(model: KernelModel, site: number, size: number): number | undefined {
  const { kernel, launch } = model.workload;
  const { value, bytes } = model.sites[site]!;
  const piece = executionsIn(model, kernel.values[value]!.block, wholeLaunch(launch), model.addresses[site]);
  const { lattices } = touchedBy(piece, [{ offset: 0, bytes }], MAX_ROWS);
  const outside = lattices.find((lattice) => !lattice.rough && (lattice.start < 0 || endOf(lattice) > size));
  return outside && (outside.start < 0 ? outside.start : endOf(outside) - bytes);
}

/** Throws for a division by zero, or an index outside a supplied buffer, that happens whatever the data. */
export function checkLaunch(model: KernelModel, executions: readonly number[]): void {
  const { workload } = model;
  for (const division of model.zeroDivisions.filter((value) => surelyRuns(model, executions, value))) {
    const fault = divisionByZero(workload, division);
    if (fault) throw fault;
  }
  for (const { site, region } of sureSites(model, executions)) {
    const contents = workload.buffers.get(workload.kernel.regions[region]!.name)?.contents;
    if (contents?.kind !== "data") continue;
    const offset = offsetOutside(model, site, contents.bytes.length);
    if (offset !== undefined) throw outsideBuffer(workload, site, region, offset, contents.bytes.length);
  }
}

/** Local memory that was given too few bytes. It is no error, since the answer holds but for the occupancy. */
export function localOverruns(model: KernelModel, executions: readonly number[]): string[] {
  const { workload } = model;
  const { regions, values } = workload.kernel;
  const warnings = new Map<string, string>();
  for (const { site, region } of sureSites(model, executions)) {
    const { name, parameter } = regions[region]!;
    const size = workload.localBytes.get(name);
    if (size === undefined || warnings.has(name)) continue;
    const offset = offsetOutside(model, site, size);
    if (offset === undefined || offset < 0) continue;
    const { value, bytes } = model.sites[site]!;
    const flag = parameter === undefined ? "--shared" : `--arg ${name}`;
    warnings.set(
      name,
      `${place(workload, values[value]!.line)} uses ${offset + bytes} bytes of ${name}, which was given ${size}. ${flag} counts bytes, not elements.`,
    );
  }
  return [...warnings.values()];
}

/** The first negative index into each region. It is no error, since a kernel may be passed a pointer into padding. */
export function negativeIndices(model: KernelModel, executions: readonly number[], footprints: Footprints): string[] {
  const { workload } = model;
  const { regions, values } = workload.kernel;
  const warnings = new Map<number, string>();
  for (const { site, region } of exactSites(model, executions)) {
    const { name, element, space } = regions[region]!;
    if (space === "private" || warnings.has(region) || model.addresses[site]!.low >= 0) continue;
    if (footprints.touched(region, footprints.launch).lattices.every(({ start }) => start >= 0)) continue;
    const offset = offsetOutside(model, site, Infinity);
    if (offset === undefined) continue;
    const unless = space === "local" ? "" : `, unless ${name} points into a padded buffer`;
    warnings.set(
      region,
      `${place(workload, values[model.sites[site]!.value]!.line)}: index ${Math.floor(offset / element.bytes)} is before ` +
        `the start of ${name}. Guard the access or check the arguments${unless}.`,
    );
  }
  return [...warnings.values()];
}
