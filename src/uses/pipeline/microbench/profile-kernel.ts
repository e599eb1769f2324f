import type { StageDevice } from "../file.js";

/** What a stage does to one of its buffers. */
export type Use = "read" | "update" | "write";

/** Each access moves a `uint4`. */
export const VECTOR_BYTES = 16;
/** Of one round of the loop that computes. */
export const OPERATIONS_PER_ROUND = 32;

const USES: readonly Use[] = ["read", "update", "write"];
const STATEMENTS: Record<Use, (element: string) => string> = {
  read: (element) => `sum += ${element};`,
  update: (element) => `${element} += sum;`,
  write: (element) => `${element} = sum;`,
};

/** The order in which a kernel takes its buffers. */
export function byUse(a: { readonly use: Use }, b: { readonly use: Use }): number {
  return USES.indexOf(a.use) - USES.indexOf(b.use);
}

export function profileKernelName(device: StageDevice, uses: readonly Use[]): string {
  return [device, ...uses].join("_");
}

/**
 * A kernel in which each group streams through `nI` vectors of each buffer `bI`, and computes between its reads and its
 * writes. On the CPU a group is one work-item with a loop, as a thread would be written.
 */
export function profileKernel(device: StageDevice, uses: readonly Use[]): string {
  const parameters = uses.map((_, at) => `__global uint4 *b${at}, int n${at}`);
  const [start, step] = device === "gpu" ? ["get_local_id(0)", "get_local_size(0)"] : ["0", "1"];
  const loops = uses.map(
    (use, at) =>
      `  for (int i = ${start}; i < n${at}; i += ${step}) ${STATEMENTS[use](`b${at}[get_group_id(0) * n${at} + i]`)}`,
  );
  const reads = uses.filter((use) => use === "read").length;
  return [
    `__kernel void ${profileKernelName(device, uses)}(${parameters.join(", ")}, int rounds) {`,
    "  volatile __local uint result;",
    "  uint4 sum = 0;",
    ...loops.slice(0, reads),
    "  float16 x = convert_float4(sum).xyzwxyzwxyzwxyzw + (float16)(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);",
    "  for (int k = 0; k < rounds; k++) x = x * 0.5f + 1.0f;",
    "  sum = as_uint4(x.s0123 + x.s4567 + x.s89ab + x.scdef);",
    ...loops.slice(reads),
    "  result = sum.x ^ sum.y ^ sum.z ^ sum.w;",
    "}",
  ].join("\n");
}
