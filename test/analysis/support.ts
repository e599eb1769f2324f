import { loadChip } from "../../src/chip/load-chip.js";
import { compileKernels } from "../../src/kernel/compile.js";
import { analyzeOnChip } from "../../src/uses/analyze-on-chip.js";
import { bindWorkload } from "../../src/workload/load-workload.js";

/** Compiles all the kernels of a source at once, and gives a function that examines a launch of one of them. */
export async function examiner(text, chipName = "comet-lake", path = "test.cl") {
  const source = { path, text, defines: [], includeFolders: [] };
  const [kernels, chip] = await Promise.all([compileKernels(source), loadChip(chipName)]);
  return (name, spec) =>
    analyzeOnChip(
      bindWorkload(
        kernels.find((kernel) => kernel.name === name),
        source,
        spec,
      ),
      chip,
    );
}
