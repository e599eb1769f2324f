import { expect, test } from "vitest";
import { runClang } from "../../../src/kernel/clang/clang.js";
import { LimitError } from "../../../src/support/errors.js";

const run = (flags: string[], text: string, seconds?: number) =>
  runClang("my.cu", ["-x", "c++", ...flags, "/main"], new Map([["/main", text]]), { mostSeconds: seconds });

const doublings = Array.from({ length: 50 }, (_, level) => `#define M${level + 1} M${level} M${level}`);

test.each([
  ["macro", `#define M0\n${doublings.join("\n")}\nM50`],
  [
    "template",
    `template <int N, long long I> constexpr int size = size<N - 1, 2 * I> + size<N - 1, 2 * I + 1>;
     template <long long I> constexpr int size<0, I> = 0;
     int all = size<50, 0>;`,
  ],
  ["include", '#if __INCLUDE_LEVEL__ < 50\n#include "main"\n#include "main"\n#endif'],
])("the %s that doubles 50 times is stopped, and clang still works after it", (_, text) => {
  const attempt = () => run(["-fsyntax-only"], text, 1);
  expect(attempt).toThrow(
    expect.objectContaining({ name: LimitError.name, message: expect.stringMatching(/^my\.cu .* after 1 s/) }),
  );
  expect(run(["-E", "-P", "-DN=7"], "N").output?.trim()).toBe("7");
});

test("arguments beyond ASCII arrive whole", () => {
  const word = `"${"核".repeat(5000)}"`;
  const { output = "" } = run(["-E", "-P", `-DWORD=${word}`], "WORD");
  expect(Buffer.from(output, "latin1").toString().trim()).toBe(word);
});

test("nesting that overflows clang's stack is an error of the source", () => {
  const { errors } = run(["-fsyntax-only"], `int a = ${"-~".repeat(20_000)}1;`);
  expect(errors).toMatchObject([{ message: expect.stringContaining("too deeply nested") }]);
});
