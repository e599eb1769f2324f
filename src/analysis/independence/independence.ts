/** Whether the work-groups of a launch are shown to be independent, so that any of them may run on another device. */
import type { Kernel, Site, ValueId } from "../../kernel/program.js";
import { listed } from "../../support/wording.js";
import { groupCount, type Workload } from "../../workload/workload.js";
import { origins } from "../faults.js";
import { addressSlice } from "./address-slice.js";
import { FALSE } from "./formula.js";
import { isSettled, writtenRegions } from "./given-data.js";
import { type Conflict, findConflict } from "./proof.js";
import type { WorkItem } from "./work-item.js";

/** What running every group showed: a site at which a group touches what an earlier one did, or why the run stopped. */
export type Traced =
  { readonly site: number; readonly region: number; readonly earlier: "read" | "write" } | { readonly stopped: string };

/** Runs every group of a workload, watching these sites. Undefined if the groups keep apart. */
export type GroupTracer = (workload: Workload, sites: readonly number[], warpWidth: number) => Traced | undefined;

function lineOf({ sites, values }: Kernel, site: number): number {
  return values[sites[site]!.value]!.line;
}

/** Why the launch may not be split, or undefined if it is shown that it may. */
export function findSplitObstacle(item: WorkItem, trace?: GroupTracer): string | undefined {
  const { kernel, launch } = item.workload;
  if (groupCount(launch) < 2) return undefined;
  const unshared = kernel.driverObstacle ?? unsharedMemory(item);
  if (unshared) return unshared;

  const doubts: Conflict[] = [];
  for (const [region, { space }] of kernel.regions.entries()) {
    const isShared = space === "global" || space === "constant";
    const conflict = isShared && writtenRegions(kernel).has(region) ? findConflict(item, region) : undefined;
    if (conflict?.certain) return described(kernel, conflict);
    if (conflict) doubts.push(conflict);
  }
  for (const doubt of doubts) {
    const obstacle = traceRegion(item, doubt, trace);
    if (obstacle) return obstacle;
  }
  return undefined;
}

/** Memory that the host cannot give to two devices and merge: the program's variables, and the targets of pointers. */
function unsharedMemory(item: WorkItem): string | undefined {
  const { kernel } = item.workload;
  const { sites, regions, values } = kernel;
  const runs = ({ value }: Site): boolean => item.reaches(values[value]!.block) !== FALSE;
  const global = sites.filter(({ space }) => space === "global");
  if (!global.some((site) => site.op !== "read" && runs(site))) return undefined;
  for (const site of global) {
    const line = lineOf(kernel, sites.indexOf(site));
    const unnamed = site.regions.map((at) => regions[at]!).filter(({ parameter }) => parameter === undefined);
    if ((site.regions.length === 0 || unnamed.some(({ bytes }) => bytes === undefined)) && runs(site)) {
      return `line ${line} follows a pointer that is kept in memory, which may point to what other work-groups use`;
    }
    if (site.op !== "read" && unnamed[0] && runs(site)) {
      return `line ${line} writes the variable ${unnamed[0].name}, of which each device has its own copy`;
    }
  }
  return undefined;
}

function traceRegion(item: WorkItem, doubt: Conflict, trace: GroupTracer | undefined): string | undefined {
  const { workload, warpWidth } = item;
  const { kernel } = workload;
  const sites = [...kernel.sites.keys()].filter((site) => kernel.sites[site]!.regions.includes(doubt.region));
  const slice = addressSlice(workload, sites, warpWidth !== undefined);
  if ("unknown" in slice) return described(kernel, doubt) + unknownCause(workload, [slice.unknown]);
  if (!trace) return described(kernel, doubt);
  const traced = trace({ ...workload, kernel: slice.kernel }, sites, warpWidth ?? 32);
  if (!traced) return undefined;
  if ("stopped" in traced) return `${described(kernel, doubt)}, and ${traced.stopped}`;
  if (slice.overruled.length > 0) return described(kernel, doubt) + unknownCause(workload, slice.overruled);
  const { site, region, earlier } = traced;
  const verb = kernel.sites[site]!.op === "read" ? "reads" : "writes";
  return sentence(kernel, site, region, verb, earlier);
}

function described(kernel: Kernel, { region, write, other, certain }: Conflict): string {
  const [site, verb] = kernel.sites[other]!.op === "read" ? [other, "read"] : [write, "write"];
  return sentence(kernel, site, region, certain ? `${verb}s` : `may ${verb}`, "write");
}

function sentence(kernel: Kernel, site: number, region: number, verb: string, others: "read" | "write"): string {
  const [line, { name }] = [lineOf(kernel, site), kernel.regions[region]!];
  if (kernel.sites[site]!.op === "atomic") {
    return `line ${line} updates ${name} atomically, and devices do not share atomics`;
  }
  return `line ${line} ${verb} elements of ${name} that other work-groups ${verb.includes(others) ? "also " : ""}${others}`;
}

/** Names what the user could give, so that the addresses can be checked. */
function unknownCause(workload: Workload, ids: readonly ValueId[]): string {
  if (ids.some((id) => workload.kernel.values[id]!.op === "launch"))
    return "; each device chooses its own sub-groups, unless the kernel requires a size";
  const from = origins(workload, ids);
  const open = workload.kernel.regions.filter(
    (region) => workload.buffers.has(region.name) && !isSettled(workload, region),
  );
  const flags = [
    ...open.filter(({ name }) => from.buffers.includes(name)).map(({ name }) => `--buffer ${name}=FILE`),
    ...from.arguments.filter((name) => workload.assumedArguments.includes(name)).map((name) => `--arg ${name}`),
  ];
  return flags.length > 0 ? `; its addresses cannot be checked without ${listed(flags)}` : "";
}
