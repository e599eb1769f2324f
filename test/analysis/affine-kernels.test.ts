import fc from "fast-check";
import { expect, test } from "vitest";
import { gpuLineBytes } from "../../src/chip/chip.js";
import { launch, nestedKernel, plainKernel } from "./affine-kernels.js";
import { examiner } from "./support.js";
import { countByTracing } from "./traced.js";

const seed = 3;

/** Checks a property of the analysis and the full trace of generated kernels, at generated launches. */
async function forGenerated(kernel, chipName, launches, numRuns, check) {
  const bodies = fc.sample(kernel, { seed, numRuns: 40 });
  const examine = await examiner(bodies.map((text, number) => `__kernel void k${number}${text}`).join("\n"), chipName);
  const property = fc.property(fc.nat(bodies.length - 1), launches, (number, spec) => {
    const { workload, chip, analysis } = examine(`k${number}`, spec);
    const lineBytes = gpuLineBytes(chip);
    check({
      analysis,
      traced: countByTracing(workload, chip.gpu.warpWidth, lineBytes),
      lineBytes,
      spec,
      text: bodies[number],
    });
  });
  fc.assert(property, { seed, numRuns, endOnFailure: true });
}

/** The lines under elements at these offsets, once the lowest of them is moved to the start of a line. */
function realignedLines(offsets, bytes, lineBytes) {
  const lowest = Math.min(...offsets);
  const touched = offsets.flatMap((offset) => Array.from({ length: bytes }, (_, byte) => offset - lowest + byte));
  return new Set(touched.map((byte) => Math.floor(byte / lineBytes))).size;
}

test("footprints and executions equal those of a full trace", () =>
  forGenerated(nestedKernel, "comet-lake", launch, 100, ({ analysis, traced, lineBytes, text }) => {
    expect(analysis.dependsOnData, text).toBe(false);
    expect(analysis.footprintOf(Infinity, lineBytes), text).toEqual(traced.footprints);
    expect(analysis.footprintBytes, text).toBe(traced.footprints[0] + traced.footprints[1]);
    expect(analysis.blockExecutions, text).toEqual(traced.blockExecutions);
  }));

const evenLaunch = launch.map((spec) => ({ ...spec, global: spec.local.map((size) => 2 * size) }));

test.each(["comet-lake", "h100-host"])("on %s, strides and efficiencies equal those of a full trace", (chipName) =>
  forGenerated(plainKernel, chipName, evenLaunch, 50, ({ analysis, traced, lineBytes, spec, text }) => {
    expect(analysis.accesses).toHaveLength(3);
    for (const access of analysis.accesses) {
      const { site, bytes } = access;
      const [request] = traced.requests[site];
      const walked = traced.requests[site].slice(0, lineBytes / bytes).map(([first]) => first);
      const lines = realignedLines(request, bytes, lineBytes);
      expect(access, text).toMatchObject({
        linesPerRequest: lines,
        interEfficiency: Math.min(1, (request.length * bytes) / (lines * lineBytes)),
        intraStride: (walked[1] - walked[0]) / bytes,
        intraEfficiency: 1 / realignedLines(walked, bytes, lineBytes),
        ...(spec.local[0] > 1 && { interStride: (request[1] - request[0]) / bytes }),
      });
    }
    expect(analysis.footprintOf(Infinity, lineBytes), text).toEqual(traced.footprints);
  }),
);
