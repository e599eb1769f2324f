import { preludeFiles } from "../clang/dialects.js";

interface Part {
  readonly path: string;
  readonly names: RegExp;
}

let parts: Part[] | undefined;

/** The headers of the prelude that have `// Names:` lines, which hold patterns of whole words with spaces between. */
function readParts(): Part[] {
  return preludeFiles("cuda").flatMap(([path, text]) => {
    const patterns = [...text.matchAll(/^\/\/ Names: (.+)/gm)].flatMap(([, line]) => line!.split(" "));
    return patterns.length > 0 ? { path, names: new RegExp(`\\b(?:${patterns.join("|")})\\b`) } : [];
  });
}

/** The headers that preprocessed code needs. The whole prelude takes many times as long to read as most kernels. */
export function preludeFor(code: string): string[] {
  parts ??= readParts();
  const words = code.replace(/^# \d.*/gm, "").replace(/\s+/g, " ");
  return ["/cuda/prelude.h", ...parts.filter(({ names }) => names.test(words)).map(({ path }) => path)];
}
