export interface KernelSource {
  /** As the user wrote it; messages repeat it. */
  readonly path: string;
  readonly text: string;
  /** `NAME` or `NAME=VALUE`. */
  readonly defines: readonly string[];
  readonly includeFolders: readonly string[];
  /** The paths of further files that define the functions which the kernel calls. */
  readonly linked?: readonly string[];
}
