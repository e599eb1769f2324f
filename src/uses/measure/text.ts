import { formatConfiguration, formatSeconds } from "../../report/format.js";
import { bold, green, red } from "../../report/style.js";
import { labelled } from "../../report/table.js";
import { counted } from "../../support/wording.js";
import type { MeasuredDataset } from "./dataset.js";
import type { DevicesUsed, MeasureResult } from "./measure.js";

export function measurementText(result: MeasureResult): string {
  const { config, seconds, spread, devices, predictedSeconds, cpuSeconds, gpuSeconds, transferSeconds } = result;
  const range = `${formatSeconds(spread.fastestSeconds)} to ${formatSeconds(spread.slowestSeconds)}`;
  const rows = [
    ["Configuration", formatConfiguration(config)],
    ["Measured", `${bold(formatSeconds(seconds))}, the median of ${counted(spread.repeats, "run")} (${range})`],
    predictedSeconds !== undefined && ["Predicted", formatSeconds(predictedSeconds)],
    cpuSeconds > 0 && ["CPU", `${formatSeconds(cpuSeconds)} on ${devices.cpu}`],
    gpuSeconds > 0 && ["GPU", `${formatSeconds(gpuSeconds)} on ${gpuName(devices)}`],
    transferSeconds > 0 && ["Transfers", formatSeconds(transferSeconds)],
    ["Outputs", outputsText(result)],
  ];
  return labelled(rows.filter((row) => row !== false));
}

export function gpuName({ gpu, gpuIsStandIn }: DevicesUsed): string {
  return gpuIsStandIn ? `a part of ${gpu}, standing in for a GPU` : `${gpu}`;
}

function outputsText({ outputsMatch, outputsIdentical }: MeasureResult): string {
  if (!outputsMatch) return red("differ from the plain launch's");
  return green(outputsIdentical ? "identical to the plain launch's" : "equal to the plain launch's, but for rounding");
}

export function measuredDatasetText({ out, workloads, rows, newRows, devices }: MeasuredDataset): string {
  const used = [devices.cpu, devices.gpu && gpuName(devices)].filter((name) => name !== undefined);
  const where = used.length > 0 ? ` on ${used.join(" and ")}` : "";
  return `Measured ${counted(newRows, "configuration")} of ${counted(workloads, "workload")}${where}. ${out} holds ${counted(rows, "row")}.`;
}
