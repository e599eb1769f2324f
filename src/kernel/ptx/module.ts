// The syntax is that of NVIDIA's "Parallel Thread Execution ISA", chapters 4, 5 and 11.
import { type Statement, statementsOf } from "./statements.js";

/** A variable or a parameter. */
export interface Declaration {
  readonly name: string;
  readonly space: string;
  /** Such as `b8` or `f32`. */
  readonly type: string;
  /** 0 for an array of no stated length. */
  readonly count: number;
  readonly isArray: boolean;
  readonly isPointer: boolean;
  readonly initialiser?: readonly string[];
}

export interface PtxFunction {
  readonly name: string;
  readonly isEntry: boolean;
  readonly line: number;
  readonly parameters: readonly Declaration[];
  readonly results: readonly Declaration[];
  /** What stands between the parameters and the body, such as `.maxntid 256, 1, 1`. */
  readonly directives: string;
  /** Parsed when it is first asked for, since a module can hold thousands of functions. */
  body(): readonly Statement[];
}

export interface PtxModule {
  /** Such as `sm_90a`. */
  readonly target: string | undefined;
  readonly functions: ReadonlyMap<string, PtxFunction>;
  readonly variables: ReadonlyMap<string, Declaration>;
  /** The paths that `.loc` refers to by number. */
  readonly files: ReadonlyMap<number, string>;
}

export function parseModule(source: string): PtxModule {
  const text = withoutComments(source);
  const functions = new Map<string, PtxFunction>();
  const variables = new Map<string, Declaration>();
  const files = new Map<number, string>();
  const item =
    /\.file\s+(\d+)\s+"(.*?)".*|\.section\b[^}]*\}|\.(entry|func)\b([^{;]*)[{;]|\.(?:global|const|shared)\b[^;]*;/g;
  let [line, counted] = [1, 0];
  for (let match = item.exec(text); match; match = item.exec(text)) {
    const [whole, file, path, kind, head] = match;
    if (file !== undefined) files.set(Number(file), path!);
    else if (kind === undefined) for (const variable of declarationsOf(whole)) variables.set(variable.name, variable);
    else if (whole.endsWith("{")) {
      const [start, end] = [item.lastIndex, closingBrace(text, item.lastIndex)];
      line += linesIn(text, counted, match.index);
      counted = match.index;
      const bodyLine = line + linesIn(text, counted, start);
      let body: Statement[] | undefined;
      const outline = { ...signatureOf(head!), isEntry: kind === "entry", line };
      functions.set(outline.name, {
        ...outline,
        body: () => (body ??= statementsOf(text.slice(start, end), bodyLine)),
      });
      item.lastIndex = end;
    }
  }
  return { target: /\.target\s+(\w+)/.exec(text)?.[1], functions, variables, files };
}

/** Keeps every line where it is. */
export function withoutComments(text: string): string {
  return text.replace(
    /("[^"\n]*")|\/\/.*|\/\*[^]*?\*\//g,
    (all, quoted?: string) => quoted ?? all.replace(/[^\n]/g, ""),
  );
}

/** Those of one directive, such as `.shared .align 4 .b8 tile[1024]`. */
export function declarationsOf(text: string): Declaration[] {
  const [head = "", values] = text.replace(/;\s*$/, "").split("=");
  const space = /\.(global|const|shared|local|param|reg)\b/.exec(head)?.[1];
  const type = /\.([busf]\d+(?:x2)?|bf16(?:x2)?|pred|texref|samplerref|surfref)\b/.exec(head)?.[1];
  if (space === undefined || type === undefined) return [];
  const lanes = Number(/\.v([248])\b/.exec(head)?.[1] ?? 1);
  const names = head.replace(/\.align\s+\d+|\.attribute\s*\(.*?\)|\.[\w:]+/g, "").split(",");
  const initialiser = values?.match(/[^\s{},]+/g) ?? undefined;
  return names.map((written) => {
    const sizes = [...written.matchAll(/\[\s*(\w*)\s*\]/g)].map(([, size]) => Number(size) || initialiser?.length || 0);
    return {
      name: written.replace(/\[.*|\s/gs, ""),
      space,
      type,
      count: sizes.reduce((a, b) => a * b, lanes),
      isArray: sizes.length > 0,
      isPointer: /\.ptr\b/.test(head),
      ...(initialiser && { initialiser }),
    };
  });
}

function signatureOf(head: string): Pick<PtxFunction, "name" | "parameters" | "results" | "directives"> {
  const [, results = "", name = "", parameters = "", directives = ""] =
    /^\s*(?:\(([^)]*)\))?\s*([\w$]+)\s*(?:\(([^)]*)\))?([^]*)/.exec(head) ?? [];
  const declared = (list: string): Declaration[] => list.split(",").flatMap(declarationsOf);
  return { name, parameters: declared(parameters), results: declared(results), directives };
}

/** The end of the text, if the brace before `start` is never closed. */
function closingBrace(text: string, start: number): number {
  const brace = /[{}]/g;
  brace.lastIndex = start;
  for (let depth = 1, match = brace.exec(text); match; match = brace.exec(text)) {
    depth += match[0] === "{" ? 1 : -1;
    if (depth === 0) return match.index;
  }
  return text.length;
}

function linesIn(text: string, start: number, end: number): number {
  let lines = 0;
  for (let at = text.indexOf("\n", start); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
