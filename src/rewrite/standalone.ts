import { preprocess } from "../kernel/preprocess.js";
import type { KernelSource } from "../kernel/workload.js";

/** The source as written, with its `-D` flags turned into lines. */
export function withDefines({ text, defines }: KernelSource): string {
  const lines = defines.map((define) => {
    const [, name, value = "1"] = /^([^=]*)(?:=(.*))?$/s.exec(define)!;
    return `#ifndef ${name!.split("(")[0]}\n#define ${name} ${value}\n#endif\n`;
  });
  return lines.join("") + text.replaceAll("\r\n", "\n");
}

/** OpenCL source that a driver can build with no options and no other file. */
export async function standaloneText(source: KernelSource): Promise<string> {
  return /^\s*#\s*include/m.test(source.text) ? preprocess(source) : withDefines(source);
}
