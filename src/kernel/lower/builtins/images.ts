import { Unsupported } from "../../ir/syntax.js";
import type { ValueId } from "../../program.js";
import { isFloat } from "../../scalars.js";
import type { Builder } from "../builder.js";
import type { Scalars } from "../context.js";
import type { Pointer } from "../memory.js";
import { argumentValue } from "../parameters.js";
import { type Builtin, type Builtins, type Call, effect, scalarArgument } from "./call.js";

const extents = ["width", "height", "depth"] as const;
const tileShift = 2;
const texelBytes = 16;
const normalisedCoordinates = 1n;
const leastRoom = [4100, 516];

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

/** A figure that the host sets for a texture or a sampler. Textures that are chosen at run time share theirs. */
function hostSetting(call: Call, field: string): ValueId {
  const texture = call.build.values[scalarArgument(call, 0)]!;
  const name = texture.op === "region" ? call.build.regions[texture.region]!.name : "texture";
  return argumentValue(call, { name: `${name}.${field}`, type: "i32", unsigned: true, offset: 0 });
}

/** An integer, or one plus a constant such as 0.5, which no kernel would give as a normalised coordinate. */
function countsTexels(build: Builder, coordinate: ValueId): boolean {
  const { op, type, operands } = build.values[coordinate]!;
  if (op === "constant" || op.endsWith("itofp") || type.startsWith("i")) return true;
  return /^f(?:add|sub|pcast)$/.test(op) && operands.every((operand) => countsTexels(build, operand));
}

/** Whether the coordinates run from 0 to 1, where the source does not say. */
function normalisedByHost(call: Call, coordinates: Scalars): ValueId {
  const { build } = call;
  return coordinates.every((coordinate) => countsTexels(build, coordinate))
    ? build.constant("i1", 0)
    : build.icmp("ne", hostSetting(call, "normalized"), build.constant("i32", 0));
}

function nearest(build: Builder, coordinate: ValueId, size: ValueId, normalised: ValueId): ValueId {
  const type = build.typeOf(coordinate);
  if (!isFloat(type)) return coordinate;
  const scaled = build.op("fmul", coordinate, build.cast("sitofp", size, type));
  return build.cast("fptosi", build.select(normalised, scaled, coordinate), "i32");
}

/** Texels lie in tiles of 4 by 4, so that neighbours in a column are near too. */
function tiledIndex(build: Builder, positions: Scalars, sizes: Scalars): ValueId {
  const [x, y, z] = positions.map((position) => build.opWith("smax", position, 0)) as [ValueId, ValueId?, ValueId?];
  if (y === undefined) return x;
  const tileOf = (position: ValueId): ValueId => build.opWith("lshr", position, tileShift);
  const withinTile = (position: ValueId): ValueId => build.opWith("and", position, 2 ** tileShift - 1);
  const tilesAlong = (dimension: number): ValueId => tileOf(build.opWith("add", sizes[dimension]!, 2 ** tileShift - 1));
  const row = z === undefined ? tileOf(y) : build.op("add", build.op("mul", z, tilesAlong(1)), tileOf(y));
  const tile = build.op("add", build.op("mul", row, tilesAlong(0)), tileOf(x));
  const inside = build.op("add", build.opWith("shl", withinTile(y), tileShift), withinTile(x));
  return build.op("add", build.opWith("shl", build.resize(tile, "i64"), 2 * tileShift), build.resize(inside, "i64"));
}

/** The nearest texel, clamped to the edge. */
function texelAt(call: Call, given: Scalars, sampler?: bigint): Pointer {
  const { build, memory } = call;
  const coordinates = given.slice(0, coordinateCount(call));
  const normalised =
    sampler === 0n
      ? normalisedByHost(call, coordinates)
      : build.constant("i1", Number((sampler ?? 0n) & normalisedCoordinates));
  const sizes = coordinates.map((_, dimension) => extent(call, dimension));
  const positions = sizes.map((size, dimension) =>
    build.op("smin", nearest(build, coordinates[dimension]!, size, normalised), build.opWith("sub", size, 1)),
  );
  const image = { address: scalarArgument(call, 0), space: "global" } as const;
  return memory.indexed(image, tiledIndex(build, positions, sizes), texelBytes);
}

/** A CUDA texture's size is a guess, so only normalised coordinates are clamped to it. The others get ample room. */
const textureIndex: Builtin = (call) => {
  const { build } = call;
  const coordinates = call.args.slice(1).flat();
  const normalised = normalisedByHost(call, coordinates);
  const sizes = coordinates.map((_, dimension) => hostSetting(call, extents[dimension]!));
  const positions = coordinates.map((coordinate, dimension) => {
    const position = nearest(build, coordinate, sizes[dimension]!, normalised);
    return build.select(normalised, build.op("smin", position, build.opWith("sub", sizes[dimension]!, 1)), position);
  });
  const room = leastRoom
    .slice(0, sizes.length)
    .map((least, dimension) =>
      build.select(normalised, sizes[dimension]!, build.opWith("smax", sizes[dimension]!, least)),
    );
  return [build.resize(tiledIndex(build, positions, room), "i64")];
};

const read: Builtin = (call) => {
  const { build, memory, args, result } = call;
  const sampler = call.signature.includes("sampler") ? (build.integerValue(scalarArgument(call, 1)) ?? 0n) : undefined;
  const pointer = texelAt(call, args[sampler === undefined ? 1 : 2]!, sampler);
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
  ["texel", textureIndex],
  ["__translate_sampler_initializer", (call) => [call.build.resize(scalarArgument(call, 0), "i64")]],
  ...extents.map((name, dimension): Builtins[number] => [`get_image_${name}`, (call) => [extent(call, dimension)]]),
  ["get_image_array_size", (call) => [call.build.resize(extent(call, coordinateCount(call) - 1), "i64")]],
  [
    "get_image_dim",
    (call) =>
      call.result.map((type, dimension) => (dimension < 3 ? extent(call, dimension) : call.build.constant(type, 0))),
  ],
];
