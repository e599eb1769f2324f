import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

// Lowest first: a folder imports only from those before it.
const layers = [
  "support",
  "chip",
  "kernel",
  "analysis",
  "trace",
  "analytic",
  "sim",
  "microbench",
  "rewrite",
  "device",
  "learn",
  "advise",
  "report",
  "cli",
];

const importsPointDown = layers.slice(0, -1).map((layer, index) => ({
  files: [`src/${layer}/**`],
  rules: {
    "no-restricted-imports": [
      "error",
      { patterns: [{ regex: `^(\\.\\./)+(${layers.slice(index + 1).join("|")})/`, message: "Imports point down." }] },
    ],
  },
}));

export default tseslint.config(
  { ignores: ["dist", ".*/"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: "error" } },
  {
    files: ["src/**", "bench/**"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "max-lines": ["error", 400],
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/cli/**"],
    rules: { "no-console": "error", "no-restricted-properties": ["error", { object: "process", property: "exit" }] },
  },
  importsPointDown,
);
