import { existsSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { chipHash, chipHashes } from "../chip/chip-hash.js";
import type { Chip } from "../chip/chip.js";
import type { Resources } from "../chip/configuration.js";
import { SIMULATOR_VERSION } from "../sim/version.js";
import { MAX_CSV_BYTES } from "../support/csv.js";
import { InputError } from "../support/errors.js";
import { checkWritable, decodeText, readBytes, readText, replaceFile } from "../support/files.js";
import { GrowingFile } from "../support/growing-file.js";
import { noteInput } from "../support/inputs.js";
import { cellsOf, COLUMNS, COMPLETE, isCutShort, parseDataset, writtenColumns } from "./dataset-format.js";
import type { DatasetRow, Origin } from "./dataset.js";

type Run = Pick<DatasetRow, "workload" | "chipHash" | "origin" | "simulatorVersion"> & { readonly config: Resources };

function key({ workload, chipHash, origin, simulatorVersion, config }: Run): string {
  const version = origin === "simulated" ? simulatorVersion : "";
  return [workload, chipHash, origin, version, config.cpuThreads, config.gpuLevel].join();
}

/** A dataset that grows as runs finish. It can be reopened after any interruption, and shared between processes. */
export class DatasetFile {
  readonly warnings = new Set<string>();
  readonly #file: GrowingFile;
  readonly #keys = new Set<string>();
  #columns = COLUMNS;
  #rows = 0;
  #newRows = 0;

  private constructor(readonly path: string) {
    this.#file = new GrowingFile(path, MAX_CSV_BYTES);
  }

  /** Creates the file, or takes up one that any release wrote. Any other file is left untouched. */
  static async open(path: string): Promise<DatasetFile> {
    checkWritable(path, "dataset");
    const dataset = new DatasetFile(path);
    if (existsSync(path)) {
      const bytes = Buffer.from(readBytes(path, "dataset", MAX_CSV_BYTES));
      if (bytes.length > 0) dataset.#readHeader(bytes);
      // Most of the reading needs no lock.
      dataset.#readMore();
    }
    noteInput(path, "dataset");
    await dataset.#file.locked(async () => {
      dataset.#catchUp();
      if (COLUMNS.some((name) => !dataset.#columns.includes(name))) await dataset.#addColumns();
    });
    dataset.#readMore();
    return dataset;
  }

  get rows(): number {
    return this.#rows;
  }

  /** Those that this process added. */
  get newRows(): number {
    return this.#newRows;
  }

  /** A measurement stays true when the chip's figures are corrected, and a simulation does not. */
  has(workload: string, chip: Chip, origin: Origin, config: Resources): boolean {
    const run = { workload, origin, simulatorVersion: String(SIMULATOR_VERSION), config };
    const hashes = origin === "measured" ? chipHashes(chip) : [chipHash(chip)];
    return hashes.some((hash) => this.#keys.has(key({ ...run, chipHash: hash })));
  }

  /** Leaves out a row that another process has added meanwhile. */
  async append(rows: readonly DatasetRow[]): Promise<void> {
    await this.#file.locked(() => {
      this.#catchUp();
      const fresh = rows.filter((row) => !this.#keys.has(key(row))).map(cellsOf);
      this.#file.append(stringify(fresh.map((cells) => this.#columns.map((name) => cells.get(name)))));
      this.#newRows += fresh.length;
    });
    this.#readMore();
  }

  #readHeader(bytes: Buffer): void {
    const columns = writtenColumns(bytes);
    if (!columns) {
      throw new InputError(`Cannot add to ${this.path}: it is not a dataset as cotune writes them. Name a new file.`);
    }
    this.#columns = columns;
  }

  /** Returns what follows the last line end, unless the file is empty. */
  #readMore(): Buffer | undefined {
    const { isFromStart, lines, rest } = this.#file.readMore();
    if (isFromStart) {
      this.#keys.clear();
      this.#rows = 0;
      if (lines.length + rest.length === 0) return undefined;
      this.#readHeader(lines.length > 0 ? lines : rest);
    }
    if (lines.length === 0) return rest;
    const header = isFromStart ? "" : `${this.#columns.join()}\n`;
    for (const row of parseDataset(header + decodeText(lines, this.path, "dataset"), this.path)) {
      this.#keys.add(key(row));
      this.#rows++;
    }
    return rest;
  }

  /** Under the lock, where an unfinished line is not one that is being written. */
  #catchUp(): void {
    const rest = this.#readMore();
    if (rest?.length === 0) return;
    if (rest && isCutShort(rest, this.#columns)) {
      this.#file.dropRest();
      this.warnings.add(`The last row of ${this.path} was cut short, and is dropped.`);
    } else {
      this.#file.append(rest ? "\n" : stringify([COLUMNS]));
    }
    this.#readMore();
  }

  /** The rows of another release keep all their cells. */
  async #addColumns(): Promise<void> {
    const columns = [...new Set([...this.#columns.filter((name) => name !== COMPLETE), ...COLUMNS])];
    const text = readText(this.path, "dataset", MAX_CSV_BYTES);
    const options = { relax_column_count: true, relax_quotes: true, skip_records_with_empty_values: true, from: 2 };
    const from = columns.map((name) => this.#columns.indexOf(name));
    const rows = parse(text, options).map((cells) => [...from.slice(0, -1).map((at) => cells[at]), 1]);
    await replaceFile(this.path, stringify([columns, ...rows]));
  }
}
