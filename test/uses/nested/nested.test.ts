import { describe, expect, test } from "vitest";
import { nested } from "../../../src/index.js";
import { nestedText } from "../../../src/uses/nested/text.js";

const example = (name: string, rest = {}) => ({ file: `data/examples/nested/${name}.c`, chip: "gem5-gpu", ...rest });

describe("nested", { timeout: 120_000 }, () => {
  test("the speed-up stays under the bound, and falls as launches get dearer", async () => {
    const speedUps = [];
    for (const launchLatency of [0.1e-6, 4.5e-6, 100e-6]) {
      const { loops } = await nested(example("forces", { args: { n: 2048 } }), { launchLatency });
      const { speedUp, bound, breakEvenTrips, trips } = loops[0]!.innerLoops[0]!.candidate!;
      expect(speedUp).toBeLessThan(bound);
      expect(loops[0]!.plan!.offload).toEqual(breakEvenTrips! < trips ? [9] : []);
      speedUps.push(speedUp);
    }
    expect(speedUps[0]).toBeGreaterThan(speedUps[1]!);
    expect(speedUps[1]).toBeGreaterThan(speedUps[2]!);
  });

  test("fission frees all of the alignment's row but its running maximum", async () => {
    const advice = await nested(example("alignment", { defines: ["LENGTH=1024"] }));
    expect(advice.loops[0]!.innerLoops[1]!.fission).toEqual({
      loops: [
        { independent: true, lines: [13, 15, 16] },
        { independent: false, lines: [17, 18] },
      ],
      temporaries: [{ name: "best", elementBytes: 4 }],
    });
    expect(nestedText(advice)).toContain("temporary arrays: best (4 B an iteration)");
  });

  test("a tile's two independent loops make one launch", async () => {
    const { loops } = await nested(example("factorise", { defines: ["B=16"] }), { launchLatency: 1e-7 });
    // Halfway through 15 steps, 8 rows and 8 columns of tiles are left.
    expect(loops[0]!.plan).toMatchObject({ iterations: 64, offload: [14], threads: 4 });
    expect(loops[0]!.innerLoops[0]!.candidate).toMatchObject({ spread: [14, 15], workItems: 256 });
  });

  test("without its sizes a loop gets verdicts, and a warning that names them", async () => {
    const { loops, warnings } = await nested(example("forces"));
    expect(loops[0]!.innerLoops[0]!.verdict).toBe("reduction");
    expect(loops[0]!.plan).toBeUndefined();
    expect(warnings[0]).toContain("--arg n=N");
  });

  test("bad input is refused with its remedy", async () => {
    await expect(nested(example("forces", { args: { nn: 1 } }))).rejects.toThrow("Did you mean n?");
    await expect(nested({ file: "data/examples/blend.cl" })).rejects.toThrow("use predict");
    await expect(nested({ file: "plain.c", text: "int f(void) { return 1; }" })).rejects.toThrow("#pragma omp for");
  });
});
