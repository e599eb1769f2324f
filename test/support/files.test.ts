import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { readCsv } from "../../src/support/csv.js";
import { readDocument } from "../../src/support/document.js";
import { InputError, LimitError } from "../../src/support/errors.js";
import { readText, writeAtomically } from "../../src/support/files.js";
import { formatVersion, quantity } from "../../src/support/schema.js";
import { scratch } from "../helpers.js";

const { folder, write } = scratch();

describe("text files", () => {
  test("a byte-order mark and line ends make no difference", () => {
    expect(readText(write("a.txt", "\ufeffa\r\nb\rc\n"), "note")).toBe("a\nb\nc\n");
  });

  test("each failure names its cause", () => {
    expect(() => readText(join(folder, "none"), "note")).toThrow(/Cannot read the note .*none: no such file/);
    expect(() => readText(folder, "note")).toThrow(/is a folder/);
    expect(() => readText(write("wide.txt", Buffer.from("ab", "utf16le")), "note")).toThrow(/UTF-16/);
    expect(() => readText(write("long.txt", "12345"), "note", 4)).toThrow(LimitError);
  });

  test("a write replaces the file and leaves nothing else behind", async () => {
    const path = write("out/result.txt", "old");
    await writeAtomically(path, "new");
    expect(readFileSync(path, "utf8")).toBe("new");
    expect(readdirSync(join(folder, "out"))).toEqual(["result.txt"]);
    await expect(writeAtomically(join(folder, "none", "a"), "")).rejects.toThrow(InputError);
    await expect(writeAtomically(folder, "")).rejects.toThrow(InputError);
  });
});

describe("documents", () => {
  const stage = z.strictObject({ device: z.enum(["cpu", "gpu"]), itemBytes: quantity("size", 1, 4096) });
  const schema = z.strictObject({ format: formatVersion, note: z.string().optional(), stages: z.array(stage) });
  const read = (text: string) => readDocument(write("doc.yaml", text), "plan", schema);

  test.each([
    "stages: [{ device: gpu, itemBytes: 1024 }]",
    'format:\u00a0"1"\nstages:\n\u00a0\u00a0- { device: gpu, itemBytes: "1024" }',
    '{\n\t"stages": [\n\t\t{"device": "gpu", "itemBytes": "1KiB"},\n\t]\n}',
    "\ufeff---\r\nSTAGES:\r\n  - Device: GPU\r\n    item_bytes: 1 kb\r\n",
  ])("%j is read", (text) => {
    expect(read(text).stages).toEqual([{ device: "gpu", itemBytes: 1024 }]);
  });

  test.each([
    [
      "stages:\n  - device: gpu\n    itemByte: 4",
      /doc.yaml:3: there is no field "stages.0.itemByte". Did you mean itemBytes\?/,
    ],
    ["stages:\n  - itemBytes: 4\n    device: fpga", /doc.yaml:3: stages.0.device must be cpu or gpu, not "fpga"/],
    ["stages:\n  - device: gpu", /doc.yaml:2: stages.0.itemBytes is missing/],
    ["stages: [{ device: gpu, itemBytes: .inf }]", /itemBytes must be a size from 1 B to 4 KiB, not "Infinity"/],
    ["stages: []\nStages: []", /doc.yaml:2: Stages is given twice/],
    ["format: 2\nstages: []", /doc.yaml:1: format is 2, but this release of cotune reads format 1/],
    ["stages: [\nnote: a", /doc.yaml:2: "note: a" is not valid YAML or JSON/],
    ['// mine\n{ "stages": [] }', /A comment begins with #/],
    ["stages: []\nnote:", /doc.yaml:2: note is empty/],
    ["stages: &a [*a]", /aliases/],
    ["# nothing", /is empty/],
    ["- 1", /is not a plan/],
  ])("%j is refused with its place", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test("deep nesting is bad input, not a crash", () => {
    expect(() => read(`stages: ${"[".repeat(5000)}${"]".repeat(5000)}`)).toThrow(InputError);
  });
});

describe("CSV", () => {
  const read = (text: string) =>
    readCsv(write("t.csv", text), "table", ["name", "seconds"]).rows.map((row) => [
      row.text("name"),
      row.number("seconds"),
    ]);

  test.each([
    'name,seconds\n"a,b",1.5\n',
    '\ufeffTimings, Monday\r\n\r\n"Name";"SECONDS";\r\n;;\r\na,b;1,5;\r\n',
    "seconds\tname\n 1.5 \ta,b\n\n",
    "sep=;\nname;seconds\na,b;15e-1",
  ])("%j is read", (text) => {
    expect(read(text)).toEqual([["a,b", 1.5]]);
  });

  test.each([
    ["name,time\na,1", /has no column seconds/],
    ["title\nname,seconds\na,1\nb,", /t.csv:4: seconds must be a number/],
    ["name,seconds\na,1,5", /t.csv:2: this row has 3 cells/],
    ["name,seconds,Seconds\na,1,2", /appears twice/],
    ["name;seconds\na;0,5\nb;1.200", /t.csv:3: seconds is "1.200", but other cells have a decimal comma/],
    ["name\tseconds\na\t0.5\nb\t1,200", /t.csv:2: .* decimal comma/],
    ["\n", /is empty/],
    ['name,seconds\n"a,1', /not closed/],
  ])("%j is refused", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});
