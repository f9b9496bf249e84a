// libdevice, halves, inline PTX and CUDA's way to pass structs. Values come from the host's libm, from
// the host's side of cuda_fp16.h, or are worked out by hand. `one` is 1, unknown to the optimiser.
// REQUIRES: full-suite
// RUN: %cuda_cpu -O2 %s -o %t && %t | FileCheck %s
// RUN: not --crash %t fail 2>&1 | FileCheck %s --check-prefix ASSERT
// RUN: %cuda_cpu -O0 --offload-arch=sm_90 %s -o %t && %t | FileCheck %s
#include "Inputs/cuda_test.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math.h>
#include <stdio.h>

// clang-format off
#define FUNCTIONS(X) X(sin) X(cos) X(tan) X(exp) X(log) X(log1p) X(cbrt) X(erf) X(tgamma) X(atan) \
  X(tanh) X(sqrt) X(rint) X(round) X(floor)
// clang-format on
enum { POINTS = 32, RESULTS = 16 };

template <typename Real> __host__ __device__ void evaluate(Real x, Real *out) {
#define EVALUATE(function) *out++ = function(x);
  FUNCTIONS(EVALUATE)
  *out = pow(x, Real(2.5)) + sin(x * 1048576);
}

template <typename Real> __global__ void mathematics(Real *out) {
  evaluate(Real(threadIdx.x + 1) / 4, out + RESULTS * threadIdx.x);
}

template <typename Real> static void check_mathematics(double tolerance) {
  Real *got = managed<Real>(POINTS * RESULTS), expected[RESULTS];
  mathematics<<<1, POINTS>>>(got);
  OK(cudaDeviceSynchronize());
  for (int point = 0; point < POINTS; ++point) {
    evaluate(Real(point + 1) / 4, expected);
    for (Real value : expected)
      REQUIRE(fabs(*got++ - value) <= tolerance * fmax(1, fabs(value)));
  }
}

__global__ void roundings(int one) {
  float tiny = one * 0x1p-30f;
  assert(__fadd_ru(1, tiny) == 1 + 0x1p-23f && __fadd_rz(1, tiny) == 1);
  assert(__fsub_rd(1, tiny) == 1 - 0x1p-24f && __frcp_rd(3 * one) < __frcp_ru(3 * one));
  assert(__int2float_rz(one * 0x7fffffff) == 0x7fffff80 && __double2float_ru(1.0 + tiny) > 1);
  assert(__float2int_rn(2.5f * one) == 2 && __float2int_rd(-0.5f * one) == -1);
  assert(__float2uint_rz(-3.f * one) == 0 && __float2int_rz(1e20f * one) == 0x7fffffff);
  assert(__saturatef(1.5f * one) == 1 && __double2hiint(one) == 0x3ff00000);
}

__global__ void integers(int one) {
  assert(__byte_perm(0x33221100 * one, 0x77665544, 0x7250) == 0x77225500);
  assert(__umulhi(0x80000000, 6 * one) == 3 && __mul64hi(-one, 5) == -1 && __mul24(-one, 7) == -7);
  assert(__funnelshift_l(0xf0000000, one, 4) == 0x1f && __funnelshift_rc(0, one, 99) == 1);
  assert(__brev(one) == 0x80000000 && __ffs(8 * one) == 4 && __sad(one, 5, 10) == 14);
  assert(__dp4a(0x01ff0203 * one, 0x02020202, 100) == 110 && __fns(0x2c * one, 0, 2) == 3);
  assert(__vaddus4(0xf0010203 * one, 0x20010101) == 0xff020304 && __vsub2(one, 0x10002) == ALL);
  assert(__vsadu4(0x0a000503 * one, 0x01020304) == 14 && __vcmplts4(0xff01 * one, 0) == 0xff00);
  assert(__vavgs2(0xfffd0002 * one, 1) == 0xfffe0002);
}

__global__ void assembly(int one, unsigned *words) {
  unsigned low, high;
  asm("add.cc.u32 %0, %2, %3; addc.u32 %1, 0, 0;" : "=r"(low), "=r"(high) : "r"(-one), "r"(3));
  assert(low == 2 && high == 1);
  asm("bfe.s32 %0, %1, 4, 4;" : "=r"(low) : "r"(0xe0 * one));
  asm("bfi.b32 %0, %1, 0xffff, 4, 8;" : "=r"(high) : "r"(one));
  assert(low == -2u && high == 0xf01f);
  asm("lop3.b32 %0, %1, 0xcc, 0xaa, 0x96; shl.b32 %0, %0, 1;" : "=r"(low) : "r"(0xf0 * one));
  assert(low == 0x12c);
  // Lane i adds up 1 to i + 1.
  unsigned sum = 0, turns = threadIdx.x + 1;
  asm("{ .reg .pred more; again: add.u32 %0, %0, %1; sub.u32 %1, %1, 1;"
      "  setp.ne.u32 more, %1, 0; @more bra again; }"
      : "+r"(sum), "+r"(turns));
  assert(sum == (threadIdx.x + 1) * (threadIdx.x + 2) / 2);

  __shared__ unsigned staged[32];
  unsigned offset = __cvta_generic_to_shared(staged + threadIdx.x);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(offset), "r"(threadIdx.x + 200) : "memory");
  __syncwarp();
  assert(staged[31 - threadIdx.x] == 231 - threadIdx.x && __isShared(staged) && __isGlobal(words));
  asm volatile(
      "{ .reg .pred p; setp.lt.u32 p, %1, 5; @p red.global.add.u32 [%0+4], 51; }" ::"l"(words),
      "r"(threadIdx.x)
      : "memory");
  __syncwarp();
  asm volatile("ld.global.s8 %0, [%1+4];" : "=r"(low) : "l"(words) : "memory");
  assert(low == ALL); // 5 x 51 is 255.
  atomicInc(words + 2, 9), atomicAdd_block(words + 3, 2);
  __syncwarp();
  assert(words[2] == 2 && words[3] == 64);
}

// The host's side of the headers does the same in plain C++.
enum { HALF_RESULTS = 14 };
__host__ __device__ void with_halves(float x, float *out) {
  __half h = __float2half(x), third = __float2half(0.333f);
  __nv_bfloat16 b = __float2bfloat16(x);
  __half2 pair = __hmul2(__floats2half2_rn(x, -2), __half2half2(third));
  float results[HALF_RESULTS] = {h,
                                 __float2half_rd(x),
                                 __float2half_rz(x),
                                 __int2half_ru(x * 1001),
                                 h * third + h,
                                 (float)__hlt(h, third),
                                 __hmax(h, third),
                                 (float)__half2int_rz(h),
                                 __low2float(pair),
                                 __high2float(pair),
                                 b,
                                 __float2bfloat16_ru(x),
                                 __float2bfloat16_rd(x),
                                 b * b};
  for (float result : results)
    *out++ = result;
}

__global__ void halves(float *out, __half2 *total) {
  with_halves((threadIdx.x - 16.f) * 1.7001f, out + HALF_RESULTS * threadIdx.x);
  atomicAdd(total, __floats2half2_rn(1, 0.5f));
  __half two = __float2half(2 + out[HALF_RESULTS * POINTS]);
  assert(hsqrt(two * two) == two && hexp2(two) == two + two && __hfma(two, two, two) == __half(6));
}

static void check_halves() {
  float *got = managed<float>(POINTS * HALF_RESULTS + 1), expected[HALF_RESULTS];
  __half2 *total = managed<__half2>(1);
  halves<<<1, POINTS>>>(got, total);
  OK(cudaDeviceSynchronize());
  for (int point = 0; point < POINTS; ++point) {
    with_halves((point - 16.f) * 1.7001f, expected);
    for (float value : expected)
      REQUIRE(*got++ == value);
  }
  REQUIRE(__low2float(*total) == 32 && __high2float(*total) == 16);
}

struct Row {
  int values[8];
};
__constant__ int factor = 3;

__device__ __noinline__ int spoil(Row row, int index) {
  row.values[index] *= factor;
  return row.values[index] + row.values[7 - index];
}

// Each thread has a copy of its own, and so has each call.
__global__ void structs(Row row) {
  int index = threadIdx.x % 8;
  row.values[index] += 10;
  __syncwarp();
  assert(spoil(row, index) == 34 && row.values[index] == 11);
}

// CHECK: 7 -8000000000 2.50 text |  x| 100%
__global__ void prints(int one) {
  char *text = (char *)malloc(5);
  memcpy(text, "text", 5);
  printf("%d %lld %.2f %s |%*c| 100%%\n", 7, -8000000000ll, 2.5f, text, 3, 'x');
  free(text);
  // ASSERT: device-library.cu:[[#@LINE+2]]: void prints(int): Assertion `one == 1' failed.
  // ASSERT: kernel prints(int) trapped in work-item (0, 0, 0)
  assert(one == 1);
}

int main(int one, char **) {
  prints<<<1, 1>>>(one);
  OK(cudaDeviceSynchronize());
  check_mathematics<float>(1e-6);
  check_mathematics<double>(4e-15);
  check_halves();
  roundings<<<1, 1>>>(one);
  integers<<<1, 1>>>(one);
  assembly<<<1, 32>>>(one, managed<unsigned>(4));
  structs<<<1, 32>>>({1, 1, 1, 1, 1, 1, 1, 1});
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
}
