import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { everyLoop, type ParallelLoop, parallelLoopAt } from "../../../src/uses/nested/find-loops.js";
import { compileProgram } from "../../../src/uses/nested/openmp/compile-program.js";

async function loopsOf(text: string, distinctPointers = false) {
  const program = await compileProgram({ path: "loops.c", text, defines: [], includeFolders: [] });
  return program.directives.flatMap((directive) =>
    everyLoop((parallelLoopAt(program, directive, distinctPointers) as ParallelLoop).inner),
  );
}

describe("verdicts", { timeout: 120_000 }, () => {
  const text = readFileSync(new URL("loops.c", import.meta.url), "utf8");

  test("each loop gets the verdict written beside it", async () => {
    const expected = text
      .split("\n")
      .flatMap((line, index) => line.match(/(?<=\/\/ ).*/g)?.map((verdict) => `${index + 1} ${verdict}`) ?? []);
    const found = (await loopsOf(text))
      .sort((a, b) => a.line - b.line)
      .map(({ line, verdict, blockers, reductions }) => {
        const kinds = [...new Set(blockers.map(({ kind }) => kind))].sort();
        const details = verdict === "reduction" ? reductions.map(({ name, operator }) => `${name} ${operator}`) : kinds;
        return [`${line} ${verdict}`, details.join(", ")].filter(Boolean).join(": ");
      });
    expect(found).toEqual(expected);
  });

  test("vouching for pointers frees two parameters, but not the rows of one table", async () => {
    const loops = await loopsOf(text, true);
    const verdictOf = (code: string) => loops.find(({ line }) => text.split("\n")[line - 1]!.includes(code))!.verdict;
    expect(verdictOf("a[j] = b[j];")).toBe("independent");
    expect(verdictOf("rows[j][i]")).toBe("dependent");
  });

  test("no loop is called independent in which running it shows two iterations to meet", async () => {
    const small = fc.integer({ min: -2, max: 2 });
    const index = fc.tuple(
      small,
      small,
      small,
      small,
      fc.integer({ min: -1, max: 1 }),
      fc.integer({ min: -1, max: 1 }),
    );
    const cases = fc
      .sample(fc.tuple(index, index, fc.boolean(), fc.constantFrom("n", "j", "3")), { seed: 1, numRuns: 30 })
      .map(([write, read, alike, bound]) => ({
        write,
        read: alike ? write.with(2, read[2]).with(3, read[3]) : read,
        bound,
      }));
    const spelt = (factors: number[]) =>
      ["j", "k", "n", "1", "j * n", "k * n"].map((term, at) => `${factors[at]} * ${term}`).join(" + ");
    const body = cases.map(
      ({ write, read, bound }) =>
        `for (int j = 0; j < n; j++)\nfor (int k = 0; k < ${bound}; k++) a[${spelt(write)}] = a[${spelt(read)}];`,
    );
    const loops = await loopsOf(
      `void f(int n, int *a) {\n#pragma omp for\nfor (int i = 0; i < n; i++) {\n${body.join("\n")}\n}}`,
    );

    const meets = ({ write, read, bound }: (typeof cases)[number], n: number) => {
      const touched = (factors: number[], j: number) =>
        Array.from({ length: { n, j, 3: 3 }[bound] }, (_, k) =>
          [j, k, n, 1, j * n, k * n].reduce((sum, term, at) => sum + factors[at]! * term, 0),
        );
      const iterations = [...Array(n).keys()];
      return iterations.some((j) =>
        iterations.some(
          (other) =>
            other !== j &&
            touched(write, j).some((at) => [...touched(write, other), ...touched(read, other)].includes(at)),
        ),
      );
    };
    const proved = cases.filter((_, at) => loops[2 * at]!.verdict === "independent");
    expect(proved.length).toBeGreaterThan(0);
    expect(proved.filter((each) => [2, 3, 4, 5, 8].some((n) => meets(each, n)))).toEqual([]);
  });
});
