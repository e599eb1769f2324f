// Joins the compiled command line into a few files, because loading several hundred modules takes longer than a
// prediction does. The library and the workers stay as tsc wrote them.
import { readFileSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const dist = resolve(process.argv[2] ?? "dist");
const outdir = join(dist, "bin");
rmSync(outdir, { recursive: true, force: true });
const { dependencies, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const NEEDED_AT_START = ["commander", "env-paths", "fastest-levenshtein", "simple-statistics", "yaml", "zod"];

/** Lets each of our modules go on finding files from its own place. */
const keepModuleUrls = {
  name: "keep-module-urls",
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(dist + sep)) return undefined;
      const url = `new URL(${JSON.stringify(relative(outdir, path).replaceAll(sep, "/"))}, import.meta.url).href`;
      return { contents: readFileSync(path, "utf8").replaceAll("import.meta.url", url), resolveDir: dirname(path) };
    });
  },
};

await build({
  entryPoints: { cotune: join(dist, "cli", "main.js") },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  minifyWhitespace: true,
  lineLimit: 200,
  platform: "node",
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !NEEDED_AT_START.includes(name)),
  // commander and yaml are CommonJS, and require Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  plugins: [keepModuleUrls],
  logLevel: "warning",
});
