import { existsSync, truncateSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { stringify } from "csv-stringify/sync";
import { chipHash } from "../chip/chip-hash.js";
import type { Chip } from "../chip/chip.js";
import type { Resources } from "../chip/configuration.js";
import { SIMULATOR_VERSION } from "../sim/version.js";
import { type CsvRow, readCsv } from "../support/csv.js";
import { InputError } from "../support/errors.js";
import { checkWritable, readBytes, writeAtomically } from "../support/files.js";
import { MiB } from "../support/units.js";
import { quoted, sameName } from "../support/wording.js";
import type { DatasetRow, Origin } from "./dataset.js";
import { FEATURE_NAMES, FEATURE_VERSION, FORMULA_NAMES, type Formulas } from "./model-inputs.js";

const FORMAT = 1;
const MAX_DATASET_BYTES = 128 * MiB;
const DIGITS = 6;
const ORIGINS: readonly Origin[] = ["simulated", "measured"];

const LABELS = ["workload", "family", "chip", "chipHash", "origin", "simulatorVersion", "featureVersion"] as const;
const CONFIGURATION = ["cpuThreads", "gpuLevel", "gpuShare"] as const;
const TIMES = ["seconds", "cpuSeconds", "gpuSeconds", "transferSeconds"] as const;
const REQUIRED = ["format", ...LABELS, ...CONFIGURATION, ...TIMES];
const OPTIONAL = ["joules", "dramBytes", "cpuSlowdown", "gpuSlowdown"];
const FORMULA_COLUMNS = FORMULA_NAMES.map((name) => `formula.${name}`);
const FEATURE_COLUMNS = FEATURE_NAMES.map((name) => `feature.${name}`);
const COLUMNS = [...REQUIRED, ...OPTIONAL, ...FORMULA_COLUMNS, ...FEATURE_COLUMNS];

function cells(row: DatasetRow): (string | number | undefined)[] {
  const numbers = [
    ...CONFIGURATION.map((name) => row.config[name]),
    ...TIMES.map((name) => row[name]),
    ...[row.joules, row.dramBytes, row.slowdowns?.cpu, row.slowdowns?.gpu],
    ...FORMULA_NAMES.map((name) => row.formulas[name]),
    ...row.features,
  ];
  return [FORMAT, ...LABELS.map((name) => row[name]), ...numbers.map((x) => x && Number(x.toPrecision(DIGITS)))];
}

function parseRow(row: CsvRow): DatasetRow {
  const { place, text, number } = row;
  if (number("format") !== FORMAT) {
    throw new InputError(`${place}: format is ${text("format")}, but this release of cotune reads format ${FORMAT}.`);
  }
  const origin = sameName(text("origin"), ORIGINS) as Origin | undefined;
  if (!origin) throw new InputError(`${place}: origin must be simulated or measured, not ${quoted(text("origin"))}.`);
  const amount = (column: string, mayBeZero = true): number => {
    if (number(column) > 0 || (mayBeZero && number(column) === 0)) return number(column);
    throw new InputError(`${place}: ${column} must be ${mayBeZero ? "0 or more" : "above 0"}, not ${text(column)}.`);
  };
  const given = (column: string): boolean => text(column) !== "";
  // Features of another version mean something else, so they are left unread.
  const current = text("featureVersion") === FEATURE_VERSION;
  return {
    ...(Object.fromEntries(LABELS.map((name) => [name, text(name)])) as Record<(typeof LABELS)[number], string>),
    origin,
    config: { cpuThreads: amount("cpuThreads"), gpuLevel: amount("gpuLevel"), gpuShare: amount("gpuShare") },
    seconds: amount("seconds", false),
    cpuSeconds: amount("cpuSeconds", amount("gpuLevel") > 0),
    gpuSeconds: amount("gpuSeconds", amount("cpuThreads") > 0),
    transferSeconds: amount("transferSeconds"),
    joules: given("joules") ? amount("joules") : undefined,
    dramBytes: given("dramBytes") ? amount("dramBytes") : undefined,
    slowdowns: given("cpuSlowdown")
      ? { cpu: amount("cpuSlowdown", false), gpu: amount("gpuSlowdown", false) }
      : undefined,
    formulas: Object.fromEntries(
      FORMULA_NAMES.map((name) => [name, current ? amount(`formula.${name}`) : 0]),
    ) as Formulas,
    features: current ? FEATURE_COLUMNS.map(number) : [],
  };
}

export function readDataset(path: string): DatasetRow[] {
  return readCsv(path, "dataset", REQUIRED, COLUMNS).rows.map(parseRow);
}

function key(workload: string, hash: string, origin: Origin, { cpuThreads, gpuLevel }: Resources): string {
  return [workload, hash, origin, cpuThreads, gpuLevel].join();
}

/** A dataset that grows as runs finish, and can be reopened after any interruption. */
export class DatasetFile {
  readonly #keys = new Set<string>();
  #rows = 0;

  private constructor(readonly path: string) {}

  /** Creates the file, or takes up one that this release wrote. Any other file is left untouched. */
  static async open(path: string): Promise<DatasetFile> {
    checkWritable(path, "dataset");
    const header = stringify([COLUMNS]);
    const bytes = Buffer.from(existsSync(path) ? readBytes(path, "dataset", MAX_DATASET_BYTES) : []);
    const refusal = (why: string): InputError => new InputError(`Cannot add to ${path}: ${why}. Name a new file.`);
    if (bytes.length === 0) await writeAtomically(path, header, "dataset");
    else if (bytes.toString("utf8", 0, header.length) !== header) {
      throw refusal("it is not a dataset as this release of cotune writes them");
    } else {
      // A kill in the middle of a write leaves part of a row.
      truncateSync(path, bytes.lastIndexOf("\n") + 1);
    }

    const file = new DatasetFile(path);
    for (const row of readDataset(path)) {
      if (row.origin === "simulated" && row.simulatorVersion !== String(SIMULATOR_VERSION)) {
        throw refusal("its rows come from another version of the simulator");
      }
      file.#note(row);
    }
    return file;
  }

  get rows(): number {
    return this.#rows;
  }

  has(workload: string, chip: Chip, origin: Origin, resources: Resources): boolean {
    return this.#keys.has(key(workload, chipHash(chip), origin, resources));
  }

  /** One write, so that an interruption spoils at most the last row. */
  async append(rows: readonly DatasetRow[]): Promise<void> {
    await appendFile(this.path, stringify(rows.map(cells)));
    rows.forEach((row) => this.#note(row));
  }

  #note(row: DatasetRow): void {
    this.#keys.add(key(row.workload, row.chipHash, row.origin, row.config));
    this.#rows++;
  }
}
