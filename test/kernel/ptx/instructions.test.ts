import { describe, expect, test } from "vitest";
import { compileKernel } from "../../../src/kernel/compile.js";
import { expectWellFormed, outputOf, source } from "../support.js";

/** Each thread runs the body, with its index in %t, and stores %r as a signed integer or %f as a float. */
async function run(body: string, { threads = 1, before = "" } = {}) {
  const result = body.includes("%f,") ? "cvt.f64.f32 %fd, %f" : "cvt.rn.f64.s32 %fd, %r";
  const kernel = await compileKernel(
    source(
      `.version 8.0\n.target sm_90\n.address_size 64\n${before}
      .visible .entry k(.param .u64 k_out) {
        .reg .b32 %r, %a, %b, %c, %t; .reg .b16 %h<3>; .reg .b64 %d<4>, %out; .reg .f32 %f; .reg .f64 %fd; .reg .pred %p, %q;
        ld.param.u64 %out, [k_out]; mov.u32 %t, %tid.x;
        ${body};
        ${result}; mad.wide.u32 %out, %t, 8, %out; st.global.f64 [%out], %fd; ret;
      }`.replaceAll("k_out", "out"),
      "k.ptx",
    ),
  );
  expectWellFormed(kernel);
  return outputOf(kernel, threads, { global: threads, local: threads });
}

// The values are worked out from the definitions in chapter 9 of the PTX ISA.
describe("an instruction gives the value that its definition does", () => {
  test.each([
    ["mul.hi.u32 %r, 0x80000000, 6", 3],
    ["mul.hi.s32 %r, 0x80000000, 6", -3],
    ["mul.wide.s32 %d1, -3, 0x40000000; shr.s64 %d1, %d1, 30; cvt.u32.u64 %r, %d1", -3],
    ["mul24.lo.s32 %r, 0x01ffffff, 5", -5],
    ["add.sat.s32 %r, 2147483640, 100", 2147483647],
    ["add.cc.u32 %a, 0xffffffff, 2; addc.u32 %r, 10, 20", 31],
    ["sub.cc.u32 %a, 1, 2; subc.u32 %r, 10, 3", 6],
    ["div.s32 %r, -7, 2", -3],
    ["rem.u32 %r, -1, 10", 5],
    ["sad.s32 %r, -4, 9, 100", 113],
    ["add.u32 %a, %t, 40; shl.b32 %r, 1, %a", 0],
    ["add.u32 %a, %t, 40; shr.s32 %r, -8, %a", -1],
    ["bfe.u32 %r, 0xabcd, 4, 8", 0xbc],
    ["bfe.s32 %r, 0xabcd, 4, 8", 0xbc - 256],
    ["bfi.b32 %r, 0x5, 0xffff, 4, 4", 0xff5f],
    ["bfind.u32 %r, 0x500", 10],
    ["bfind.s32 %r, -1", -1],
    ["bmsk.clamp.b32 %r, 4, 3", 0x70],
    ["szext.wrap.s32 %r, 0x18, 4", -8],
    ["clz.b64 %r, 0x100000000", 31],
    ["popc.b64 %r, 0x700000003", 5],
    ["brev.b32 %r, 0x40000000", 2],
    ["prmt.b32 %r, 0x33221180, 0x77665544, 0x0841", 0x80ff4411 | 0],
    ["lop3.b32 %r, 0xf0, 0xcc, 0xaa, 0xe8", 0xe8],
    ["shf.l.wrap.b32 %r, 0x80000000, 1, 33", 3],
    ["shf.r.clamp.b32 %r, 1, 7, 40", 7],
    ["dp4a.s32.u32 %r, 0x01ff0203, 0x04050607, 1000", 1000 + 21 + 12 - 5 + 4],
    ["mov.b64 %d1, {5, 9}; mov.b64 {%a, %r}, %d1", 9],
    ["cvt.sat.u8.s32 %r, 300", 255],
    ["cvt.s32.s8 %r, 0x1f0", -16],
    ["cvt.rni.s32.f32 %r, 0f40200000", 2],
    ["cvt.rmi.s32.f32 %r, -0.5", -1],
    ["setp.lo.u32 %p|%q, -1, 3; selp.s32 %r, 4, 5, %q", 4],
    ["setp.ltu.f32 %p, 0f7fc00000, 1.0; setp.eq.and.s32 %q, 1, 1, !%p; selp.s32 %r, 4, 5, %q", 5],
    ["set.gt.u32.s32 %r, 2, -2", -1],
    ["slct.s32.s32 %r, 1, 2, -1", 2],
    ["testp.subnormal.f32 %p, 0f00000001; selp.s32 %r, 1, 0, %p", 1],
    ["add.rp.f32 %f, 1.0, 0f30000000", 1 + 2 ** -23],
    ["fma.rn.sat.f32 %f, 2.0, 3.0, 1.0", 1],
    ["ex2.approx.f32 %f, 3.0", 8],
    ["copysign.f32 %f, -1.0, 2.5", -2.5],
    ["cvt.rn.f16x2.f32 %a, 3.0, 0.5; mul.f16x2 %a, %a, %a; mov.b32 {%h0, %h1}, %a; cvt.f32.f16 %f, %h1", 9],
    ["cvt.rn.bf16.f32 %h0, 257.0; add.bf16 %h0, %h0, %h0; cvt.f32.bf16 %f, %h0", 512],
    [
      "cvt.rn.satfinite.e4m3x2.f32 %h0, 1000.0, 1.0; cvt.rn.f16x2.e4m3x2 %a, %h0; mov.b32 {%h0, %h1}, %a; cvt.f32.f16 %f, %h1",
      448,
    ],
  ])("%s", async (body, expected) => {
    expect(await run(body)).toEqual([expected]);
  });
});

describe("the lanes of a warp", () => {
  test.each<[string, (lane: number) => number]>([
    ["shfl.sync.down.b32 %r, %t, 3, 0x181f, -1", (lane) => ((lane % 8) + 3 < 8 ? lane + 3 : lane)],
    ["shfl.sync.up.b32 %r, %t, 2, 0, -1", (lane) => (lane >= 2 ? lane - 2 : lane)],
    ["shfl.sync.bfly.b32 %r, %t, 5, 31, -1", (lane) => lane ^ 5],
    ["shfl.sync.idx.b32 %r, %t, 1, 0x101f, -1", (lane) => (lane & 16) + 1],
    ["setp.lt.u32 %p, %t, 3; vote.sync.ballot.b32 %r, %p, -1", () => 7],
    ["redux.sync.add.s32 %r, %t, -1", () => 496],
    ["shr.u32 %a, %t, 3; match.any.sync.b32 %r, %a, -1", (lane) => 0xff << (lane & 24)],
    ["mov.u32 %r, %lanemask_lt", (lane) => 2 ** lane - 1],
    ["setp.lt.u32 %p, %t, 5; bar.red.popc.u32 %r, 0, %p", () => 5],
  ])("%s", async (body, expected) => {
    expect(await run(body, { threads: 32 })).toEqual(Array.from({ length: 32 }, (_, lane) => expected(lane)));
  });
});

test("registers keep their values through loops, predicates and scopes", async () => {
  const body = `mov.u32 %r, 0; mov.u32 %a, 0;
    again: { .reg .pred %p; and.b32 %b, %a, 1; setp.eq.u32 %p, %b, 0; @%p add.u32 %r, %r, %a; }
    add.u32 %a, %a, 1; setp.le.u32 %p, %a, %t; @%p bra again`;
  expect(await run(body, { threads: 7 })).toEqual([0, 0, 2, 2, 6, 6, 12]);
});

test("a jump table goes to the label at its index", async () => {
  const body = `table: .branchtargets one, two, one; brx.idx %t, table;
    one: mov.u32 %r, 11; bra done; two: mov.u32 %r, 22; done: add.u32 %r, %r, %t`;
  expect(await run(body, { threads: 3 })).toEqual([11, 23, 13]);
});

test("a function takes and gives values through parameters, and reads a table", async () => {
  const before = `.const .align 4 .u32 primes[3] = {2, 3, 5};
    .func (.param .b32 made) times(.param .b32 index) {
      .reg .b32 %x; .reg .b64 %at; ld.param.u32 %x, [index]; mov.u64 %at, primes; mad.wide.u32 %at, %x, 4, %at;
      ld.const.u32 %x, [%at]; st.param.b32 [made], %x; ret;
    }`;
  const body = `{ .param .b32 given; .param .b32 got; st.param.b32 [given+0], %t; call.uni (got), times, (given); ld.param.b32 %r, [got+0]; } add.u32 %r, %r, 0`;
  expect(await run(body, { threads: 3, before })).toEqual([2, 3, 5]);
});

test("a 32-bit address finds its shared array, even one that is chosen at run time", async () => {
  const before = ".shared .align 4 .b8 even[16]; .shared .align 4 .b8 odd[16];";
  const body = `mov.u32 %a, even; mov.u32 %b, odd; shl.b32 %c, %t, 2; add.u32 %a, %a, %c; add.u32 %b, %b, %c;
    st.shared.u32 [%a], 100; st.shared.u32 [%b], %t; bar.sync 0;
    and.b32 %c, %t, 1; setp.eq.u32 %p, %c, 0; selp.b32 %c, %a, %b, %p; ld.shared.u32 %r, [%c]`;
  expect(await run(body, { threads: 4, before })).toEqual([100, 1, 100, 3]);
});

test("an instruction that is not modelled is refused with its line", async () => {
  await expect(run("tex.1d.v4.s32.s32 {%r, %a, %b, %c}, [%d1, {%t}]")).rejects.toThrow(
    /k\.ptx:8: .*the PTX instruction "tex\.1d/,
  );
});
