import type { Sources } from "../source.js";

interface Library {
  readonly name: string;
  readonly folder: RegExp;
  readonly namespace: RegExp;
  readonly member?: RegExp;
}

/** Libraries that only the toolkit's compiler reads: their folders of headers, namespaces, and well-known names. */
const libraries: readonly Library[] = [
  { name: "CUB", folder: /(?:^|\/)cub\//, namespace: /^cub$/, member: /^(?:Block|Warp|Device|BLOCK_|WARP_)[A-Z]/ },
  { name: "Thrust", folder: /(?:^|\/)thrust\//, namespace: /^thrust$/, member: /^(?:complex|device_ptr|seq)$/ },
  { name: "CUTLASS", folder: /(?:^|\/)cutlass\//, namespace: /^cutlass$/, member: /^CUTLASS_/ },
  { name: "CuTe", folder: /(?:^|\/)cute\//, namespace: /^cute$/, member: /^CUTE_/ },
  { name: "this part of libcu++", folder: /(?:^|\/)cuda\/(?:std\/|__)/, namespace: /^cuda$/ },
];

const toolkitName =
  /^(?:__(?:[a-z]|NV_)|(?:cuda|curand|cublas|cufft|cusparse|CU)[A-Za-z_]*[a-z]|curand|tex[\dC]|surf[\dC]|(?:nvcuda|wmma)$)/;
const unknownName = /(?:undeclared identifier|unknown type name|no template named) '(\w+)'(?! in)/;
const unknownMember = /named '(\w+)' in (?:namespace )?'((?:std|cuda|nvcuda|cooperative_groups)\b[\w:]*)/;

/**
 * The library or name, of those that nvcc would know, for lack of which a CUDA source gives an error. `file` is the path
 * at which the error lies.
 */
export function lackedBy(message: string, file: string | undefined, sources: Sources): string | undefined {
  const missingHeader = /'(.*)' file not found/.exec(message)?.[1];
  const name = unknownName.exec(message)?.[1] ?? "";
  const isNamespace = message.includes("expected namespace name");
  const library = libraries.find(
    ({ folder, namespace, member }) =>
      namespace.test(name) ||
      folder.test(missingHeader ?? "") ||
      (file !== undefined && sources.files.some(({ headers }) => isHeaderIn(folder, file, headers))) ||
      ((isNamespace || member?.test(name)) && sources.systemHeaders.some((header) => folder.test(header))),
  );
  if (library) return library.name;
  const [, member, scope] = unknownMember.exec(message) ?? [];
  if (member !== undefined) return `${scope}::${member}`;
  return toolkitName.test(name) ? name : /the embedded compiler lacks (.+)/.exec(message)?.[1];
}

/** By the name under which it was included, since the user's own files may lie in a folder called cutlass. */
function isHeaderIn(folder: RegExp, file: string, headers: ReadonlyMap<string, string>): boolean {
  return [...headers].some(([written, path]) => path === file && folder.test(written.slice(1)));
}
