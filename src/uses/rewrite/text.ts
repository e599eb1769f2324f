import type { KernelLaunch } from "../../apply/rewrite/rewrite.js";
import type { Throttle } from "../../apply/rewrite/throttle.js";
import type { Kernel } from "../../kernel/program.js";
import { formatConfiguration, paragraphs } from "../../report/format.js";
import { mergeText } from "../../report/slices.js";
import { formatBytes } from "../../support/units.js";
import type { Workload } from "../../workload/workload.js";
import type { Rewriting } from "./rewrite.js";

/** A source file that builds as it stands, headed by a comment with the host lines that launch it. */
export function rewrittenFile(rewriting: Rewriting, workload: Workload, assumptions: readonly string[] = []): string {
  const { config, throttle, split, slices, source } = rewriting;
  const original = workload.kernel;
  const lines = original.language === "cuda" ? cudaLines : openClLines;
  const launches = split
    ? [
        `On the GPU:\n${lines(split.gpu, original, "gpu_")}`,
        `On a CPU sub-device, at the same time:\n${lines(split.cpu, original, "cpu_")}`,
      ]
    : [`Launch it with:\n${lines(rewriting, original, "")}`];
  const comment = paragraphs(
    `${original.name}, rewritten by cotune for ${formatConfiguration(config)}.\n${throttleText(throttle, split?.gpu ?? rewriting)}`,
    config.cpuThreads > 0 &&
      original.language !== "cuda" &&
      `The CPU's sub-device:\n${subDeviceLines(config.cpuThreads)}`,
    ...launches,
    mergeText(slices),
    checkedText(rewriting, workload),
    assumptions.length > 0 && `Assumptions:\n${indented(assumptions)}`,
  );
  return paragraphs(commented(comment), source);
}

/** A user's text must not carry the comment on into the code, as a backslash at the end of a line would. */
export function commented(text: string): string {
  return text
    .replace(/(\\|\?\?\/)[ \t]*$/gm, "$1 .")
    .replace(/^/gm, "// ")
    .replace(/ +$/gm, "");
}

/** The flags with which the other commands read the rewritten kernel, besides the original's buffers. */
export function launchFlags({ kernel, global, local, args }: KernelLaunch): string {
  const given = Object.entries(args).map(([name, value]) => `--arg ${name}=${value}`);
  return [`--kernel '${kernel}'`, `--global ${global.join()}`, `--local ${local.join()}`, ...given].join(" ");
}

/** Safety may rest on the launch and on what the user gave. */
export function checkedText({ args, addedArgs }: KernelLaunch, { assumedArguments, launch }: Workload): string {
  const size = (sizes: readonly number[]): string => sizes.slice(0, launch.dimensions).join(" x ");
  const given = Object.entries(args)
    .filter(([name]) => !(name in addedArgs) && !assumedArguments.includes(name))
    .map(([name, value]) => `${name}=${value}`);
  const launched = `${size(launch.global)} work-items in groups of ${size(launch.local)}`;
  return `It was checked for ${[launched, ...given].join(", ")}. For other values, rewrite it again.`;
}

function throttleText(throttle: Throttle, { global, local }: KernelLaunch): string {
  switch (throttle.kind) {
    case "none":
      return "It runs any slice of the original launch.";
    case "persistent":
      return `Persistent work-groups: ${global[0]! / local[0]!}.`;
    case "lanes":
      return `Of every ${throttle.mod} work-items, ${throttle.alloc} work.`;
    case "local-memory":
      return `Each work-group reserves ${formatBytes(throttle.bytes)} more of local memory.`;
  }
}

function subDeviceLines(threads: number): string {
  return indented([
    `cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, ${threads}, 0, 0};`,
    "clCreateSubDevices(cpu, counts, 1, &cpu_part, NULL);",
  ]);
}

function openClLines({ kernel, global, local, addedArgs }: KernelLaunch, { parameters }: Kernel, side: string): string {
  const added = Object.values(addedArgs);
  return indented([
    `cl_kernel ${side}kernel = clCreateKernel(${side}program, "${kernel}", NULL);`,
    `/* Set the original arguments, and then: */`,
    `cl_uint ${side}added[] = {${added.join(", ")}};`,
    `for (int i = 0; i < ${added.length}; i++) clSetKernelArg(${side}kernel, ${parameters.length} + i, sizeof(cl_uint), &${side}added[i]);`,
    `size_t ${side}global[] = {${global.join(", ")}}, ${side}local[] = {${local.join(", ")}};`,
    `clEnqueueNDRangeKernel(${side}queue, ${side}kernel, ${global.length}, NULL, ${side}global, ${side}local, 0, NULL, NULL);`,
  ]);
}

function cudaLines({ kernel, global, local, addedArgs }: KernelLaunch, { parameters }: Kernel): string {
  const passed = [...parameters.map(({ name }) => name), ...Object.values(addedArgs)];
  return indented([
    `${kernel}<<<${global[0]! / local[0]!}, dim3(${local.join(", ")}), shared_bytes>>>(${passed.join(", ")});`,
  ]);
}

function indented(lines: readonly string[]): string {
  return lines.join("\n").replace(/^/gm, "    ");
}
