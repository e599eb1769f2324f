import { join } from "node:path";
import { expect, test } from "vitest";
import { readApplication } from "../../../src/uses/application/file.js";
import { scratch } from "../../helpers.js";

const { folder, write } = scratch();
const read = (text) => readApplication(write("app.yaml", `file: k.cl\nglobal: 64\n${text}`));

test.each([
  ["kernels: [{ kernel: a }]", "SK-One"],
  ["repeat: 2\nkernels: [{ kernel: a }]", "SK-Loop"],
  ["kernels: [{ kernel: a }, { kernel: b }]", "MK-Seq"],
  ["kernels: [{ kernel: b, after: a }, { kernel: a }]", "MK-Seq"],
  ["repeat: 2\nkernels: [{ kernel: a }, { kernel: b }]", "MK-Loop"],
  ["kernels: [{ kernel: a }, { kernel: b }, { kernel: c, after: [a, b] }]", "MK-DAG"],
])("%j is %s", (text, kind) => expect(read(text).class).toBe(kind));

test("kernels take the application's source, launch and sync unless they have their own", () => {
  const [first, second] = read("sync: true\nkernels: [{ kernel: a }, { file: m.cl, grid: 2, sync: false }]").kernels;
  expect(first).toMatchObject({ sync: true, spec: { file: join(folder, "k.cl"), global: 64 } });
  expect(second).toMatchObject({ sync: false, spec: { file: join(folder, "m.cl"), global: undefined, grid: 2 } });
});

test("kernels are put after those they wait for", () => {
  const { kernels } = read("kernels: [{ kernel: c, after: b }, { kernel: b, after: a }, { kernel: a }]");
  expect(kernels.map(({ name, after }) => [name, after])).toEqual([
    ["a", []],
    ["b", [0]],
    ["c", [1]],
  ]);
});

test.each([
  ["kernels:\n  - { kernel: a, after: b }\n  - { kernel: b, after: a }", /app.yaml:4: a and b can never start/],
  ["kernels:\n  - { kernel: copy }\n  - { kernel: b, after: cpy }", /app.yaml:5: .*Did you mean copy/],
  ["kernels: [{ kernel: a }, { kernel: a }, { kernel: b, after: a }]", /several kernels are called "a"/],
  ["repeat: 0\nkernels: [{ kernel: a }]", /app.yaml:3: repeat/],
  ["kernels: []", /kernels/],
])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));
