// A workload's source, as a driver takes it.
import { dirname, resolve } from "node:path";
import { sourceInputs } from "../kernel/clang/source-inputs.js";
import { includersOf } from "../kernel/cuda/includers.js";
import type { KernelSource } from "../kernel/source.js";
import { ownText, standaloneText } from "../kernel/text/standalone.js";
import type { Workload } from "../workload/workload.js";
import type { Program } from "./driver.js";
import type { DeviceLaunch } from "./job.js";

/** The compiler reads the headers itself. The tag keeps a build from being taken out of a cache after one has changed. */
export function ownSource({
  source,
  kernel,
}: Workload): Pick<Program, "source" | "includeFolders" | "includers" | "tag"> {
  if (kernel.compiler.name === "ptx") return { source: source.text };
  const includers = kernel.language === "cuda" ? includersOf(source) : [];
  const files = [source.path, ...(source.linked ?? []), ...includers.map(({ path }) => path)];
  const includeFolders = [
    ...new Set([...files.map(dirname), ...source.includeFolders].map((folder) => resolve(folder))),
  ];
  const tag = `COTUNE_SOURCE_${sourceInputs(source).digest}`;
  if (kernel.language === "cuda")
    return { source: placedText(source), includers: includers.map(placedText), includeFolders, tag };
  // OpenCL's drivers disagree on how an option is quoted, so headers in such a folder are copied in as they stand.
  if (includeFolders.some((folder) => /[\s"']/.test(folder))) return { source: standaloneText(source) };
  return { source: ownText(source), includeFolders, tag };
}

/** So that the compiler's messages point into the user's file. */
export function placedText(source: KernelSource): string {
  return ownText({ ...source, text: `#line 1 ${JSON.stringify(source.path)}\n${source.text.replace(/^\uFEFF/, "")}` });
}

export function programOf(
  workload: Workload,
  { source, kernel, includeFolders, includers, tag }: DeviceLaunch,
): Program {
  if (workload.kernel.compiler.name === "ptx")
    return { language: "ptx", source, kernel: workload.kernel.symbol ?? kernel, tag };
  const language = workload.kernel.language === "cuda" ? "cuda" : "opencl";
  return { language, source, kernel, includeFolders, includers, tag, fastMath: workload.source.fastMath };
}
