export { InputError, LimitError } from "./support/errors.js";
export type { Monitor, Progress } from "./support/progress.js";
export type { Chip } from "./chip/chip.js";
export type { Configuration, Resources } from "./chip/configuration.js";
export { chipHash } from "./chip/chip-hash.js";
export { chipToJson, chipToYaml } from "./chip/chip-text.js";
export { type ChipOptions, loadChip, PRESETS } from "./chip/load-chip.js";
export type { WorkloadSpec } from "./kernel/workload-spec.js";
export type { Subject } from "./analysis/analysis.js";
