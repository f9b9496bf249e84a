// Kernels have HIP's library: mathematics, halves, printf, malloc and assert. The inverse
// functions are checked against the host's libm, and the rest against values known by heart.
// RUN: %hip_cpu -O1 %s -o %t
// RUN: not --crash %t 2>%t.err | FileCheck %s --match-full-lines --strict-whitespace
// RUN: FileCheck %s --check-prefix=ASSERT <%t.err
#include "Inputs/expect.h"

#include <hip/hip_fp16.h>

#include <cassert>
#include <cmath>

__global__ void mathematics(double half, double *out) {
  float sine, cosine;
  int exponent;
  sincosf(half, &sine, &cosine);
  *out++ = sine * sine + cosine * cosine;
  *out++ = powf(4, half) + rsqrt(half * half) + cbrt(54 * half);
  *out++ = frexp(96 * half, &exponent);
  *out++ = exponent;
  *out++ = sinpi(6 * half) + cospi(half);
  *out++ = erfinv(half);
  *out++ = erfcinv(half * 1e-200);
  *out++ = normcdfinv(half / 20);
  *out++ = erfcx(6 * half);
  *out++ = cyl_bessel_i0(2 * half);
  *out++ = __expf(half) * __logf(exp(2 * half));
  *out++ = norm3d(4 * half, 6 * half, 12 * half);
}

extern "C" __device__ _Float16 __ocml_cvtrtp_f16_f32(float);

__global__ void halves(__half third, float *out) {
  __half2 pair = __hfma2(__floats2half2_rn(4, 9), __floats2half2_rn(1, 2), __floats2half2_rn(0, 7));
  pair = h2sqrt(pair);
  *out++ = __low2float(pair) * 10 + __high2float(pair);
  *out++ = __half2float(third);
  *out++ = __half2float(hexp2(__hadd(third, __hneg(third))));
  *out++ = __ocml_cvtrtp_f16_f32(1 + __half2float(third) / 4096);
  *out++ = __hisnan(hlog(__hneg(third)));
}

__global__ void integers(int zero, int *out) {
  *out++ = __mul24(zero - 3, 5) + __clz(zero) + __popcll(zero - 1ll);
  *out++ = __mulhi(zero + (1 << 30), 12);
  *out++ = __builtin_amdgcn_sbfe(zero + 0xe0, zero + 4, zero + 4);
  *out++ = __builtin_amdgcn_perm(zero + 0x07060504, 0x03020100, 0x0c0d0602);
  *out++ = __builtin_amdgcn_sdot4(zero + 0x010203ff, 0x01010105, 10, false);
  *out = 1 / zero;
}

struct big {
  char tag;
  double values[300];
};

__device__ __attribute__((noinline)) int triangle(int n) {
  volatile int kept = n;
  return n ? triangle(n - 1) + kept : 0;
}

__global__ void memory(bool flag, big given, short small, big *out) {
  big *copy = (big *)malloc(sizeof given);
  *copy = given;
  __syncthreads();
  copy->values[0] = flag + small + triangle(100);
  *out = *copy;
  free(copy);
}

__global__ void print(const char *nothing) {
  int length = printf("[%5d|%-4s|%.2f|%llx|%c|%*d|%%|%s]\n", -42, "ab", 2.5f, 1ull << 40, 'z', 3, 7,
                      nothing);
  printf("%d: %d %d %d %d %d %d %d %d\n", length, blockDim.x, 2, 3, 4, 5, 6, 7, 8);
}
// CHECK:[  -42|ab  |2.50|10000000000|z|  7|%|(null)]
// CHECK-NEXT:45: 1 2 3 4 5 6 7 8

__global__ void insist(int limit) {
  // ASSERT: device-library.hip:[[@LINE+2]]: void insist(int): Device-side assertion `(int)threadIdx.x < limit' failed.
  // ASSERT-NEXT: kernel insist(int) trapped in work-item (3, 0, 0) of group (0, 0, 0)
  assert((int)threadIdx.x < limit);
}

static bool near(double value, double wanted, double tolerance = 1e-13) {
  return std::fabs(value / wanted - 1) < tolerance;
}

int main() {
  double *d = zeros<double>(16);
  mathematics<<<1, 1>>>(0.5, d);
  finish();
  EXPECT(near(d[0], 1, 1e-6) && near(d[1], 7) && d[2] == 0.75 && d[3] == 6 && d[4] == 0);
  EXPECT(near(std::erf(d[5]), 0.5) && near(std::erfc(d[6]), 0.5e-200, 1e-12));
  EXPECT(near(d[7], -1.959963984540054) && near(d[8], std::exp(9) * std::erfc(3)));
  EXPECT(near(d[9], 1.2660658777520084) && near(d[10], std::exp(0.5), 1e-6) && near(d[11], 7));

  // The half nearest to a third is 1365 / 4096, and the one after 1 is 1 + 1 / 1024.
  float *f = zeros<float>(8);
  halves<<<1, 1>>>(__float2half(1.0f / 3), f);
  finish();
  EXPECT(f[0] == 25 && f[1] == 1365.0f / 4096 && f[2] == 1 && f[3] == 1 + 1.0f / 1024 && f[4] == 1);

  int *i = zeros<int>(8);
  integers<<<1, 1>>>(0, i);
  finish();
  EXPECT(i[0] == -15 + 32 + 64 && i[1] == 3 && i[2] == -2 && i[3] == 0x00ff0602);
  EXPECT(i[4] == 10 + 1 + 2 + 3 - 5);

  big given = {'t', {}}, *out = zeros<big>(1);
  given.values[299] = 8;
  memory<<<1, 1>>>(true, given, -51, out);
  finish();
  EXPECT(out->tag == 't' && out->values[0] == 5000 && out->values[299] == 8);

  print<<<1, 1>>>(nullptr);
  insist<<<1, 4>>>(3);
  finish();
}
