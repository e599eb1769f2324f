import { readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { packageFile } from "../../support/package-files.js";
import type { Kernel } from "../program.js";
import type { Dialect, KernelSource } from "../source.js";

const extensions: Partial<Record<string, Dialect>> = { ".cu": "cuda", ".cuh": "cuda", ".hip": "hip", ".c": "c" };

export function dialectOf({ path, text }: KernelSource): Dialect {
  const extension = extname(path).toLowerCase();
  if (extension === ".clcpp") return "clcpp";
  if (extension === ".ptx" || /^\s*\.target\s+sm_\d/m.test(text)) return "ptx";
  if (extension === ".cl" || /^\s*__kernel\s+(?:void|__attribute__)/m.test(text)) return "opencl";
  return extensions[extension] ?? (/\b__global__\b/.test(text) ? "cuda" : "opencl");
}

export function languageOf(dialect: Dialect): Kernel["language"] {
  return dialect === "clcpp" ? "opencl" : dialect === "hip" || dialect === "ptx" ? "cuda" : dialect;
}

/** Clang leaves the device's macros to the driver. OpenCL C 3.0, section 6.12. */
function openclFlags(type: string, standard: string, deviceVersion: number): string[] {
  return [
    ["-triple", "spir64", "-x", type, `-cl-std=${standard}`],
    ["-finclude-default-header", "-fdeclare-opencl-builtins", "-cl-kernel-arg-info"],
    [`-D__OPENCL_VERSION__=${deviceVersion}`, "-D__IMAGE_SUPPORT__=1"],
    ["-Dreqd_sub_group_size(lanes)=intel_reqd_sub_group_size(lanes)"],
  ].flat();
}

export const cudaFlags = [
  ["-triple", "nvptx64-nvidia-cuda", "-fcuda-is-device", "-target-cpu", "sm_80", "-target-feature", "+ptx70"],
  ["-x", "cuda", "-std=gnu++20", "-fno-char8_t", "-fcuda-allow-variadic-functions", "-fnative-half-type"],
].flat();

const cFlags = [
  ["-triple", "wasm64-wasip1", "-x", "c", "-fgnu89-inline", "-std=gnu17", "-D_GNU_SOURCE"],
  ["-internal-isystem", "/usr/include/wasm32-wasip1"],
].flat();

/** The flags with which a source is first read: a set for each version of its language, in the order that they are tried. */
export const readingFlags: Record<Dialect, readonly [string[], string[]?]> = {
  opencl: [openclFlags("cl", "CL1.2", 120), openclFlags("cl", "CL3.0", 300)],
  clcpp: [openclFlags("clcpp", "CLC++2021", 300)],
  cuda: [[...cudaFlags, "-include", "/cuda/macros.h"]],
  hip: [[...cudaFlags, "-D__HIPCC__=1", "-include", "/cuda/macros.h"]],
  ptx: [[]],
  c: [cFlags],
};

let prelude: [string, string][] | undefined;

/** The headers that stand in for the toolkit's, by their path in the sandbox. */
export function preludeFiles(dialect: Dialect): readonly [string, string][] {
  if (languageOf(dialect) !== "cuda") return [];
  prelude ??= readdirSync(packageFile("data", "cuda")).map((name) => [
    `/cuda/${name}`,
    readFileSync(packageFile("data", "cuda", name), "utf8"),
  ]);
  return prelude;
}
