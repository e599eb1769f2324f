import type { Workload } from "../../workload/workload.js";
import { isRagged } from "./added-arguments.js";
import type { Throttle } from "./throttle.js";

/** The name of the value that tells a work-item where it stands in the original launch, and of its type. */
export const PLACE = "cotune_at";
export const PLACE_TYPE = "cotune_place";

export interface PlaceQuery {
  /** What stands in for the built-in; a function gets the place as its first argument. */
  readonly replacement: string;
  readonly definition?: string;
}

/** How OpenCL C and CUDA spell what the rewriter reads and writes. */
export interface Dialect {
  readonly kernelQualifiers: readonly string[];
  /** What the original kernel's qualifiers and return type become. */
  readonly functionHead: string;
  readonly unsigned: string;
  /** The built-ins whose answers differ between the original launch and the new one. */
  readonly queries: Readonly<Record<string, PlaceQuery>>;
  readonly placeDefinition: string;
  readonly placeFields: readonly PlaceField[];
  readonly groupId: string;
  readonly groupCount: string;
  readonly barrier: string;
  readonly localSpace: string;
  localId(dimension: number): string;
  localSize(dimension: number): string;
}

export type PlaceField = "group" | "item" | "width" | "groups" | "size" | "offset";

function query(name: string, parameters: string, value: string): [string, PlaceQuery] {
  const replacement = name.replace("get", "cotune");
  const definition = `static size_t ${replacement}(${PLACE_TYPE} at${parameters})\n{\n    return ${value};\n}`;
  return [name, { replacement, definition }];
}

/** Beyond the third dimension, OpenCL gives every id as 0 and every size as 1. */
function queryByDimension(name: string, value: string, beyond: 0 | 1): [string, PlaceQuery] {
  return query(name, ", uint d", `d < 3 ? ${value} : ${beyond}`);
}

const position = (d: number | "d"): string => `at.group[${d}] * at.width[${d}] + at.item[${d}]`;
const groupWidth = (d: number | "d"): string => `min(at.width[${d}], at.size[${d}] - at.group[${d}] * at.width[${d}])`;

const OPENCL: Dialect = {
  kernelQualifiers: ["__kernel", "kernel"],
  functionHead: "static void",
  unsigned: "uint",
  queries: Object.fromEntries([
    queryByDimension("get_global_id", `at.offset[d] + ${position("d")}`, 0),
    queryByDimension("get_group_id", "at.group[d]", 0),
    queryByDimension("get_local_id", "at.item[d]", 0),
    queryByDimension("get_local_size", groupWidth("d"), 1),
    queryByDimension("get_global_size", "at.size[d]", 1),
    queryByDimension("get_num_groups", "at.groups[d]", 1),
    queryByDimension("get_global_offset", "at.offset[d]", 0),
    query("get_global_linear_id", "", `${position(0)} + at.size[0] * (${position(1)} + at.size[1] * (${position(2)}))`),
    query("get_local_linear_id", "", `at.item[0] + ${groupWidth(0)} * (at.item[1] + ${groupWidth(1)} * at.item[2])`),
  ]),
  placeDefinition: `typedef struct {\n    size_t group[3], item[3], width[3], groups[3], size[3], offset[3];\n} ${PLACE_TYPE};`,
  placeFields: ["group", "item", "width", "groups", "size", "offset"],
  groupId: "get_group_id(0)",
  groupCount: "get_num_groups(0)",
  barrier: "barrier(CLK_LOCAL_MEM_FENCE);",
  localSpace: "__local",
  localId: (dimension) => `get_local_id(${dimension})`,
  localSize: (dimension) => `get_local_size(${dimension})`,
};

/** HIP also has a macro for each component, such as `hipBlockIdx_x`. */
function builtInVariable(name: string, hipName: string, field: PlaceField): [string, PlaceQuery][] {
  const replacement = `${PLACE}.${field}`;
  return [
    [name, { replacement }],
    ...[..."xyz"].map((axis): [string, PlaceQuery] => [
      `${hipName}_${axis}`,
      { replacement: `${replacement}.${axis}` },
    ]),
  ];
}

const CUDA: Dialect = {
  kernelQualifiers: ["__global__"],
  functionHead: "static __device__ void",
  unsigned: "unsigned",
  queries: Object.fromEntries([
    ...builtInVariable("blockIdx", "hipBlockIdx", "group"),
    ...builtInVariable("threadIdx", "hipThreadIdx", "item"),
    ...builtInVariable("gridDim", "hipGridDim", "groups"),
  ]),
  placeDefinition: `struct ${PLACE_TYPE} {\n    uint3 group, item, groups;\n};`,
  placeFields: ["group", "item", "groups"],
  groupId: "blockIdx.x",
  groupCount: "gridDim.x",
  barrier: "__syncthreads();",
  localSpace: "__shared__",
  localId: (dimension) => `threadIdx.${"xyz"[dimension]}`,
  localSize: (dimension) => `blockDim.${"xyz"[dimension]}`,
};

/** Built-ins that stay true are left alone: local ids unless lanes are throttled, local sizes unless the launch is ragged. */
export function dialectOf({ kernel, launch }: Workload, throttle: Throttle): Dialect {
  const dialect = kernel.language === "cuda" ? CUDA : OPENCL;
  const unchanged = [
    ...(throttle.kind === "lanes" ? [] : ["get_local_id", "threadIdx", "hipThreadIdx"]),
    ...(isRagged(launch) ? [] : ["get_local_size"]),
  ];
  const queries = Object.entries(dialect.queries).filter(([name]) => !unchanged.some((each) => name.startsWith(each)));
  return { ...dialect, queries: Object.fromEntries(queries) };
}
