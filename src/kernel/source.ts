import type { Kernel } from "./program.js";

export interface KernelSource {
  /** As the user wrote it; messages repeat it. */
  readonly path: string;
  readonly text: string;
  /** Where the flags that the user did not give came from. */
  readonly assumptions?: readonly string[];
  /** `NAME` or `NAME=VALUE`. */
  readonly defines: readonly string[];
  readonly includeFolders: readonly string[];
  /** Forces a front end for CUDA. */
  readonly compiler?: "embedded" | "nvcc" | undefined;
  /** What nvcc compiles for, such as `sm_90`. */
  readonly architecture?: string | undefined;
  /** The paths of further files that define the functions which the kernel calls. */
  readonly linked?: readonly string[];
  /** As `--use_fast_math` and `-cl-fast-relaxed-math` say. */
  readonly fastMath?: boolean;
}

/** A kernel, with the index of the source file that defines it. */
export interface Lowered extends Kernel {
  readonly file: number;
}

export type Dialect = "opencl" | "clcpp" | "cuda" | "hip" | "ptx" | "c";

export interface SourceFile {
  /** Absolute. */
  readonly path: string;
  readonly text: string;
  /** The paths of the headers that it names, by their spelling with its quotes or angle brackets. */
  readonly headers: Map<string, string>;
}

/**
 * All that clang sees of the disk, and so all that the compile cache must watch. Conditions are not evaluated, so some
 * headers may go unused.
 */
export interface Sources {
  readonly language: Kernel["language"];
  readonly dialect: Dialect;
  /** The main file, the linked files, then every header on disk that they may include. */
  readonly files: readonly SourceFile[];
  readonly linkedCount: number;
  /** The headers of C, C++ or a toolkit that the files name. */
  readonly systemHeaders: readonly string[];
}
