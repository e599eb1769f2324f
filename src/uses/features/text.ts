import { stripVTControlCharacters } from "node:util";
import { formatPercent, paragraphs } from "../../report/format.js";
import { bold, dim, green, red, yellow } from "../../report/style.js";
import { labelled, table } from "../../report/table.js";
import { formatBytes } from "../../support/units.js";
import { counted } from "../../support/wording.js";
import type { AccessReport, KernelFeatures } from "./features.js";

const SOURCE_COLUMNS = 56;

const LEGEND =
  "Strides, in elements, and efficiencies are between work-items (inter), then between iterations (intra).";

export function featuresText(result: KernelFeatures): string {
  const { kernel, chip, global, local } = result;
  return paragraphs(
    `${bold(kernel)} on ${chip}: ${global.join(" x ")} work-items in groups of ${local.join(" x ")}`,
    result.accesses.length > 0 && annotatedSource(result),
    result.buffers.length > 0 && bufferTable(result),
    summary(result),
    advice(result),
  );
}

function annotatedSource({ accesses, listing }: KernelFeatures): string {
  const byLine = new Map<number, AccessReport[]>(listing.map(({ line }) => [line, []]));
  const unplaced: AccessReport[] = [];
  for (const access of accesses) (byLine.get(access.line) ?? unplaced).push(access);

  const rows: string[][] = [];
  const addRows = (number: string, text: string, own: readonly AccessReport[] = []): void => {
    const [first = [], ...others] = accessCells(own);
    rows.push([dim(number), own.length > 0 ? text : dim(text), ...first], ...others.map((cells) => ["", "", ...cells]));
  };
  listing.forEach(({ line, text }, index) => {
    if (index > 0 && listing[index - 1]!.line < line - 1) addRows("", "...");
    if (text.trim() !== "") addRows(String(line), clipped(text), byLine.get(line));
  });
  if (unplaced.length > 0) addRows("", "(merged from several lines)", unplaced);
  return `${table(["", "", "access", "pattern", "strides", "inter", "intra", "traffic"], rows)}\n${dim(LEGEND)}`;
}

function clipped(line: string): string {
  const text = stripVTControlCharacters(line.replaceAll("\t", "  "))
    .replace(/\p{Cc}/gu, " ")
    .trimEnd();
  return text.length > SOURCE_COLUMNS ? `${text.slice(0, SOURCE_COLUMNS - 3)}...` : text;
}

/** Accesses of a line that behave alike share a row. */
function accessCells(accesses: readonly AccessReport[]): string[][] {
  const rows = new Map<string, { cells: string[]; note: string; count: number; share: number; isLocal: boolean }>();
  for (const access of accesses) {
    const cells = [
      `${access.atomic ? "atomic" : access.op} ${access.buffer}`,
      access.pattern,
      `${stride(access.interStride)}, ${stride(access.intraStride)}`,
      ...(access.space === "local"
        ? ["", ""]
        : [efficiency(access.interEfficiency), efficiency(access.intraEfficiency)]),
    ];
    const note = noteOn(access);
    const key = [...cells, note].join();
    const row = rows.get(key) ?? { cells, note, count: 0, share: 0, isLocal: access.space === "local" };
    rows.set(key, { ...row, count: row.count + 1, share: row.share + access.trafficShare });
  }
  return [...rows.values()].map(({ cells: [name, ...cells], note, count, share, isLocal }) => [
    count > 1 ? `${name} (${count})` : name!,
    ...cells,
    isLocal ? "" : formatPercent(share),
    note,
  ]);
}

function noteOn({ space, bankConflicts, executionsPerItem }: AccessReport): string {
  if (executionsPerItem === 0) return dim("never runs");
  if (bankConflicts >= 1.5) return red(`${Math.round(bankConflicts)}-way bank conflict`);
  return space === "local" ? dim("local") : "";
}

function stride(elements: number | null): string {
  return elements === null ? "?" : String(Number(elements.toFixed(2)));
}

function efficiency(fraction: number): string {
  return (fraction >= 0.75 ? green : fraction >= 0.4 ? yellow : red)(formatPercent(fraction));
}

function bufferTable({ buffers }: KernelFeatures): string {
  return table(
    ["buffer", "use", "size", "footprint", "a slice of the launch needs"],
    buffers.map(({ name, read, written, bytes, footprintBytes, need, haloBytes }) => [
      name,
      read && written ? "read, written" : read ? "read" : "written",
      formatBytes(bytes),
      formatBytes(footprintBytes),
      need === "whole"
        ? "all of it"
        : haloBytes > 0
          ? `its slice and a halo of ${formatBytes(haloBytes)}`
          : "its slice",
    ]),
  );
}

function summary({ footprintBytes, lineBytes, features, occupancy, split }: KernelFeatures): string {
  const limits = {
    warps: "the unit's warps",
    groups: "the unit's number of groups",
    registers: `registers (${occupancy.registers} a work-item)`,
    "local memory": `local memory (${formatBytes(occupancy.localBytes)} a group)`,
  };
  const [group, item] = [features.groupFootprintBytes!, features.itemFootprintBytes!].map(formatBytes);
  const resident = `${counted(occupancy.groupsPerUnit, "group")} of ${counted(occupancy.warpsPerGroup, "warp")} on a unit`;
  return labelled([
    ["Footprint", `${formatBytes(footprintBytes)} in ${lineBytes}-byte lines; ${group} a group, ${item} a work-item`],
    ["Occupancy", `${formatPercent(features.occupancy!)}: ${resident}, limited by ${limits[occupancy.limitedBy]}`],
    ["Divergence", `${formatPercent(features.divergence!)} of lanes idle`],
    ["CPU/GPU split", split.possible ? "possible" : `not possible: ${split.obstacle}`],
  ]);
}

function advice({ suggestions, footprintBytes }: KernelFeatures): string {
  if (footprintBytes === 0) return "There is nothing to tune.";
  if (suggestions.length === 0) return "No change to the kernel or its launch stands out.";
  const items = suggestions.map(({ line, text }, index) => `  ${index + 1}. ${line ? `Line ${line}: ` : ""}${text}`);
  return [bold("What would help most"), ...items].join("\n");
}
