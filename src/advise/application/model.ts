import { partTimer } from "../../analytic/partition/plan.js";
import { type Chip, hardwareThreads } from "../../chip/chip.js";
import { FULL_GPU } from "../../chip/configuration.js";
import { type ApplicationModel, CPU, type Device, type KernelModel } from "../../sim/application/model.js";
import { checkpoint, type Monitor } from "../../support/progress.js";
import { deviceTimes, type TimeSource } from "../partition/device-times.js";
import { launchCosts } from "../partition/launch-costs.js";
import { gpuName } from "../partition/problem.js";
import type { LoadedApplication } from "./load.js";

/** The application as the runtime sees it, with its kernels' times from `source`. */
export async function modelOf(
  application: LoadedApplication,
  source: TimeSource,
  monitor: Monitor,
): Promise<ApplicationModel> {
  const kernels: KernelModel[] = [];
  for (const kernel of application.kernels) {
    await checkpoint(monitor, { task: "Timing kernels", done: kernels.length, total: application.kernels.length });
    kernels.push(await kernelModel(kernel, source, monitor));
  }
  const buffers = new Map<string, number>();
  for (const { buffer, bytes } of kernels.flatMap(({ uses }) => uses))
    buffers.set(buffer, Math.max(bytes, buffers.get(buffer) ?? 0));
  const { chip, dispatchCost, repeat, chunk } = application;
  const devices = devicesOf(chip).map((device) => ({ ...device, chunkSeconds: dispatchCost ?? device.launchSeconds }));
  return { devices, buffers, kernels, repeat, chunkGroups: chunk };
}

function devicesOf(chip: Chip): Omit<Device, "chunkSeconds">[] {
  return [
    { name: "cpu", workers: hardwareThreads(chip), launchSeconds: chip.cpu.launchLatency },
    ...[chip.gpu, ...chip.moreGpus].map(({ units, launchLatency, discrete }, index) => ({
      name: gpuName(index),
      workers: units,
      launchSeconds: launchLatency,
      link: discrete?.link,
    })),
  ];
}

async function kernelModel(
  { name, subject, bind, sync, after, splitObstacle }: LoadedApplication["kernels"][number],
  source: TimeSource,
  { signal }: Monitor,
): Promise<KernelModel> {
  const { workload, chip, analysis } = subject;
  const costs = await launchCosts(subject, { signal });
  const { cpu, gpus, slowdowns } = deviceTimes(
    subject,
    costs,
    { cpuThreads: hardwareThreads(chip), gpuLevel: FULL_GPU },
    source,
  );
  const timers = [cpu, ...gpus].map((side, device) =>
    partTimer(
      { ...side, seconds: side.seconds - side.launchSeconds, launchSeconds: 0 },
      device === CPU ? costs.cpu : costs.gpu,
    ),
  );
  const boundTo = new Map(Object.entries(bind));
  return {
    name,
    groups: costs.cpu.groups,
    splittable: splitObstacle === undefined,
    uses: analysis.buffers
      .filter(({ region }) => workload.kernel.regions[region]!.parameter !== undefined)
      .map((use) => ({ ...use, buffer: boundTo.get(use.name) ?? use.name })),
    sync,
    after,
    slowdowns: [slowdowns.cpu, ...gpus.map((_, index) => (index === 0 ? slowdowns.gpu : 1))],
    seconds: (device, groups) => timers[device]!(groups),
    workShare: costs.cpu.share,
  };
}
