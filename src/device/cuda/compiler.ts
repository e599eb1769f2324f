// What NVRTC and nvcc have in common.
import type { Binary } from "../driver.js";

export interface Compilation {
  readonly source: string;
  /** The kernel's address in C++. Taking it instantiates a template, keeps a static kernel and finds the mangled name. */
  readonly address: string;
  readonly includeFolders: readonly string[];
  readonly fastMath: boolean;
  readonly withOthers?: boolean | undefined;
  readonly architecture: string;
}

export interface Compiler {
  readonly version: string;
  /** Gives a cubin. */
  compile(compilation: Compilation): Binary;
}

export const TOOLKIT = process.env.CUDA_HOME || process.env.CUDA_PATH || "/usr/local/cuda";
