import { Option, program } from "commander";

export const onlyOption = new Option("--only <pattern>", "run only the cases whose names match");

/** The cases that `--only` leaves. It works on the main thread alone. */
export function subset<Case>(cases: readonly Case[], nameOf: (each: Case) => string = String): Case[] {
  const { only = "" } = program.opts<{ only?: string }>();
  const left = cases.filter((each) => nameOf(each).match(only));
  if (left.length === 0) program.error(`--only ${only} matches none of ${[...new Set(cases.map(nameOf))].join(", ")}.`);
  return left;
}
