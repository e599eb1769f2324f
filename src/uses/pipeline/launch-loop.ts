// The host code that runs a pipeline in chunks: `chunkOf`, in C.
import type { KernelLaunch } from "../../apply/rewrite/rewrite.js";
import { checkedText, commented } from "../rewrite/text.js";
import { chunkCount } from "./chunks.js";
import { groupsPerRow, type Pipeline, rowCount } from "./pipeline.js";

/** Octal escapes end after three digits, and they keep trigraphs from forming. */
function stringLiteral(text: string): string {
  const escaped = (line: string): string =>
    line.replace(/[^ -~]|["\\?]/gu, (character) =>
      [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
    );
  return text
    .split("\n")
    .map((line, at, all) => `"${escaped(line)}${at < all.length - 1 ? "\\n" : ""}"`)
    .join("\n     ");
}

const OPENCL = {
  use: "Build each stage's `source`, make the kernel `name`, and set its original arguments.\nGive each stage an in-order queue on its device, all in one context.",
  signature: "cl_int cotune_run_pipeline(const cl_command_queue queues[], const cl_kernel kernels[])",
  result: "cl_int",
  launch: `size_t global[] = {(end - first) * stage->local[0], stage->local[1], stage->local[2]};
            for (unsigned i = 0; i < stage->added_count && !status; i++)
                status = clSetKernelArg(kernels[s], stage->parameters + i, sizeof(cl_uint), &added[i]);
            if (!status && last && last != queues[s]) status = COTUNE_OVERLAP ? clFlush(last) : clFinish(last);
            if (!status) status = clEnqueueNDRangeKernel(last = queues[s], kernels[s], stage->dimensions, NULL, global, stage->local, 0, NULL, NULL);`,
  state: "cl_command_queue last = NULL;",
  roundEnd: `if (COTUNE_OVERLAP && last && !status) status = clFlush(last);
        for (int s = 0; COTUNE_OVERLAP && s < COTUNE_STAGES && !status; s++) status = clFinish(queues[s]);`,
  end: "clFinish(last)",
};

const CUDA = {
  use: "Compile each stage's `source`, as with NVRTC, and look up the kernel `name`.\nGive each stage its original arguments as cuLaunchKernel takes them, and its bytes of dynamic shared memory.",
  signature:
    "CUresult cotune_run_pipeline(CUstream stream, const CUfunction kernels[], void **const args[], const unsigned shared_bytes[])",
  result: "CUresult",
  launch: `for (unsigned i = 0; i < stage->parameters + stage->added_count; i++)
                passed[i] = i < stage->parameters ? args[s][i] : &added[i - stage->parameters];
            status = cuLaunchKernel(kernels[s], end - first, 1, 1, stage->local[0], stage->local[1], stage->local[2], shared_bytes[s], stream, passed, NULL);`,
  state: "void *passed[COTUNE_MOST_PARAMETERS];",
  roundEnd: "",
  end: "cuStreamSynchronize(stream)",
};

export function launchLoop(pipeline: Pipeline, distance: number, launches: readonly KernelLaunch[]): string {
  const { name, stages, groups } = pipeline;
  const isCuda = stages[0]!.subject.workload.kernel.language === "cuda";
  const api = isCuda ? CUDA : OPENCL;
  const mayOverlap = !isCuda && pipeline.mode === "parallel" && new Set(stages.map(({ device }) => device)).size > 1;
  const rows = stages.map(({ subject: { workload }, lag }, index) => {
    const { source, kernel, local, addedArgs } = launches[index]!;
    const added = Object.values(addedArgs);
    const figures = [rowCount(workload.launch), groupsPerRow(workload.launch), lag, local.length];
    const sizes = `{${workload.launch.local.join(", ")}}, ${workload.kernel.parameters.length}, ${added.length}, {${added.join(", ")}}`;
    return `    {${stringLiteral(kernel)}, ${figures.join(", ")}, ${sizes},\n     ${stringLiteral(source)}},`;
  });
  const mostAdded = Math.max(...launches.map(({ addedArgs }) => Object.keys(addedArgs).length));
  const mostParameters =
    mostAdded + Math.max(...stages.map(({ subject }) => subject.workload.kernel.parameters.length));
  const comment = [
    `${name}, rewritten by cotune to run ${distance} of its ${groups} work-groups ahead.`,
    `Include this after ${isCuda ? "cuda.h" : "CL/cl.h"}. ${api.use}`,
    "Then cotune_run_pipeline launches every chunk, on buffers that the devices already have, and waits for them.",
    ...(mayOverlap
      ? [
          "The stages take turns. Define COTUNE_OVERLAP as 1 to overlap them, if the buffers are fine-grained shared virtual memory.",
        ]
      : []),
    "",
    ...stages.map(
      ({ name, device, subject }, index) =>
        `${name}, on the ${device.toUpperCase()}: ${checkedText(launches[index]!, subject.workload)}`,
    ),
  ];
  return `${commented(comment.join("\n"))}
#include <stddef.h>

#define COTUNE_STAGES ${stages.length}
#define COTUNE_GROUPS ${groups}ull
#define COTUNE_DISTANCE ${distance}ull
#define COTUNE_CHUNKS ${chunkCount(pipeline, distance)}
${isCuda ? `#define COTUNE_MOST_PARAMETERS ${mostParameters}\n#define COTUNE_OVERLAP 0` : "#ifndef COTUNE_OVERLAP\n#define COTUNE_OVERLAP 0\n#endif"}

static const struct cotune_stage {
    const char *name;
    /* A launch is cut into whole rows of groups. The lag is the halo, in groups of the first stage. */
    unsigned long long rows, groups_per_row, lag;
    unsigned dimensions;
    size_t local[3];
    /* The added arguments follow the original ones. The first two give the slice. */
    unsigned parameters, added_count, added[${mostAdded}];
    const char *source;
} cotune_stages[COTUNE_STAGES] = {
${rows.join("\n")}
};

/* The groups that a stage has done after so many chunks. It stays behind by its lag until the last. */
static unsigned cotune_done(const struct cotune_stage *stage, int chunks)
{
    unsigned long long place = chunks * COTUNE_DISTANCE;
    place = place >= COTUNE_GROUPS ? COTUNE_GROUPS : place > stage->lag ? place - stage->lag : 0;
    return (unsigned)(place * stage->rows / COTUNE_GROUPS * stage->groups_per_row);
}

static ${api.signature}
{
    ${api.result} status = (${api.result})0;
    ${api.state}
    for (int round = 0; round < COTUNE_CHUNKS + COTUNE_OVERLAP * (COTUNE_STAGES - 1) && !status; round++) {
        for (int s = 0; s < COTUNE_STAGES && !status; s++) {
            const struct cotune_stage *stage = &cotune_stages[s];
            const int chunk = round - COTUNE_OVERLAP * s;
            if (chunk < 0 || chunk >= COTUNE_CHUNKS) continue;
            const unsigned first = cotune_done(stage, chunk), end = cotune_done(stage, chunk + 1);
            if (first == end) continue;
            unsigned added[${mostAdded}] = {first, end};
            for (unsigned i = 2; i < stage->added_count; i++) added[i] = stage->added[i];
            ${api.launch}
        }${api.roundEnd && `\n        ${api.roundEnd}`}
    }
    return status ? status : ${api.end};
}
`;
}
