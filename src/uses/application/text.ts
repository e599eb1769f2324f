import { formatPercent, formatSeconds, paragraphs } from "../../report/format.js";
import { bold } from "../../report/style.js";
import { labelled, table } from "../../report/table.js";
import { formatBytes } from "../../support/units.js";
import { counted } from "../../support/wording.js";
import type { ApplicationClass } from "./file.js";
import type { ApplicationRanking, RankedStrategy } from "./rank.js";
import type { Strategy } from "./sim/strategies.js";

const CLASSES: Record<ApplicationClass, string> = {
  "SK-One": "one kernel, once",
  "SK-Loop": "one kernel in a loop",
  "MK-Seq": "a sequence of kernels",
  "MK-Loop": "a sequence of kernels in a loop",
  "MK-DAG": "a graph of kernels",
};

const STRATEGIES: Record<Strategy, string> = {
  "SP-Unified": "one static split for all kernels",
  "SP-Varied": "a static split for each kernel",
  "DP-Perf": "chunks, each to the device that would end it first",
  "DP-Dep": "chunks, each to the device that made its input",
  HyGraph: "one queue of blocks for all threads and units",
  cpuOnly: "everything on the CPU",
  gpuOnly: "everything on the GPU",
};

export function applicationText(ranking: ApplicationRanking): string {
  const { application, chip, kernels, repeat, strategy, seconds, strategies, predicted } = ranking;
  return paragraphs(
    `${bold(`Use ${strategy}`)}, ${STRATEGIES[strategy]}: ${formatSeconds(seconds)}`,
    labelled([
      ["Application", `${application} on ${chip}`],
      ["Class", `${ranking.class}, ${CLASSES[ranking.class]}`],
      ["Kernels", `${kernels.join(", ")}; ${counted(repeat, "round")}`],
      ["Their times", ranking.method === "analytic" ? "from the formulas" : "from the simulator"],
      ...(predicted
        ? [["Predicted", `${predicted.strategy}, which reaches ${predicted.ofBest.toFixed(2)} of the best`]]
        : []),
    ]),
    table(
      ["Strategy", "Time", "Of best", "To GPU", "From GPU", "Tasks", "GPU share by kernel"],
      strategies.map((run) => [
        run.strategy,
        formatSeconds(run.seconds),
        run.ofBest.toFixed(2),
        formatBytes(run.toDeviceBytes),
        formatBytes(run.fromDeviceBytes),
        run.tasks,
        sharesOf(run),
      ]),
    ),
  );
}

function sharesOf({ gpuShares }: RankedStrategy): string {
  const shares = gpuShares.map(formatPercent);
  return new Set(shares).size === 1 && shares.length > 1 ? `all ${shares[0]}` : shares.join(" ");
}
