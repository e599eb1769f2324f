import { touchedBy } from "./counting/touched.js";
import { endOf } from "./counting/lattice.js";
import { runsOnData } from "./executions.js";
import { divisionByZero, outsideBuffer } from "./faults.js";
import { executionsIn, wholeLaunch } from "./launch-box.js";
import type { KernelModel } from "./symbolic/kernel-model.js";

const MAX_ROWS = 1024;

/** Throws for a division by zero, or an index outside a supplied buffer, that happens whatever the data. */
export function checkLaunch(model: KernelModel, executions: readonly number[]): void {
  const { workload } = model;
  const { values, regions } = workload.kernel;
  const surelyRuns = (value: number): boolean =>
    executions[values[value]!.block]! > 0 && !runsOnData(model, values[value]!.block);

  for (const division of model.zeroDivisions.filter(surelyRuns)) {
    const fault = divisionByZero(workload, division);
    if (fault) throw fault;
  }
  model.sites.forEach(({ regions: [region, other], value, bytes }, site) => {
    if (region === undefined || other !== undefined || !surelyRuns(value)) return;
    const contents = workload.buffers.get(regions[region]!.name)?.contents;
    if (contents?.kind !== "data") return;
    const size = contents.bytes.length;
    const piece = executionsIn(model, values[value]!.block, wholeLaunch(workload.launch), model.addresses[site]);
    const { lattices } = touchedBy(piece, [{ offset: 0, bytes }], MAX_ROWS);
    const outside = lattices.find((lattice) => !lattice.rough && (lattice.start < 0 || endOf(lattice) > size));
    if (outside)
      throw outsideBuffer(workload, site, region, outside.start < 0 ? outside.start : endOf(outside) - bytes, size);
  });
}
