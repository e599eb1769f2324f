import { extname } from "node:path";
import type { Subject } from "../analysis/analysis.js";
import { gpuGroups } from "../chip/configuration.js";
import { writtenArguments } from "../kernel/arguments.js";
import { compileKernel } from "../kernel/compile.js";
import { preprocess } from "../kernel/preprocess.js";
import { groupCount, type GroupRange, type Workload } from "../kernel/workload.js";
import { InputError, LimitError } from "../support/errors.js";
import { END_GROUP, FIRST_GROUP, launchArguments } from "./added-arguments.js";
import { dialectOf } from "./dialect.js";
import { entryKernel } from "./entry-kernel.js";
import { toItemFunction } from "./item-function.js";
import { findObstacle, type Obstacle } from "./obstacles.js";
import { standaloneText, withDefines } from "./standalone.js";
import type { Throttle } from "./throttle.js";

/** A kernel with its launch. */
export interface KernelLaunch {
  readonly source: string;
  readonly kernel: string;
  readonly global: readonly number[];
  readonly local: readonly number[];
  /** Every argument but the buffers, as `--arg` takes them. */
  readonly args: Readonly<Record<string, number | bigint>>;
  /** Those of `args` that follow the original kernel's parameters, in order. Each is a 32-bit unsigned integer. */
  readonly addedArgs: Readonly<Record<string, number>>;
}

/** The new kernel, which serves for any slice of the launch and any number of persistent groups. */
export type RewrittenKernel = Pick<KernelLaunch, "source" | "kernel">;

const SUFFIXES: Record<Throttle["kind"], string> = {
  none: "slice",
  persistent: "persistent",
  lanes: "lanes",
  "local-memory": "padded",
};
const LARGEST_ARGUMENT = 2 ** 31 - 1;

export async function rewriteKernel(workload: Workload, throttle: Throttle): Promise<RewrittenKernel> {
  return (await rewriteKernels(workload, [throttle]))[0]!;
}

/**
 * One source with a kernel for each throttle, of which only the first may be for lanes. It is compiled before it is
 * handed out, and what is unsafe is refused.
 */
export async function rewriteKernels(workload: Workload, throttles: readonly Throttle[]): Promise<RewrittenKernel[]> {
  const { kernel, source, launch } = workload;
  if (Math.max(groupCount(launch), ...Object.values(launchArguments(launch))) > LARGEST_ARGUMENT) {
    throw new LimitError(`A rewritten launch has at most ${LARGEST_ARGUMENT} groups, and no larger offset. Cut it up.`);
  }
  let obstacle: Obstacle | undefined = {
    reason: "it has headers of its own, assembly, cooperative groups or pasted names, which may hide a use of blockIdx",
  };
  for await (const text of spellings(workload)) {
    const outcome = await attempt(workload, text, throttles).catch((error: unknown) => {
      if (error instanceof InputError) return error;
      throw error;
    });
    if (outcome instanceof InputError) {
      obstacle = { reason: outcome.message.replace(/\.$/, "") };
      continue;
    }
    obstacle = throttles.map((throttle) => findObstacle(workload, throttle, outcome.usedNames)).find(Boolean);
    if (!obstacle) return outcome.kernels;
    break;
  }
  const place = obstacle.line ? `${source.path}:${obstacle.line}` : source.path;
  throw new InputError(`${place}: ${kernel.name} cannot be rewritten: ${obstacle.reason}.`);
}

async function attempt(
  workload: Workload,
  text: string,
  throttles: readonly Throttle[],
): Promise<{ kernels: RewrittenKernel[]; usedNames: ReadonlySet<string> }> {
  if (/\bcotune_(at|place)\b/.test(text)) throw new InputError("cotune wrote it. Rewrite the original");
  const [, scope = "", name = "", templateArguments = ""] = /^([^<]*::)?([^<]*)(<.*)?$/.exec(workload.kernel.name)!;
  const dialect = dialectOf(workload, throttles[0]!);
  const item = toItemFunction(text, name, dialect);
  const names = throttles.map(({ kind }) => `${name}_${SUFFIXES[kind]}`);
  const entries = throttles.map((throttle, at) => entryKernel(names[at]!, item, workload, throttle, dialect));
  const source = `${[item.before, ...entries, item.after].join("\n\n").trim()}\n`;
  const kernels = names.map((each) => ({ source, kernel: scope + each + templateArguments }));
  const path = `rewritten${extname(workload.source.path)}`;
  await compileKernel({ path, text: source, defines: [], includeFolders: [] }, kernels[0]!.kernel);
  return { kernels, usedNames: item.usedNames };
}

/** The source as written keeps its macros and reads best. Where macros hide its structure, they are expanded. */
async function* spellings({ kernel, source }: Workload): AsyncGenerator<string> {
  if (kernel.language === "cuda") {
    if (!/##|\basm\b|cooperative_groups|^\s*#\s*include\s*"/m.test(source.text)) yield withDefines(source);
    return;
  }
  if (!source.text.includes("##")) yield await standaloneText(source);
  yield await preprocess(source);
}

/** Refuses a share that gives both devices work, where the kernel's groups must share one memory. */
export function checkSplit({ workload, analysis }: Subject, gpuShare: number): void {
  const groups = groupCount(workload.launch);
  if (analysis.splitObstacle === undefined || gpuGroups(gpuShare, groups) % groups === 0) return;
  const reason = analysis.splitObstacle.replace(/\.$/, "");
  throw new InputError(`${workload.name} cannot be split between devices: ${reason}. Give --gpu-share 0 or 1.`);
}

/** How to launch a rewritten kernel so that it runs these groups of the original launch. */
export function launchOf(
  rewritten: RewrittenKernel,
  workload: Workload,
  throttle: Throttle,
  { first, end }: GroupRange = { first: 0, end: groupCount(workload.launch) },
): KernelLaunch {
  const { launch } = workload;
  const addedArgs = { [FIRST_GROUP]: first, [END_GROUP]: end, ...launchArguments(launch) };
  const launched = Math.min(end - first, throttle.kind === "persistent" ? throttle.groups : Infinity);
  const local = launch.local.slice(0, launch.dimensions);
  return {
    ...rewritten,
    global: local.map((size, dimension) => (dimension === 0 ? size * launched : size)),
    local,
    args: { ...writtenArguments(workload), ...addedArgs },
    addedArgs,
  };
}
