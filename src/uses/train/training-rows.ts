// Which rows of some datasets a model is trained on. A run outlives the features that were written beside it.
import { existsSync } from "node:fs";
import { chipHash, chipHashes } from "../../chip/chip-hash.js";
import type { Chip } from "../../chip/chip.js";
import { readDataset } from "../../learn/dataset-format.js";
import { type DatasetRow, hashInId, plain, workloadHash, workloadId } from "../../learn/dataset.js";
import { loadSuite, suiteWorkloads } from "../../learn/microbench/suite.js";
import { FEATURE_VERSION, ModelInputs } from "../../learn/model-inputs.js";
import { storedWorkloadPath } from "../../learn/stored-workloads.js";
import { SIMULATOR_VERSION } from "../../sim/version.js";
import { InputError } from "../../support/errors.js";
import { leastBy } from "../../support/least-by.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { counted, listed } from "../../support/wording.js";
import { loadWorkload } from "../../workload/load-workload.js";
import type { Workload } from "../../workload/workload.js";
import { analyzeOnChip } from "../analyze-on-chip.js";

interface RowOptions extends Monitor {
  readonly seed: number;
  readonly workloads?: readonly string[];
}

export async function trainingRows(
  datasets: readonly string[],
  chip: Chip,
  options: RowOptions,
  warnings: string[],
): Promise<DatasetRow[]> {
  const all = datasets.flatMap((path) => readDataset(path, warnings));
  const wanted = ofOneSimulator(ofChip(all, chip, warnings), chip, warnings);
  const renewal = new Renewal(wanted, chip, options, warnings);
  await renewal.fromStored(datasets);
  await renewal.fromGiven(options.workloads ?? []);
  await renewal.fromSuite(options.seed);

  const rows = wanted.map((row) => renewal.of(row));
  const lost = rows.filter(({ featureVersion }) => featureVersion !== FEATURE_VERSION);
  if (lost.length === 0) return rows;
  const names = listed([...new Set(lost.map(({ workload }) => workload))]);
  const problem = `${counted(lost.length, "row")} of ${names} were written for other features than this release computes`;
  const remedy = "To use them, name their workload files, unchanged since, with --workloads.";
  if (lost.length === rows.length) throw new InputError(`All ${problem}. ${remedy}`);
  warnings.push(`${problem}, and are left out. ${remedy}`);
  return rows.filter(({ featureVersion }) => featureVersion === FEATURE_VERSION);
}

function ofChip(all: readonly DatasetRow[], chip: Chip, warnings: string[]): DatasetRow[] {
  const hashes = chipHashes(chip);
  const rows = all.filter((row) => hashes.includes(row.chipHash));
  const others = listed([
    ...new Set(all.filter((row) => !hashes.includes(row.chipHash)).map((row) => `${row.chip} (${row.chipHash})`)),
  ]);
  if (rows.length === 0) {
    const held = all.length === 0 ? "no rows" : `rows for ${others}, but none for ${chip.name} (${hashes[0]})`;
    throw new InputError(`The data has ${held}. Give --chip the chip that was swept, or sweep this one.`);
  }
  if (others) warnings.push(`${counted(all.length - rows.length, "row")} for ${others} are left out.`);
  return rows;
}

/** Times from two simulators, or from two sets of a chip's figures, contradict each other. The latest stay. */
function ofOneSimulator(rows: readonly DatasetRow[], chip: Chip, warnings: string[]): readonly DatasetRow[] {
  const hash = chipHash(chip);
  const simulated = rows.filter(({ origin }) => origin === "simulated");
  if (simulated.length === 0) return rows;
  const age = (row: DatasetRow): number =>
    2 * (Math.abs(SIMULATOR_VERSION - Number(row.simulatorVersion)) || 0) + Number(row.chipHash !== hash);
  const latest = leastBy(simulated, age);
  const kept = rows.filter(
    (row) =>
      row.origin === "measured" || (row.simulatorVersion === latest.simulatorVersion && age(row) === age(latest)),
  );
  const other = "another version of the simulator or of the chip's figures";
  if (kept.length < rows.length) {
    warnings.push(`${counted(rows.length - kept.length, "row")} from ${other} are left out. Sweep those again.`);
  }
  if (age(latest) > 0) warnings.push(`The simulated rows come from ${other}. Sweep again for a model of this one.`);
  return kept;
}

/** Works the features out again for the rows that need it, from whichever workloads can be found. */
class Renewal {
  /** By the hash in their workload's id. */
  readonly #waiting = new Map<string, DatasetRow[]>();
  readonly #renewed = new Map<DatasetRow, DatasetRow>();
  readonly #total: number;

  constructor(
    rows: readonly DatasetRow[],
    private readonly chip: Chip,
    private readonly monitor: Monitor,
    private readonly warnings: string[],
  ) {
    const current = chipHash(chip);
    for (const row of rows) {
      if (row.featureVersion === FEATURE_VERSION && row.chipHash === current) continue;
      const hash = hashInId(row.workload);
      if (!this.#waiting.has(hash)) this.#waiting.set(hash, []);
      this.#waiting.get(hash)!.push(row);
    }
    this.#total = this.#waiting.size;
  }

  of(row: DatasetRow): DatasetRow {
    return this.#renewed.get(row) ?? row;
  }

  async fromStored(datasets: readonly string[]): Promise<void> {
    for (const [hash, [row]] of this.#waiting) {
      const file = datasets.map((dataset) => storedWorkloadPath(dataset, row!.workload)).find(existsSync);
      if (file) await this.#renew(hash, () => loadWorkload({ file }));
    }
  }

  async fromGiven(files: readonly string[]): Promise<void> {
    for (const file of files) {
      if (this.#waiting.size === 0) return;
      await this.#match(await loadWorkload({ file }));
    }
  }

  async fromSuite(seed: number): Promise<void> {
    if (this.#waiting.size === 0) return;
    const names = new Set([...this.#waiting.values()].map(([row]) => row!.workload.replace(/\.\w+$/, "")));
    const suite = loadSuite("full", seed, this.chip).filter(({ spec }) =>
      names.has(plain((spec.name ?? spec.kernel)!)),
    );
    for await (const { workload } of suiteWorkloads(suite)) await this.#match(workload);
  }

  async #match(workload: Workload): Promise<void> {
    const [whole, mainFile] = [hashInId(workloadId(workload)), workloadHash(workload)];
    await this.#renew(whole, async () => workload);
    if (whole === mainFile || !this.#waiting.has(mainFile)) return;
    this.warnings.push(
      `The rows of ${workload.name} do not record its headers, which are assumed to be as they were when it ran.`,
    );
    await this.#renew(mainFile, async () => workload);
  }

  async #renew(hash: string, load: () => Promise<Workload>): Promise<void> {
    const rows = this.#waiting.get(hash);
    if (!rows) return;
    await checkpoint(this.monitor, { task: "Analysing", done: this.#total - this.#waiting.size, total: this.#total });
    try {
      const inputs = new ModelInputs(analyzeOnChip(await load(), this.chip));
      for (const row of rows) {
        this.#renewed.set(row, { ...row, featureVersion: FEATURE_VERSION, ...inputs.describe(row.config) });
      }
      this.#waiting.delete(hash);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.warnings.push(`${rows[0]!.workload} cannot be analysed again. ${error.message}`);
    }
  }
}
