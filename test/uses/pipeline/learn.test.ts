import { expect, test } from "vitest";
import { seededRandom } from "../../../src/support/random.js";
import { fitPipelineModel } from "../../../src/uses/pipeline/learn/fit.js";

const DISTANCES = [1, 2, 4, 8, 16, 32];

/** The formulas and the published distance both say 8; the truth is 2 or 32, as a feature tells. */
function swept(truthOf: (kind: number, random: () => number) => number) {
  const random = seededRandom(1);
  return Array.from({ length: 60 }, (_, at) => {
    const truth = truthOf(at % 3 === 0 ? 1 : 0, random);
    const scale = 10 ** (6 * random());
    const points = DISTANCES.map((distance) => {
      const away = (best: number) => 0.1 * Math.abs(Math.log2(distance / best));
      const cost = scale * Math.exp(away(truth));
      return {
        distance,
        features: [distance, at % 3 === 0 ? 1 : 0],
        excess: { time: away(8), energy: away(8) },
        cost: { time: cost, energy: cost },
      };
    });
    return { formula: 8, points };
  });
}

test("learns what the formulas miss, whatever each pipeline's scale", () => {
  const { learned, analytic } = fitPipelineModel(
    swept((kind) => (kind ? 2 : 32)),
    1,
  ).card.validation.energy;
  expect(analytic.mean).toBeCloseTo(Math.exp(-0.2));
  expect(learned.mean).toBeCloseTo(1);
});

test("validation gives no credit for what cannot be learned", () => {
  const { learned } = fitPipelineModel(
    swept((_, random) => (random() < 0.5 ? 1 : 32)),
    1,
  ).card.validation.energy;
  expect(learned.mean).toBeLessThan(0.9);
});
