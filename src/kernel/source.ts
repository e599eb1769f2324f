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
  /** The paths of further files that define the functions which the kernel calls. */
  readonly linked?: readonly string[];
  /** As `--use_fast_math` and `-cl-fast-relaxed-math` say. */
  readonly fastMath?: boolean;
}

export type Dialect = "opencl" | "clcpp" | "cuda" | "hip" | "c";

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
