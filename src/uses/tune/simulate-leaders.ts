import { geometricMean } from "simple-statistics";
import type { Chip } from "../../chip/chip.js";
import { FULL_GPU } from "../../chip/configuration.js";
import { hardwareThreads } from "../../chip/chip.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { simulate } from "../simulate/simulate.js";
import { subjectOf } from "./evaluate.js";
import type { Candidate } from "./evaluations.js";
import type { Problem } from "./problem.js";
import { keyOf } from "./space.js";

const LEADERS = 8;

/** The seconds of each candidate: simulated for the leaders, and for the rest predicted, on the simulator's scale. */
export async function simulatedLeaders(
  problem: Problem,
  candidates: readonly Candidate[],
  chip: Chip,
  monitor: Monitor,
): Promise<Map<string, number>> {
  const leaders = candidates.slice(0, LEADERS);
  const isCpu = problem.spec.only === "cpu";
  const config = {
    cpuThreads: isCpu ? hardwareThreads(chip) : 0,
    gpuLevel: isCpu ? 0 : FULL_GPU,
    gpuShare: isCpu ? 0 : 1,
  };
  const simulated: number[] = [];
  for (const [done, { point }] of leaders.entries()) {
    await checkpoint(monitor, { task: "Simulating", done, total: leaders.length });
    simulated.push(simulate(await subjectOf(problem.variantOf(point), chip), config).seconds);
  }
  const scale = geometricMean(simulated.map((seconds, at) => seconds / leaders[at]!.seconds));
  return new Map(
    candidates.map(({ point, seconds }, at) => [
      keyOf(point),
      simulated[at] ?? Math.max(scale * seconds, Math.min(...simulated) * 1.001),
    ]),
  );
}
