import { Option } from "commander";

export interface JsonFlag {
  readonly json?: boolean;
}

export const jsonOption = new Option("--json", "print every result as JSON, in place of the tables");

export const printJson = (results: unknown): void => console.log(JSON.stringify(results));
