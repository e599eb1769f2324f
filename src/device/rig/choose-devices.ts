import { InputError } from "../../support/errors.js";
import { listed, quoted } from "../../support/wording.js";
import { type Device, type DeviceKind, PLATFORMS } from "../driver.js";
import { DRIVERS } from "../drivers.js";
import type { DeviceChoice, Language } from "../job.js";

/** The devices for kernels in `language`. A driver that is not installed is an error only if there is no other device. */
export function chooseDevices(
  choice: DeviceChoice & { readonly language?: Language },
): Partial<Record<DeviceKind, Device>> {
  const { platform, language = "opencl" } = choice;
  const able = PLATFORMS.filter((name) => DRIVERS[name].languages.includes(language));
  if (platform && !able.includes(platform))
    throw new InputError(`--platform ${platform} runs no ${language.toUpperCase()} kernel. Drop it.`);
  const refusals: InputError[] = [];
  const first = (kind: DeviceKind, platforms = able): Device[] => {
    for (const name of platforms) {
      try {
        const devices = DRIVERS[name].findDevices(kind);
        if (devices.length > 0) return devices;
      } catch (error) {
        if (!(error instanceof InputError) || (kind === "gpu" && platform === "cuda")) throw error;
        refusals.push(error);
      }
    }
    return [];
  };
  const [cpus, gpus] = [first("cpu"), first("gpu", platform ? [platform] : able)];
  if (cpus.length + gpus.length === 0 && refusals[0]) throw refusals[0];
  return {
    cpu: language === "cuda" ? undefined : named("cpu", cpus, choice.cpuDevice),
    gpu: named("gpu", gpus, choice.gpuDevice),
  };
}

function named(kind: DeviceKind, devices: readonly Device[], wanted: string | undefined): Device | undefined {
  if (wanted === undefined) return devices[0];
  const names = devices.map(({ facts }) => `${facts.name} (${facts.platform})`);
  const device = devices[names.findIndex((name) => name.toLowerCase().includes(wanted.toLowerCase()))];
  if (device) return device;
  const offer = names.length > 0 ? `There is ${listed(names)}.` : `OpenCL lists none: drop --${kind}-device.`;
  throw new InputError(`No ${kind.toUpperCase()} has ${quoted(wanted)} in its name. ${offer}`);
}
