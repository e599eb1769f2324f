import { chipHash } from "../../chip/chip-hash.js";
import type { Chip } from "../../chip/chip.js";
import { hasCurrentFeatures, readModel, shippedModel } from "../../learn/model-file.js";
import type { Model } from "../../learn/model.js";
import { InputError } from "../../support/errors.js";

export interface ModelOptions {
  /** A model file, or a model. By default, the one that ships for the chip. */
  readonly model?: string | Model;
  /** The flags that name the chip, such as `--chip my.yaml`, for the command that a warning suggests. */
  readonly chipFlags?: string;
}

/** The model to predict with, or else the warning that says why the formulas must answer. */
export async function chooseModel(chip: Chip, options: ModelOptions): Promise<{ model?: Model; warnings: string[] }> {
  const given = options.model;
  const model = typeof given === "string" ? readModel(given) : (given ?? (await shippedModel(chip)));
  const name = typeof given === "string" ? given : "The model";
  const command = ["cotune train", options.chipFlags ?? "--chip CHIP", "--quick --out model.json"]
    .filter(Boolean)
    .join(" ");
  const remedy = `To train one, run \`${command}\`, and then add --model model.json.`;
  if (!model) return { warnings: [`There is no model for this chip's parameters, so the formulas answer. ${remedy}`] };
  if (model.card.chipHash !== chipHash(chip)) {
    throw new InputError(
      `${name} was trained for another chip: ${model.card.chip}, with parameters ${model.card.chipHash}, not ${chip.name} with ${chipHash(chip)}. Give that chip with --chip. ${remedy}`,
    );
  }
  if (hasCurrentFeatures(model)) return { model, warnings: [] };
  return {
    warnings: [`${name} was made for other features than this release computes, so the formulas answer. ${remedy}`],
  };
}
