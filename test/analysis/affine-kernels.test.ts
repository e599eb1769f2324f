import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gpuLineBytes } from "../../src/chip/chip.js";
import { kernelBody, launch } from "./affine-kernels.js";
import { examiner } from "./support.js";
import { countByTracing } from "./traced.js";

const SEED = 3;

const bodies = fc.sample(kernelBody, { seed: SEED, numRuns: 60 });
const source = bodies.map(({ text }, number) => `__kernel void k${number}${text}`).join("\n");

/** The lines under elements at these offsets, once the lowest of them is moved to the start of a line. */
function realignedLines(offsets, bytes, lineBytes) {
  const lowest = Math.min(...offsets);
  const touched = offsets.flatMap((offset) => Array.from({ length: bytes }, (_, byte) => offset - lowest + byte));
  return new Set(touched.map((byte) => Math.floor(byte / lineBytes))).size;
}

describe.each(["comet-lake", "h100-host"])("on %s", (chipName) => {
  test("the static figures of generated kernels equal those of a full trace", async () => {
    const examine = await examiner(source, chipName);
    const compared = { requests: 0, loops: 0 };
    const agrees = (number, spec) => {
      const { workload, chip, analysis } = examine(`k${number}`, spec);
      const [lineBytes, { text, affine }] = [gpuLineBytes(chip), bodies[number]];
      const traced = countByTracing(workload, chip.gpu.warpWidth, lineBytes);
      expect(analysis.dependsOnData, text).toBe(false);
      expect(analysis.footprintOf(Infinity, lineBytes), text).toEqual(traced.footprints);
      expect(analysis.footprintBytes, text).toBe(traced.footprints[0] + traced.footprints[1]);
      analysis.blockExecutions.forEach((executions, block) => {
        expect(executions, text).toBeCloseTo(traced.blockExecutions[block], 6);
      });

      if (!affine) return;
      for (const access of analysis.accesses) {
        const [request, ...later] = traced.requests[access.site];
        if (!request || spec.global[0] % spec.local[0] !== 0) continue;
        const lines = realignedLines(request, access.bytes, lineBytes);
        expect(access.linesPerRequest, text).toBe(lines);
        expect(access.interEfficiency, text).toBe(Math.min(1, (request.length * access.bytes) / (lines * lineBytes)));
        if (spec.local[0] > 1) expect(access.interStride, text).toBeCloseTo((request[1] - request[0]) / access.bytes);
        compared.requests++;

        const iterations = lineBytes / access.bytes;
        const isOnlyLoop = workload.kernel.loops.length === 1 && access.loop === 0;
        if (!isOnlyLoop || later.length < iterations) continue;
        const walked = [request, ...later].slice(0, iterations).map(([first]) => first);
        expect(access.intraStride, text).toBeCloseTo((walked[1] - walked[0]) / access.bytes);
        expect(access.intraEfficiency, text).toBe(1 / realignedLines(walked, access.bytes, lineBytes));
        compared.loops++;
      }
    };
    fc.assert(fc.property(fc.nat(bodies.length - 1), launch, agrees), { seed: SEED, numRuns: 150, endOnFailure: true });
    expect(compared.requests).toBeGreaterThan(20);
    expect(compared.loops).toBeGreaterThan(2);
  });
});
