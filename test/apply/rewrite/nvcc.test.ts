import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rewrite } from "../../../src/uses/rewrite/rewrite.js";
import { rewrittenFile } from "../../../src/uses/rewrite/text.js";
import { loadSubject } from "../../../src/uses/subject.js";
import { scratch } from "../../helpers.js";

const { folder, write } = scratch();
const hasNvcc = spawnSync("nvcc", ["--version"]).status === 0;

test.runIf(hasNvcc)("nvcc builds both kernels of a rewritten program", async () => {
  const file = "test/apply/rewrite/kernels/program.cu";
  const subject = await loadSubject({ file, chip: "h100-host", global: 4096, local: 64 });
  write("split.cu", rewrittenFile(await rewrite(subject, { gpuLevel: 3, gpuShare: 0.5 }), subject.workload));
  const { status, stderr } = spawnSync("nvcc", ["-arch=sm_80", "-ptx", "split.cu"], { cwd: folder, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  expect(readFileSync(`${folder}/split.ptx`, "utf8").match(/(?<=\.entry )\w+/g)).toEqual([
    "mirror_persistent",
    "mirror_slice",
  ]);
});
