import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

// Lowest first: a folder imports only from those before it.
const layers = [
  "support",
  "chip",
  "kernel",
  "workload",
  "analysis",
  "trace",
  "plan",
  "analytic",
  "sim",
  "apply",
  "device",
  "learn",
  "report",
  "cli",
  "uses",
];

// The simulator judges the formulas, so it may know neither them nor the analysis' estimates of locality.
const barred = { sim: ["analytic/", "analysis/(?!analysis|runnable|instructions|instruction-costs)"] };
const LOCALITY = "footprintOf|footprintBytes|linesPerRequest|interEfficiency|intraEfficiency|sharesLines|reuseLag";
const simulatorStandsAlone = [
  {
    files: ["src/sim/**", "src/uses/*/sim/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=/^(${LOCALITY})$/]`, message: "Take it from traces." },
      ],
    },
  },
  {
    files: ["src/sim/{hardware,recording,sampling}/**"],
    rules: {
      "no-restricted-syntax": ["error", { selector: "Identifier[name='analysis']", message: "Use a Runnable." }],
    },
  },
];

const importsPointDown = layers.slice(0, -1).map((layer, index) => ({
  files: [`src/${layer}/**`],
  ignores: ["src/cli/command-list.ts"],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${[...layers.slice(index + 1).map((above) => `${above}/`), ...(barred[layer] ?? [])].join("|")})`,
            message: "Imports point down.",
          },
        ],
      },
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
    ignores: ["src/cli/**", "src/uses/*/*command.ts"],
    rules: { "no-console": "error", "no-restricted-properties": ["error", { object: "process", property: "exit" }] },
  },
  importsPointDown,
  simulatorStandsAlone,
);
