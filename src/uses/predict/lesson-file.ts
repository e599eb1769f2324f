// What `predict --measure` has learnt of a kernel, kept for its next launches.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import * as z from "zod";
import type { Subject } from "../../analysis/analysis.js";
import { chipHash } from "../../chip/chip-hash.js";
import { sourceInputs } from "../../kernel/clang/source-inputs.js";
import type { Model } from "../../learn/model.js";
import type { Lesson } from "../../plan/experience.js";
import { readDocument } from "../../support/document.js";
import { InputError } from "../../support/errors.js";
import { replaceFile } from "../../support/files.js";
import { homeFile } from "../../support/home.js";
import { formatVersion } from "../../support/schema.js";

const FOLDER = "kernels";
const MOST_LESSONS = 48;
const seconds = z.number().positive();
const fileSchema = z.object({
  format: formatVersion,
  lessons: z.array(
    z.object({
      what: z.enum(["cpu", "gpu", "link"]),
      setting: z.number(),
      isSplit: z.boolean(),
      predicted: seconds,
      measured: seconds,
    }),
  ),
});

/** A lesson is about one source's error, so another chip, model, source or shape of group starts afresh. */
function pathOf({ workload, chip }: Subject, model: Model | undefined): string {
  const { source, kernel, launch, warm, dataOn } = workload;
  const key = [
    chipHash(chip),
    model?.card,
    sourceInputs(source).digest,
    source.defines,
    kernel.name,
    launch.local,
    warm,
    dataOn,
  ];
  return homeFile(FOLDER, `${createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 24)}.json`);
}

export function readLessons(subject: Subject, model: Model | undefined): Lesson[] {
  if (!existsSync(homeFile(FOLDER))) return [];
  const path = pathOf(subject, model);
  try {
    return existsSync(path) ? readDocument(path, "file of timings", fileSchema).lessons : [];
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    throw new InputError(`${path} is damaged. It holds earlier timings of this kernel: delete it.`, {
      code: "FILE",
      cause,
    });
  }
}

export async function writeLessons(
  subject: Subject,
  model: Model | undefined,
  lessons: readonly Lesson[],
): Promise<void> {
  mkdirSync(homeFile(FOLDER), { recursive: true });
  await replaceFile(
    pathOf(subject, model),
    `${JSON.stringify({ format: 1, lessons: lessons.slice(-MOST_LESSONS) })}\n`,
  );
}
