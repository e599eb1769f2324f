// PoCL has none of these extensions. The answers are worked out from their definitions in the OpenCL registry.
import { beforeAll, describe, expect, test } from "vitest";
import { compileKernel } from "../../../src/kernel/compile.js";
import { expectWellFormed, outputOf, source } from "../support.js";

const ITEMS = 152;
const valueOf = (item: number) => ((item * 37) % 23) - 11;
const range = (end: number) => [...Array(end).keys()];
const sum = (terms: number[]) => terms.reduce((a, b) => a + b, 0);

/** What a work-item knows: its lane, the values of its sub-group's lanes, and the size of a full sub-group. */
type Answer = (lane: number, values: number[], size: number) => number;

/** One word of the ballot of the lanes that pass a test. */
const word = (index: number, lanes: number, passes: (lane: number) => boolean) =>
  sum(range(lanes).map((lane) => (lane >> 5 === index && passes(lane) ? 2 ** (lane & 31) : 0)));

const COMBINATIONS: Record<string, (values: number[]) => number> = {
  add: sum,
  mul: (values) => values.reduce(Math.imul, 1),
  min: (values) => Math.min(2 ** 31 - 1, ...values),
  max: (values) => Math.max(-(2 ** 31), ...values),
  and: (values) => values.reduce((a, b) => a & b, -1),
  or: (values) => values.reduce((a, b) => a | b, 0),
  xor: (values) => values.reduce((a, b) => a ^ b, 0),
  logical_and: (values) => +values.every(Boolean),
  logical_or: (values) => +values.some(Boolean),
  logical_xor: (values) => values.filter(Boolean).length % 2,
};

/** Only the lanes with a negative value take part. */
const diverged = (call: string, answer: (active: number[], before: number[], own: number) => number) => {
  const negative = (values: number[]) => values.filter((value) => value < 0);
  const ofLane: Answer = (lane, values) =>
    values[lane] < 0 ? answer(negative(values), negative(values.slice(0, lane)), values[lane]) : 99;
  return [`v < 0 ? ${call} : 99`, ofLane] as [string, Answer];
};

const MASKS = {
  eq: (other, own) => other === own,
  lt: (other, own) => other < own,
  le: (other, own) => other <= own,
  gt: (other, own) => other > own,
  ge: (other, own) => other >= own,
};

const SUB_GROUPS: [string, Answer][] = [
  ["get_sub_group_local_id()", (lane) => lane],
  ["get_sub_group_size()", (_, values) => values.length],
  ["get_max_sub_group_size()", (_, __, size) => size],
  ["get_num_sub_groups()", (_, __, size) => Math.ceil(ITEMS / size)],
  ["get_local_id(0) - get_sub_group_id() * get_max_sub_group_size()", (lane) => lane],
  ["sub_group_all(v > -11) != 0", (_, values) => +values.every((value) => value > -11)],
  ["sub_group_any(v == 11) != 0", (_, values) => +values.includes(11)],
  ["sub_group_reduce_max((uint)v)", (_, values) => Math.max(...values.map((value) => value >>> 0))],
  ["sub_group_reduce_add(v * 0x100000000000001L) & 255", (_, values) => sum(values) & 255],
  ["sub_group_scan_exclusive_min((float)v)", (lane, values) => Math.min(...values.slice(0, lane))],
  ["sub_group_broadcast(v, 5)", (_, values) => values[5]],
  ["sub_group_non_uniform_broadcast((int2)(0, v), 3).y", (_, values) => values[3]],
  ["sub_group_shuffle(v, lane / 2)", (lane, values) => values[lane >> 1]],
  ["sub_group_shuffle(0x100000000000000L + v, lane / 2) & 255", (lane, values) => values[lane >> 1] & 255],
  ["sub_group_shuffle_xor(v, 5)", (lane, values) => values[lane ^ 5]],
  ["sub_group_shuffle_up(v, 3) * (lane >= 3)", (lane, values) => values[lane - 3] ?? 0],
  ["sub_group_shuffle_down(v, 3) * (lane + 3 < get_sub_group_size())", (lane, values) => values[lane + 3] ?? 0],
  ["sub_group_rotate(v, -3) * isFull", (lane, values, size) => (values.length < size ? 0 : values.at(lane - 3))],
  ["sub_group_clustered_rotate(v, 3, 4)", (lane, values) => values[(lane & ~3) + ((lane + 3) % 4)]],
  [
    "intel_sub_group_shuffle_down(v, 100 + v, 3) * isFull",
    (lane, values, size) => (values.length < size ? 0 : (values[lane + 3] ?? 100 + values[lane + 3 - size])),
  ],
  [
    "intel_sub_group_shuffle_up(100 + v, v, 3) * isFull",
    (lane, values, size) => (values.length < size ? 0 : (values[lane - 3] ?? 100 + values.at(lane - 3))),
  ],
  ["intel_sub_group_block_read2(counting + 8).y", (lane, _, size) => 8 + size + lane],
  ...range(4).flatMap((index): [string, Answer][] => [
    [`ballot.s${index}`, (_, values) => word(index, values.length, (lane) => values[lane] > 0)],
    ...Object.entries(MASKS).map(([name, relation]): [string, Answer] => [
      `get_sub_group_${name}_mask().s${index}`,
      (lane, _, size) => word(index, size, (other) => relation(other, lane)),
    ]),
  ]),
  ["sub_group_inverse_ballot(ballot) != 0", (lane, values) => +(values[lane] > 0)],
  ["sub_group_ballot_bit_extract(ballot, lane ^ 1) != 0", (lane, values) => +(values[lane ^ 1] > 0)],
  ["sub_group_ballot_bit_count(~ballot)", (_, values) => values.filter((value) => value <= 0).length],
  ["sub_group_ballot_inclusive_scan(ballot)", (lane, values) => values.filter((v, at) => v > 0 && at <= lane).length],
  ["sub_group_ballot_exclusive_scan(ballot)", (lane, values) => values.filter((v, at) => v > 0 && at < lane).length],
  ["sub_group_ballot_find_lsb(ballot)", (_, values) => values.findIndex((value) => value > 0)],
  ["sub_group_ballot_find_msb(ballot)", (_, values) => values.findLastIndex((value) => value > 0)],
  diverged("sub_group_elect() != 0", (_, before) => +(before.length === 0)),
  diverged("sub_group_broadcast_first(v)", (active) => active[0]),
  diverged("sub_group_ballot_bit_count(sub_group_ballot(1))", (active) => active.length),
  diverged("sub_group_non_uniform_all(v & 7) != 0", (active) => +active.every((value) => value & 7)),
  diverged("sub_group_non_uniform_any(v == -1) != 0", (active) => +active.includes(-1)),
  diverged("sub_group_non_uniform_all_equal(v / 11) != 0", (active) => +!active.includes(-11)),
  ...Object.entries(COMBINATIONS).flatMap(([name, combine]): [string, Answer][] => [
    diverged(`sub_group_non_uniform_reduce_${name}(v + 2)`, (active) => combine(active.map((v) => v + 2))),
    diverged(`sub_group_non_uniform_scan_inclusive_${name}(v)`, (_, before, own) => combine([...before, own])),
    diverged(`sub_group_non_uniform_scan_exclusive_${name}(v)`, (_, before) => combine(before)),
    [`sub_group_clustered_reduce_${name}(v, 4)`, (lane, values) => combine(values.slice(lane & ~3, (lane | 3) + 1))],
  ]),
];

describe("the sub-group functions", () => {
  let kernel;
  beforeAll(async () => {
    kernel = await compileKernel(
      source(`__kernel void k(__global double *out, __global const uint *counting) {
        int i = get_global_id(0), v = i * 37 % 23 - 11, lane = get_sub_group_local_id();
        int isFull = get_sub_group_size() == get_max_sub_group_size();
        uint4 ballot = sub_group_ballot(v > 0);
        ${SUB_GROUPS.map(([expression], row) => `out[${row * ITEMS} + i] = ${expression};`).join("\n")}
      }`),
    );
    expectWellFormed(kernel);
  });

  test.each([
    { warpWidth: 32, required: undefined },
    { warpWidth: 64, required: undefined },
    { warpWidth: 128, required: undefined },
    { warpWidth: 64, required: 16 },
    { warpWidth: 8, required: 32 },
    { warpWidth: 1, required: 8 },
  ])("in warps of $warpWidth, with a required size of $required", ({ warpWidth, required }) => {
    const size = required ?? warpWidth;
    const spec = { global: ITEMS, local: ITEMS, buffers: { counting: "iota" } };
    const output = outputOf({ ...kernel, subGroupSize: required }, SUB_GROUPS.length * ITEMS, spec, warpWidth);
    const values = range(ITEMS).map(valueOf);
    SUB_GROUPS.forEach(([expression, answer], row) => {
      const answers = range(ITEMS).map((item) => {
        const first = item - (item % size);
        return answer(item % size, values.slice(first, first + size), size);
      });
      expect.soft(output.slice(row * ITEMS, (row + 1) * ITEMS), expression).toEqual(answers);
    });
  });

  test("follow the size that the kernel requires", async () => {
    const text = `__attribute__((intel_reqd_sub_group_size(8)))
      __kernel void k(__global double *out) { out[get_global_id(0)] = sub_group_scan_inclusive_add(1); }`;
    const output = outputOf(await compileKernel(source(text)), 64, { global: 64, local: 64 });
    expect(output).toEqual(range(64).map((item) => (item % 8) + 1));
  });
});

// `z` is 0, which the compiler cannot know.
const FIELDS: [string, number][] = [
  ["bitfield_extract_unsigned(0xabcd1234 + z, 12, 12)", 0xcd1],
  ["bitfield_extract_signed(0xabcd1234 + z, 12, 12)", 0xcd1 - 0x1000],
  ["bitfield_extract_signed(-5 + z, z, 32)", -5],
  ["bitfield_extract_signed(-1 + z, 7, z)", 0],
  ["bitfield_extract_unsigned(-1 + z, z, 32)", 2 ** 32 - 1],
  ["bitfield_extract_unsigned((char2)(-1 + z), 3, 5).y", 31],
  ["bitfield_extract_signed(0x8f00000000000001UL + z, 52, 12)", 0x8f0 - 0x1000],
  ["bitfield_insert(0x11111111u + z, 0xfabu, 8, 8)", 0x1111ab11],
  ["bitfield_insert(7u + z, 9u, z, 32)", 9],
  ["bitfield_insert(7u + z, 9u, 4, z)", 7],
  ["bitfield_insert((ulong2)z, (ulong2)0x1ff, 56, 8).y >> 52", 0xff0],
  ["bit_reverse((ushort)(3 + z))", 0xc000],
  ["bit_reverse(6UL + z)", 3 * 2 ** 61],
  ["ctz((uchar)z) + 100 * ctz((1UL << 40) + z)", 4008],
  ["dot((uchar4)(255, 2, 3, 4) + (uchar)z, (uchar4)(255, 6, 7, 8))", 65025 + 12 + 21 + 32],
  ["dot((char4)(-128, 2, 3, 4) + (char)z, (char4)(-1, 6, 7, 8))", 128 + 65],
  ["dot((uchar4)(255, 0, 0, 1) + (uchar)z, (char4)(-1, 0, 0, 8))", -247],
  ["dot((char4)(-1, 0, 0, 1) + (char)z, (uchar4)(255, 0, 0, 8))", -247],
  ["dot_acc_sat((uchar4)(255 + z), (uchar4)255, 0xffffff00u)", 2 ** 32 - 1],
  ["dot_acc_sat((char4)(-128 + z), (char4)127, INT_MIN + 5)", -(2 ** 31)],
  ["dot_4x8packed_uu_uint(0xff000002 + z, 0xff000003)", 65031],
  ["dot_4x8packed_su_int(0xff000002 + z, 0xfe000003)", -248],
  ["dot_acc_sat_4x8packed_us_int(0xff000002 + z, 0xfe000003, 4)", -500],
  ["amd_bfe(0xabcd1234u + z, 12u, 12u)", 0xcd1],
  ["amd_bfe((int)0xabcd1234 + z, 12u, 44u)", 0xcd1 - 0x1000],
  ["amd_bfe((int)0xabcd1234 + z, 28u, 8u)", -6],
  ["amd_bfe(0xabcd1234u + z, 28u, 8u)", 10],
  ["amd_bfe(-1 + z, 4u, 32u)", 0],
  ["amd_bfm(4u + z, 40u)", 0xf00],
  ["amd_bitalign(0x12345678u + z, 0x9abcdef0u, 36u)", 0x89abcdef],
  ["amd_bytealign(0x12345678u + z, 0x9abcdef0u, 7u)", 0x3456789a],
  ["amd_unpack2(0x12fe5678u + z)", 0xfe],
  ["amd_pack((float4)(1, 2, 3, 255) + z)", 0xff030201],
  ["amd_lerp(0xff010100u + z, 0xff020200u, 0x01000100u)", 0xff010200],
  ["amd_sad(0x01ff0005u + z, 0x03000001u, 1000u)", 1000 + 2 + 255 + 4],
  ["amd_msad(0x01ff0005u + z, 0x03000001u, 1000u)", 1000 + 2 + 4],
  ["amd_sadhi(0x0105u + z, 0x0301u, 7u)", 6 * 65536 + 7],
  ["amd_sadw(0x0100ffffu + z, 0x00ff0001u, 1u)", 1 + 1 + 65534],
  ["amd_sadd(3u + z, 0xffffffffu, 1u)", 2 ** 32 - 3],
  ["amd_sad4((uint4)(1, 2, 3, 0x400) + z, (uint4)2, 10u)", 10 + 1 + 0 + 1 + 6],
  ["amd_qsad(0x0807060504030201UL + z, 0x04030201u, 0x0001000000000005UL)", 13 * 2 ** 48 + 8 * 2 ** 32 + 0x40005],
  ["amd_median3(3u + z, 0xffffffffu, 7u)", 7],
  ["amd_min3(3 + z, -1, 7)", -1],
  ["amd_max3(3.0f + z, -1.0f, 7.5f)", 7.5],
  // cl_khr_fp16: 2049 is no half, and 300 squared is beyond the largest.
  ["(half)(2048 + z) + (half)1", 2048],
  ["convert_half_rtp(2049 + z)", 2050],
  ["convert_half_rtz(1e9f + z)", 65504],
  ["fma((half)(33 + z), (half)63, (half)-2048)", 31],
  ["length((half2)(300 + z, 400))", 500],
  ["nextafter((half)z, (half)1)", 2 ** -24],
  ["fract((half)(z - 0x1p-20f), &part)", 1 - 2 ** -11],
];

describe("an extension's function gives what its definition says", () => {
  let output: number[];
  beforeAll(async () => {
    const text = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      __kernel void k(__global double *out, int z) {
        half part;
        ${FIELDS.map(([expression], index) => `out[${index}] = ${expression};`).join("\n")}
      }`;
    output = outputOf(await compileKernel(source(text)), FIELDS.length, { args: { z: 0 } });
  });
  test.each(FIELDS.map(([expression, answer], index) => ({ expression, answer, index })))(
    "$expression",
    ({ answer, index }) => expect(output[index]).toBe(answer),
  );
});
