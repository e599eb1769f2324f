/** What an application's other kernels, and its bindings, mean for splitting one kernel. */
import type { Subject } from "../../analysis/analysis.js";
import { analyze } from "../../analysis/analyze.js";
import { writtenRegions } from "../../analysis/independence/given-data.js";
import type { Kernel } from "../../kernel/program.js";
import { traceGroups } from "../../trace/group-conflicts.js";
import type { ApplicationKernel } from "./file.js";

type BoundKernel = Pick<ApplicationKernel, "bind"> & { readonly subject: Subject };

/** By region, the application's name for it. */
function buffersOf({ bind, subject }: BoundKernel): string[] {
  return subject.workload.kernel.regions.map(({ name }) => (Object.hasOwn(bind, name) ? bind[name]! : name));
}

/** Why a kernel may not be split, when the kernels in `earlier` may have changed the data that it was given. */
export function obstacleAfter(own: BoundKernel, earlier: readonly BoundKernel[]): string | undefined {
  const { workload, chip } = own.subject;
  const changed = earlier.flatMap((other) =>
    buffersOf(other).filter((_, region) => writtenRegions(other.subject.workload.kernel).has(region)),
  );
  const names = buffersOf(own);
  const buffers = new Map(workload.buffers);
  workload.kernel.regions.forEach(({ name }, region) => {
    if (buffers.has(name) && changed.includes(names[region]!))
      buffers.set(name, { ...buffers.get(name)!, assumed: true });
  });
  return analyze({ ...workload, buffers, kernel: aliased(workload.kernel, names) }, chip, undefined, traceGroups)
    .splitObstacle;
}

/** The same kernel, with one region for the parameters that are bound to one buffer. */
function aliased(kernel: Kernel, names: readonly string[]): Kernel {
  const isBuffer = kernel.regions.map(({ space, parameter }) => space !== "local" && parameter !== undefined);
  const first = (region: number): number =>
    isBuffer[region] ? names.findIndex((name, at) => isBuffer[at] && name === names[region]) : region;
  return {
    ...kernel,
    sites: kernel.sites.map((site) => ({ ...site, regions: [...new Set(site.regions.map(first))] })),
    values: kernel.values.map((value) => (value.op === "region" ? { ...value, region: first(value.region) } : value)),
  };
}
