import { expect, test } from "vitest";
import { fileKind, openAs } from "../../src/workload/file-kind.js";
import { scratch } from "../helpers.js";

const { write } = scratch();

test.each([
  ["a.yaml", "file: k.cl\nKernels: []", "application"],
  ["p.YML", "file: k.cl\nstages: []", "pipeline"],
  ["c.yaml", "extends: picasso", "chip"],
  ["w.json", '{"file": "k.cl", "kernel": "a"}', "workload"],
  ["k.cl", "stages: []", "source"],
])("%s holding %j is told as %s", (name, text, kind) => expect(fileKind(write(name, text))).toBe(kind));

test.each([
  ["workload", "data/examples/pipelines/kmeans.yaml", /a pipeline\. Give it to cotune pipeline/],
  ["workload", "data/examples/applications/stream.yaml", /an application\. Give it to cotune predict/],
  ["workload", "data/chips/picasso.yaml", /a chip\. Give it with --chip/],
  ["pipeline", "data/examples/heat.yaml", /one workload/],
] as const)("opened as a %s, %s is refused with what it is for", (kind, path, message) => {
  expect(() => openAs(kind, path)).toThrow(message);
});
