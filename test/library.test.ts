import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { features, InputError, LimitError, loadSubject, predict, type Progress, Tuner } from "../src/index.js";

const text = "kernel void scale(global float *a, int pitch) { a[get_global_id(0) * pitch] *= 2; }";
const spec = { file: "scale.cl", text, chip: "picasso", local: 64, args: { pitch: 1 } };
const tuner = await Tuner.load(spec);

test("a tuner answers each launch as a fresh load would", async () => {
  for (const launch of [{ global: 2 ** 22, args: { pitch: 16 } }, { global: 1024 }]) {
    expect(await tuner.predict(launch)).toEqual(await predict(await loadSubject({ ...spec, ...launch })));
  }
});

test("its subjects serve the other functions", () => {
  expect(features(tuner.subject({ global: 1024 })).footprintBytes).toBe(4 * 1024);
});

test("errors are typed", async () => {
  await expect(tuner.predict({})).rejects.toThrow(InputError);
  await expect(tuner.predict({ global: 2 ** 40 })).rejects.toThrow(LimitError);
  await expect(tuner.predict({ global: 64, defines: ["N=1"] } as never)).rejects.toThrow(/no field "defines"/);
});

test("a long call reports progress and stops when it is aborted", async () => {
  const controller = new AbortController();
  const seen: Progress[] = [];
  const onProgress = (progress: Progress) => {
    seen.push(progress);
    controller.abort();
  };
  const call = tuner.predict({ global: 2 ** 16 }, { verify: true, onProgress, signal: controller.signal });
  await expect(call).rejects.toMatchObject({ name: "AbortError" });
  expect(seen).toHaveLength(1);
});

test("the manual names every export, since each is promised for good", async () => {
  const manual = readFileSync("docs/library.md", "utf8");
  expect(Object.keys(await import("../src/index.js")).filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});

test.each([
  [{ method: "learnt" }, /method must be learned or analytic/, { choices: ["learned", "analytic"] }],
  [{ objective: "power" }, /objective must be time or energy/, { choices: ["time", "energy"] }],
  [{ verfy: true }, /no field "verfy". Did you mean verify/, {}],
  [{ model: 3 }, /model must be the path/, {}],
])("the options %j are refused", async (options, message, fields) => {
  for (const call of [predict(tuner.subject({ global: 64 }), options), tuner.predict({ global: 64 }, options)])
    await expect(call).rejects.toMatchObject({
      code: "INVALID_FIELD",
      message: expect.stringMatching(message),
      ...fields,
    });
});

test("a refusal names options, and says as fields where it is and what is missing or possible", async () => {
  const refusal = (changes) => loadSubject({ ...spec, global: 64, ...changes }).catch((error) => error);
  expect(await refusal({ args: {} })).toMatchObject({
    code: "MISSING_ARGUMENTS",
    missing: ["pitch"],
    message: expect.stringMatching(/Add: args\.pitch=N$/),
  });
  expect(await refusal({ text: `${text} kernel void other() {}` })).toMatchObject({
    code: "CHOOSE_KERNEL",
    choices: ["scale", "other"],
    message: expect.not.stringContaining("--"),
  });
  expect(await refusal({ text: `\n${text.replace("2", "TWO")}` })).toMatchObject({
    code: "CANNOT_COMPILE",
    place: { file: "scale.cl", line: 2 },
  });
});
