import type { ChainCopy, Turn } from "../../device/chain-job.js";
import { chunkCount, chunkOf } from "./chunks.js";
import { bufferUses } from "./join.js";
import { crossings } from "./link.js";
import type { Pipeline } from "./pipeline.js";

/** What the devices do at one distance. `hasLink` is true where buffers must be copied between them. */
export function turnsOf(pipeline: Pipeline, distance: number, hasLink: boolean): Turn[] {
  const { stages, mode } = pipeline;
  const chunks = chunkCount(pipeline, distance);
  const uses = stages.map(bufferUses);
  const fetched = new Map<string, { start: number; end: number }>();

  /** Original contents are sent once: to send them again would undo what has been written over them. */
  const unsent = (copy: ChainCopy): ChainCopy[] => {
    const key = `${copy.to} ${copy.buffer}`;
    const sent = fetched.get(key) ?? { start: copy.offset, end: copy.offset };
    const [start, end] = [Math.min(sent.start, copy.offset), Math.max(sent.end, copy.offset + copy.bytes)];
    fetched.set(key, { start, end });
    return [
      { ...copy, offset: start, bytes: sent.start - start },
      { ...copy, offset: sent.end, bytes: end - sent.end },
    ];
  };

  const turnOf = (stage: number, chunk: number): Turn[] => {
    const slice = chunkOf(pipeline, stage, distance, chunk);
    if (chunk < 0 || chunk >= chunks || slice.end === slice.first) return [];
    const { device, subject, names } = stages[stage]!;
    const [before, after]: [ChainCopy[], ChainCopy[]] = [[], []];
    for (const { region, offset, bytes, toDevice, fromDevice } of hasLink
      ? subject.analysis.transfers(slice).ranges
      : []) {
      const { name } = subject.workload.kernel.regions[region]!;
      const copy = { buffer: names.get(name) ?? name, offset, bytes, to: device };
      const { arrives, leaves } = crossings(pipeline, stage, copy.buffer);
      const isOriginal = !uses.slice(0, stage).some((own) => own.get(copy.buffer)?.written);
      if (toDevice && arrives) before.push(...(isOriginal ? unsent(copy) : [copy]));
      if (fromDevice && leaves) after.push({ ...copy, to: device === "gpu" ? "cpu" : "gpu" });
    }
    const launches = [{ stage, slice: chunks > 1 ? slice : undefined }];
    return [
      { before: before.filter(({ bytes }) => bytes > 0), launches, after: after.filter(({ bytes }) => bytes > 0) },
    ];
  };

  const overlaps = mode === "parallel" && chunks > 1 && new Set(stages.map(({ device }) => device)).size > 1;
  return Array.from({ length: chunks + (overlaps ? stages.length - 1 : 0) }).flatMap((_, round) => {
    const turns = stages.flatMap((_, stage) => turnOf(stage, overlaps ? round - stage : round));
    if (!overlaps) return turns;
    return {
      before: turns.flatMap(({ before }) => before),
      launches: turns.flatMap(({ launches }) => launches),
      after: turns.flatMap(({ after }) => after),
    };
  });
}
