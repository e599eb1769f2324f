import { sharesLastLevel } from "../../../chip/chip.js";
import { AddressSpace } from "../../../sim/hardware/addresses.js";
import { bufferUses } from "../join.js";
import type { Pipeline } from "../pipeline.js";

/**
 * Per stage and region, where its buffer lies. Devices that share no cache lose their copies of what the other one
 * writes, so there a buffer counts as fresh memory after each such write.
 */
export function placeBuffers({ chip, stages }: Pipeline): number[][] {
  const addresses = new AddressSpace();
  return stages.map(({ device, subject: { workload }, names }, index) => {
    const others = sharesLastLevel(chip) ? [] : stages.slice(0, index).filter((stage) => stage.device !== device);
    const versions = workload.kernel.regions.map(({ name }): [string, string] => {
      const buffer = names.get(name) ?? name;
      return [name, `${buffer} ${others.filter((stage) => bufferUses(stage).get(buffer)?.written).length}`];
    });
    return addresses.slotsOf(workload.kernel, new Map(versions));
  });
}
