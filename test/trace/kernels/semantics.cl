// Kernels that exercise the language more than they compute anything. `in` is random over its type's whole range,
// `x` lies in [0, 1), and each work-item writes its own run of results.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ID get_global_id(0)
#define RESULTS(count) out += (count) * ID
#define PUT(value) *out++ = (value)

__kernel void integer_arithmetic(__global const int *in, __global int *out) {
  int a = in[2 * ID], b = in[2 * ID + 1], small = (b & 1023) - 512 | 1;
  uint u = a, v = b;
  RESULTS(16);
  PUT(u + v); PUT(u - v); PUT(u * v); PUT(a / small); PUT(a % small); PUT(u / (v >> 9 | 1)); PUT(u % (v >> 9 | 1));
  PUT(u << b); PUT(a >> b); PUT(u >> b); PUT(a & ~b ^ a >> 3); PUT(a < b); PUT(u < v); PUT(a / 8); PUT(a % 7); PUT(u / 3);
}

__kernel void narrow_integers(__global const char *in, __global short *out) {
  char a = in[2 * ID], b = in[2 * ID + 1];
  uchar u = a, v = b;
  RESULTS(12);
  PUT(a * b); PUT(u * v); PUT((char)(a + b)); PUT((uchar)(u - v)); PUT(u / (v | 1)); PUT(a >> 2); PUT(u >> 2);
  PUT(add_sat(a, b)); PUT(sub_sat(u, v)); PUT(max(u, v)); PUT(rotate(u, (uchar)3)); PUT(clz(u));
}

__kernel void wide_integers(__global const int *in, __global long *out) {
  ulong u = (ulong)(uint)in[4 * ID] << 32 | (uint)in[4 * ID + 1], v = upsample((uint)in[4 * ID + 2], (uint)in[4 * ID + 3]);
  long a = u, b = v;
  RESULTS(16);
  PUT(u + v); PUT(u - v); PUT(u * v); PUT(a / (b >> 40 | 1)); PUT(a % (b >> 20 | 1)); PUT(u / (v >> 13 | 1));
  PUT(u << (v & 63)); PUT(a >> (v & 63)); PUT(u >> (v & 63)); PUT(a < b); PUT(u < v); PUT(mul_hi(u, v));
  PUT(min(a, b)); PUT(popcount(u)); PUT((long)in[4 * ID] * in[4 * ID + 1]); PUT(ID * 0x9e3779b97f4a7c15ul >> 7);
}

__kernel void hashed_index(__global const int *in, __global int *out) {
  ulong state = ID + 1;
  for (int round = 0; round < 3; round++) state = state * 6364136223846793005ul + 1442695040888963407ul;
  out[ID] = in[(state >> 33) % 97];
}

__kernel void integer_builtins(__global const int *in, __global int *out) {
  int a = in[2 * ID], b = in[2 * ID + 1];
  uint u = a, v = b;
  RESULTS(20);
  PUT(abs(a)); PUT(abs_diff(a, b)); PUT(add_sat(a, b)); PUT(sub_sat(u, v)); PUT(hadd(a, b)); PUT(rhadd(u, v));
  PUT(clamp(a, -1000000000, 1000000000)); PUT(clz(u >> (v & 31))); PUT(popcount(u)); PUT(rotate(u, v));
  PUT(mul_hi(a, b)); PUT(mul_hi(u, v)); PUT(mad_hi(u, v, u)); PUT(mad_sat(a >> 15, b >> 15, a));
  PUT(mul24(a >> 17, b >> 17)); PUT(mad24(u >> 17, v >> 17, u)); PUT(min(u, v)); PUT(max(a, b));
  PUT(bitselect(a, b, a >> 5)); PUT(select(a, b, a & 4));
}

__kernel void conversions(__global const float *x, __global int *out) {
  float f = 600 * x[ID] - 300, tie = ID - 20.5f;
  RESULTS(14);
  PUT((int)f); PUT((uint)fabs(f)); PUT(convert_int_rte(tie)); PUT(convert_int_rtp(f)); PUT(convert_int_rtn(f));
  PUT(convert_uchar_sat(f)); PUT(convert_char_sat((int)f)); PUT(convert_int_sat(f * 1e7f)); PUT(as_int(x[ID]));
  PUT(as_int((float)as_uint(x[ID]))); PUT((long)(x[ID] * 1e12f) >> 20); PUT(as_char4(x[ID]).z);
  PUT(isless(f, tie) + 2 * isnan(sqrt(f)) + 4 * signbit(f) + 8 * isinf(f * 1e37f)); PUT(ilogb(x[ID] + 0.01f));
}

__kernel void float_builtins(__global const float *x, __global float *out) {
  float a = x[2 * ID] + 0.01f, b = x[2 * ID + 1] + 0.01f, whole, cosine;
  int exponent;
  RESULTS(40);
  PUT(a / b); PUT(sqrt(a)); PUT(rsqrt(a)); PUT(cbrt(a)); PUT(exp(a)); PUT(exp2(a)); PUT(expm1(a)); PUT(log(a + 1));
  PUT(log2(a + 1)); PUT(log10(a + 1)); PUT(pow(a, b)); PUT(pown(a, 3)); PUT(sin(a)); PUT(cos(a)); PUT(tan(a));
  PUT(atan2(a, -b)); PUT(asin(a / 2)); PUT(tanh(a)); PUT(erf(a)); PUT(hypot(a, b)); PUT(fma(a, b, a));
  PUT(fmin(a, b)); PUT(fdim(a, b)); PUT(fmod(8 * a, b)); PUT(floor(-8 * a)); PUT(ceil(8 * a)); PUT(round(ID - 20.5f));
  PUT(rint(ID - 20.5f)); PUT(trunc(-8 * a)); PUT(copysign(a, a - b)); PUT(ldexp(a, 5)); PUT(mix(a, b, 0.25f));
  PUT(step(a, b)); PUT(smoothstep(0.0f, 2.0f, a)); PUT(fract(8 * a, &whole)); PUT(whole); PUT(frexp(a, &exponent));
  PUT(exponent); PUT(sincos(a, &cosine)); PUT(cosine);
}

__kernel void doubles(__global const double *x, __global double *out) {
  double a = x[2 * ID] + 0.01, b = x[2 * ID + 1] + 0.01;
  RESULTS(7);
  PUT(a * b + a); PUT(a / b); PUT(sqrt(a)); PUT(exp(a)); PUT((float)a); PUT((long)(a * 1e15)); PUT(as_ulong(a) & 0xffff);
}

__kernel void halves(__global const float *x, __global half *packed, __global float *out) {
  vstore_half(100 * x[ID], ID, packed);
  out[ID] = vload_half(ID, packed);
}

__kernel void vectors(__global const float4 *x, __global float4 *out) {
  float4 a = x[2 * ID], b = x[2 * ID + 1];
  float8 both = (float8)(a, b);
  RESULTS(9);
  PUT(a.wzyx * b.xxyy + 1); PUT(both.odd + both.hi); PUT(select(a, b, a < b)); PUT(a > 0.5f ? a : -b);
  PUT((float4)(dot(a, b), length(a), distance(a.xy, b.xy + 2), any(a < b) + 2 * all(a < 0.9f))); PUT(normalize(a));
  PUT((float4)(cross(a.xyz + (float3)(9, 3, 0), b.xyz + (float3)(0, 3, 9)), 1)); PUT(clamp(a, 0.25f, 0.75f));
  PUT(shuffle2(a, b, (uint4)(ID, ID + 3, 7, 0)));
}

__kernel void integer_vectors(__global const int *in, __global int *out) {
  int3 a = vload3(ID, in);
  uchar4 bytes = as_uchar4(a.x);
  vstore4(convert_int4(bytes + bytes.wzyx) + (a.xyzx < a.yzxz), 2 * ID, out);
  vstore4((int4)(as_int(convert_short2_sat(a.yz >> 15)), a.zxy & 255), 2 * ID + 1, out);
}

typedef struct { char tag; double weight; short pair[2]; float3 place; } Record;
typedef struct { int scale; long shift; } Transform;

static Record heavier(Record a, Record b) { return a.weight > b.weight ? a : b; }

__kernel void structs(__global const Record *records, __global Record *out, Transform transform) {
  Record chosen = heavier(records[ID], records[ID + 1]);
  chosen.pair[ID % 2] += transform.scale;
  chosen.place.y += transform.shift;
  out[ID] = chosen;
}

__constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

__kernel void control_flow(__global const int *in, __global int *out) {
  uint value = (uint)in[ID] % 1000 + 1;
  int counts[8] = {0}, sum = 0;
  for (int steps = 0; value != 1; steps++) {
    if (steps == 60) break;
    value = value % 2 ? 3 * value + 1 : value / 2;
    if (value % 5 == 0) continue;
    switch (value % 4) {
      case 0: sum += 1;
      case 1: sum += 2; break;
      default: for (int i = 0; i < value % 7; i++) counts[(value + i) % 8]++;
    }
    if (value == 16) { out[ID] = -sum; return; }
  }
  for (int i = 0; i < 8; i++) sum += primes[(i + ID) % 8] * counts[i];
  out[ID] = sum;
}

__kernel void atomics(__global const int *in, __global int *totals) {
  __local int bins[8];
  int a = in[ID], lane = get_local_id(0);
  if (lane < 8) bins[lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[a & 7]);
  atomic_add(totals + 8, a); atomic_sub(totals + 9, a); atomic_min(totals + 10, a); atomic_xor(totals + 11, a);
  atomic_max((__global uint *)totals + 12, (uint)a); atomic_or(totals + 13, a & a >> 7 & 0xf0f); atomic_dec(totals + 14);
  for (int seen = 0, found; (found = atomic_cmpxchg(totals + 15, seen, seen + (a & 255))) != seen;) seen = found;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < 8) atomic_add(totals + lane, bins[lane]);
}

__kernel void barriers(__global const int *in, __global uint *out) {
  __local uint sums[2][48];
  int lane = get_local_id(0), from = 0;
  sums[0][lane] = in[ID];
  for (int reach = 1; reach < get_local_size(0); reach *= 2, from ^= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[from ^ 1][lane] = sums[from][lane] + (lane >= reach ? sums[from][lane - reach] : 0);
  }
  out[ID] = sums[from][lane];
}

__kernel void async_copies(__global const int *in, __global int *out) {
  __local int stage[100];
  event_t copied = async_work_group_strided_copy(stage, in + get_group_id(0), 100, 3, 0);
  wait_group_events(1, &copied);
  out[ID] = stage[99 - 2 * get_local_id(0)];
}
