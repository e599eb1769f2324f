import type { Subject } from "../../analysis/analysis.js";
import { gpuGroups } from "../../chip/configuration.js";
import { includersOf } from "../../kernel/cuda/includers.js";
import type { KernelSource } from "../../kernel/source.js";
import { standaloneText } from "../../kernel/text/standalone.js";
import { InputError, LimitError } from "../../support/errors.js";
import { writtenArguments } from "../../workload/arguments.js";
import { groupCount, type GroupRange, type Workload } from "../../workload/workload.js";
import { END_GROUP, FIRST_GROUP, launchArguments } from "./added-arguments.js";
import { Draft } from "./draft.js";
import { expandMacros } from "./expand-macros.js";
import type { Obstacle } from "./obstacles.js";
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

const LARGEST_ARGUMENT = 2 ** 31 - 1;

/** One source with a kernel for each throttle. What is not shown to be safe is refused. */
export async function rewriteKernels(subject: Subject, throttles: readonly Throttle[]): Promise<RewrittenKernel[]> {
  const { kernel, source, launch } = subject.workload;
  if (kernel.compiler.name === "ptx") {
    throw new InputError(
      `${source.path}: PTX cannot be rewritten, so it runs only on the whole GPU. Give --gpu 8, or the CUDA source.`,
    );
  }
  if (Math.max(groupCount(launch), ...Object.values(launchArguments(launch))) > LARGEST_ARGUMENT) {
    throw new LimitError(`A rewritten launch has at most ${LARGEST_ARGUMENT} groups, and no larger offset. Cut it up.`);
  }
  const refusal = ({ line, reason }: Obstacle, path = source.path): InputError =>
    new InputError(`${line ? `${path}:${line}` : path}: ${kernel.name} cannot be rewritten: ${reason}.`, {
      code: "UNSAFE",
    });

  // The source as written reads best. Where macros hide its structure or its ids, they are expanded.
  const spellings = [
    async () => (kernel.language === "cuda" ? inheritedIncludes(source) : "") + standaloneText(source),
    ...(kernel.language === "opencl"
      ? [() => expandMacros(source.path, standaloneText(source))]
      : includersOf(source).map((includer) => async () => standaloneText(includer))),
  ];
  let flaw: Obstacle | undefined;
  for (const spell of spellings) {
    // Only a CUDA file that does not compile alone was read through one that includes it.
    if (flaw && kernel.language === "cuda" && !flaw.reason.startsWith("error:")) break;
    let draft: Draft;
    try {
      draft = new Draft(subject, await spell(), throttles);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      flaw = { reason: error.message.replace(/\.$/, "") };
      continue;
    }
    const plain = draft.throttleObstacle();
    if (!plain && (flaw = await draft.flaw())) continue;
    const obstacle = plain ?? (await draft.obstacle());
    if (obstacle) throw refusal(obstacle, kernel.definedIn);
    return draft.kernels.map((name) => ({ source: draft.source, kernel: name }));
  }
  throw refusal(flaw!);
}

/** A header may count on the standard headers that its includer names. */
function inheritedIncludes(source: KernelSource): string {
  const standard = ({ text }: KernelSource): string[] => text.match(/^#include <[a-z_]+>/gm) ?? [];
  const inherited = new Set(
    includersOf(source)
      .flatMap(standard)
      .filter((line) => !standard(source).includes(line)),
  );
  return [...inherited].map((line) => `${line}\n`).join("");
}

/** Refuses a share that gives both devices work, where the kernel's groups must share one memory. */
export function checkSplit({ workload, analysis }: Subject, gpuShare: number): void {
  const groups = groupCount(workload.launch);
  if (analysis.splitObstacle === undefined || gpuGroups(gpuShare, groups) % groups === 0) return;
  const reason = analysis.splitObstacle.replace(/\.$/, "");
  throw new InputError(
    `${workload.name} cannot be split between devices: ${reason}. Give --gpu-share 0 or 1 or, if you know that its groups are independent, --independent.`,
    { code: "UNSAFE" },
  );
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
