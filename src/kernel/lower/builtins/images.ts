import { Unsupported } from "../../ir/syntax.js";
import type { ValueId } from "../../program.js";
import { isFloat } from "../../scalars.js";
import type { Scalars } from "../context.js";
import type { Pointer } from "../memory.js";
import { argumentValue } from "../parameters.js";
import { effect, scalarArgument, type Builtin, type Builtins, type Call } from "./call.js";

const extents = ["width", "height", "depth"] as const;
const tileShift = 2;
const texelBytes = 16;
const normalisedCoordinates = 1n;

function extent(call: Call, dimension: number): ValueId {
  const { build } = call;
  const image = build.values[scalarArgument(call, 0)]!;
  if (image.op !== "region") throw new Unsupported("an image that is chosen at run time");
  const { name, parameter } = build.regions[image.region]!;
  return argumentValue(call, {
    name: `${name}.${extents[dimension]}`,
    type: "i32",
    unsigned: false,
    parameter: parameter!,
    offset: 4 * dimension,
  });
}

function coordinateCount(call: Call): number {
  return call.images.get(scalarArgument(call, 0)) ?? 2;
}

/** The nearest texel, clamped to the edge. Texels lie in tiles of 4 by 4, so that neighbours in a column are near too. */
function texelAt(call: Call, coordinates: Scalars, isNormalised = false): Pointer {
  const { build, memory } = call;
  const [x, y, z] = coordinates.slice(0, coordinateCount(call)).map((given, dimension) => {
    const size = extent(call, dimension);
    let whole = given;
    if (isFloat(build.typeOf(given))) {
      const scaled = isNormalised ? build.op("fmul", given, build.cast("sitofp", size, build.typeOf(given))) : given;
      whole = build.cast("fptosi", scaled, "i32");
    }
    return build.opWith("smax", build.op("smin", whole, build.opWith("sub", size, 1)), 0);
  }) as [ValueId, ValueId?, ValueId?];
  const image = { address: scalarArgument(call, 0), space: "global" } as const;
  if (y === undefined) return memory.indexed(image, x, texelBytes);

  const tileOf = (position: ValueId): ValueId => build.opWith("lshr", position, tileShift);
  const withinTile = (position: ValueId): ValueId => build.opWith("and", position, 2 ** tileShift - 1);
  const tilesAlong = (dimension: number): ValueId =>
    tileOf(build.opWith("add", extent(call, dimension), 2 ** tileShift - 1));
  const row = z === undefined ? tileOf(y) : build.op("add", build.op("mul", z, tilesAlong(1)), tileOf(y));
  const tile = build.op("add", build.op("mul", row, tilesAlong(0)), tileOf(x));
  const inside = build.op("add", build.opWith("shl", withinTile(y), tileShift), withinTile(x));
  return memory.indexed(image, build.op("add", build.opWith("shl", tile, 2 * tileShift), inside), texelBytes);
}

const read: Builtin = (call) => {
  const { build, memory, args, result } = call;
  const sampler = call.signature.includes("sampler") ? (build.integerValue(scalarArgument(call, 1)) ?? 0n) : undefined;
  const pointer = texelAt(call, args[sampler === undefined ? 1 : 2]!, ((sampler ?? 0n) & normalisedCoordinates) !== 0n);
  const channels = memory.loadScalars(pointer, "f32", result.length);
  return build.components(result.length, (index) =>
    build.cast(isFloat(result[0]!) ? "fpcast" : "fptosi", channels[index]!, result[0]!),
  );
};

function write(call: Call): void {
  const { build, memory, args } = call;
  const colour = args.at(-1)!;
  const cast = isFloat(build.typeOf(colour[0]!)) ? "fpcast" : "sitofp";
  memory.storeScalars(
    texelAt(call, args[1]!),
    build.components(colour.length, (index) => build.cast(cast, colour[index]!, "f32")),
  );
}

export const imageBuiltins: Builtins = [
  ["read_image(?:f|h|u?i)", read],
  ["write_image(?:f|h|u?i)", effect(write)],
  ["__translate_sampler_initializer", (call) => [call.build.resize(scalarArgument(call, 0), "i64")]],
  ...extents.map((name, dimension): Builtins[number] => [`get_image_${name}`, (call) => [extent(call, dimension)]]),
  ["get_image_array_size", (call) => [call.build.resize(extent(call, coordinateCount(call) - 1), "i64")]],
  [
    "get_image_dim",
    (call) =>
      call.result.map((type, dimension) => (dimension < 3 ? extent(call, dimension) : call.build.constant(type, 0))),
  ],
];
