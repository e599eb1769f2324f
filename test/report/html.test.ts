import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseHTML } from "linkedom";
import { describe, expect, test } from "vitest";
import { loadPipeline, loadSubject, planPipeline, predict } from "../../src/index.js";
import { agreementFigure } from "../../src/report/html/agreement.js";
import { pipelinePage } from "../../src/uses/pipeline/page.js";
import { predictionPage } from "../../src/uses/predict/page.js";
import { cotune, scratch } from "../helpers.js";

const MARKUP = `</title></code><b id="loose">&amp;'`;
const { folder, write } = scratch();
const documentOf = (html: string) => parseHTML(html).document;
const titles = (html: string) => [...documentOf(html).querySelectorAll("figure h3")].map((title) => title.textContent);

async function blendPage() {
  const text = readFileSync("data/examples/blend.cl", "utf8").replaceAll(";\n", `; // ${MARKUP}\n`);
  const subject = await loadSubject({ file: "blend.cl", text, name: MARKUP, global: [65536] });
  return predictionPage(await predict(subject, { method: "analytic" }), subject, { method: "analytic" });
}

describe("HTML reports", () => {
  test("a prediction's page has its figures, a cell for each configuration, and nothing to load or run", async () => {
    const html = await blendPage();
    expect(titles(html)).toEqual(["CPU threads by GPU level", "Time against split", "Occupancy roofline"]);
    // Six thread counts by six levels, but for both devices off.
    expect(documentOf(html).querySelectorAll('[aria-label="cell"] rect')).toHaveLength(35);
    expect(html).not.toMatch(/<script|<link|src=|href=|NaN/);
  });

  test.skipIf(spawnSync("chromium", ["--version"]).error)("in a browser, names and source stay text", async () => {
    const points = [{ series: "learned", label: MARKUP, predicted: 1, actual: 2 }];
    const html = (await blendPage()).replace(
      "</body>",
      () => `${agreementFigure(points, "simulated", MARKUP)!.html}</body>`,
    );
    const flags = [
      ...["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--dump-dom"],
      `--user-data-dir=${join(folder, "profile")}`,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ];
    const url = pathToFileURL(write("report.html", html)).href;
    const shown = documentOf(execFileSync("chromium", [...flags, url], { encoding: "utf8", stdio: "pipe" }));
    expect(shown.querySelector("b")).toBeNull();
    expect(shown.querySelector("h1")!.textContent).toContain(MARKUP);
    expect(shown.querySelector(".source")!.textContent).toContain(MARKUP);
    expect(shown.querySelectorAll("figure > svg")).toHaveLength(4);
  });

  test("a pipeline's page rings each method's distance on both curves", async () => {
    const stages = [
      { device: "cpu", bytesPerItem: 16 },
      { device: "gpu", bytesPerItem: 16 },
    ];
    const file = write("pipeline.json", JSON.stringify({ chip: "gem5-apu", groups: 32, groupSize: 64, stages }));
    const html = pipelinePage([await planPipeline(await loadPipeline({ file }), { sweep: true })]);
    expect(titles(html)).toEqual(["DRAM energy against run-ahead distance", "Time against run-ahead distance"]);
    expect(documentOf(html).querySelectorAll('[aria-label="dot"] circle')).toHaveLength(6);
  });

  test("a report never replaces an input", () => {
    const kernel = write("mine.cl", "kernel void k() {}");
    const { status, stderr } = cotune(["predict", kernel, "--global", "64", "--html", kernel]);
    expect([status, readFileSync(kernel, "utf8")]).toEqual([2, "kernel void k() {}"]);
    expect(stderr).toContain("would overwrite");
  });
});
