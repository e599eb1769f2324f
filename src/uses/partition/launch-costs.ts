import type { Subject } from "../../analysis/analysis.js";
import { gpuLineBytes } from "../../chip/chip.js";
import { analysedCosts, type GroupCosts, listedCosts, type SideCosts } from "../../plan/group-costs.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { randomAt } from "../../support/random.js";
import { WorkCounter } from "../../trace/group-work.js";
import { Tracer } from "../../trace/tracer.js";
import { groupCount, volume } from "../../workload/workload.js";

export interface LaunchCosts extends SideCosts {
  readonly source: "even" | "analysis" | "trace" | "sample";
  /** Present when every group's own cost is known: the groups, costliest first, and their costs in that order. */
  readonly sorted?: SideCosts & { readonly order: readonly number[] };
}

/** With more groups than this, no single one matters. */
const MOST_LISTED_GROUPS = 2 ** 17;
/** Blocks run by single work-items: about two seconds of tracing. */
const TRACE_BUDGET = 2e7;
const FEWEST_TRACED_GROUPS = 64;
const LOOP_WINDOW = 64;
const EVEN_WITHIN = 0.02;

/** What each work-group costs: from the analysis, or from a trace where data decides it. */
export async function launchCosts(subject: Subject, monitor: Monitor): Promise<LaunchCosts> {
  const { workload, analysis } = subject;
  const groups = groupCount(workload.launch);
  if (groups > MOST_LISTED_GROUPS) {
    const parts = Float64Array.from({ length: 64 }, (_, part) =>
      analysis.workShare({ first: (part * groups) / 64, end: ((part + 1) * groups) / 64 }),
    );
    return { source: isEven(parts) ? "even" : "analysis", ...analysedCosts(subject) };
  }
  if (analysis.dependsOnData) return tracedCosts(subject, monitor);
  const shares = new Float64Array(groups).map((_, first) => analysis.workShare({ first, end: first + 1 }));
  return fromLists(subject, "analysis", shares, shares);
}

async function tracedCosts(subject: Subject, monitor: Monitor): Promise<LaunchCosts> {
  const { workload, chip, analysis } = subject;
  const groups = groupCount(workload.launch);
  const perGroup = volume(workload.launch.local) * analysis.blockExecutions.reduce((sum, each) => sum + each);
  const total = Math.min(groups, Math.max(FEWEST_TRACED_GROUPS, Math.floor(TRACE_BUDGET / perGroup)));
  const loopWindows = workload.kernel.loops.map(() => LOOP_WINDOW);
  const tracer = new Tracer(workload, { mode: "address", warpWidth: chip.gpu.warpWidth, loopWindows });
  const counter = new WorkCounter(workload, gpuLineBytes(chip));
  const [cpu, gpu] = [new Float64Array(groups), new Float64Array(groups)];
  for (let done = 0; done < total; done++) {
    if (done % FEWEST_TRACED_GROUPS === 0) await checkpoint(monitor, { task: "Tracing groups", done, total });
    // One group, drawn at random, stands for each stretch of the launch.
    const [first, end] = [Math.floor((done * groups) / total), Math.floor(((done + 1) * groups) / total)];
    counter.cpu = counter.gpu = 0;
    tracer.runGroup(first + Math.floor(randomAt(workload.seed, done) * (end - first)), counter);
    cpu.fill(counter.cpu, first, end);
    gpu.fill(counter.gpu, first, end);
  }
  return fromLists(subject, total === groups ? "trace" : "sample", cpu, gpu);
}

function fromLists(subject: Subject, source: LaunchCosts["source"], cpu: Float64Array, gpu: Float64Array): LaunchCosts {
  if (isEven(cpu) && isEven(gpu)) return { source: "even", ...analysedCosts(subject) };
  const natural = { source, cpu: listedCosts(cpu), gpu: listedCosts(gpu) };
  if (source === "sample") return natural;
  const order = [...gpu.keys()].sort((a, b) => gpu[b]! - gpu[a]!);
  const inOrder = (costs: Float64Array): GroupCosts => listedCosts(Float64Array.from(order, (group) => costs[group]!));
  return { ...natural, sorted: { order, cpu: inOrder(cpu), gpu: inOrder(gpu) } };
}

function isEven(costs: Float64Array): boolean {
  const mean = costs.reduce((sum, cost) => sum + cost) / costs.length;
  return costs.reduce((sum, cost) => sum + Math.abs(cost - mean), 0) <= EVEN_WITHIN * mean * costs.length;
}
