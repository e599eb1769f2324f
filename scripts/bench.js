// Strips the types from src and bench, and runs the benchmarks' command. Each module stays a file of its own, laid out
// as in dist, because some find workers, child processes and data from their own place.
import { build } from "esbuild";

const OUT = ".bench";
const common = { format: "esm", platform: "node", target: "es2023", sourcemap: "inline" };

const srcIsAbove = {
  name: "src-is-above",
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: path.replace("../src/", "../"), external: true },
    );
  },
};

await build({ ...common, entryPoints: ["src/**/*.ts"], outdir: OUT });
await build({ ...common, entryPoints: ["bench/**/*.ts"], outdir: `${OUT}/bench`, bundle: true, plugins: [srcIsAbove] });
process.setSourceMapsEnabled(true);
await import(`../${OUT}/bench/main.js`);
