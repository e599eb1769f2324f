import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const onDevices = [
  "test/**/*.device.test.ts",
  "test/cli/devices.test.ts",
  "test/device/calibration.test.ts",
  "test/device/testbed.test.ts",
  "test/apply/rewrite/rewrite.test.ts",
  "test/trace/other-implementations.test.ts",
];
const hasOpenCl =
  ["/etc/OpenCL/vendors/pocl.icd", "/usr/include/CL/cl.h"].every(existsSync) &&
  !spawnSync("oclgrind", ["--version"]).error;
if (!hasOpenCl) console.warn("Leaving out the tests that need pocl-opencl-icd, opencl-c-headers and oclgrind.");

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: hasOpenCl ? [] : onDevices,
    // No test may find the machine that its developer has set up.
    // Nor its toolkit, unless the test asks for it.
    env: { COTUNE_HOME: join(tmpdir(), "cotune-test-no-home"), COTUNE_COMPILER: "embedded" },
    maxWorkers: "100%",
    // As the command sets them, in src/cli/v8-flags.ts.
    execArgv: ["--wasm-lazy-validation", "--wasm-tiering-budget=500000000"],
    // A cold compile takes seconds, and many tests start with one.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
