// 64 threads access each buffer through inline PTX alone. Every tier gives the same counts.
// DEFINE: %{check} = %t && %expect %t.prof
// RUN: %cuda_cpu -fgpu-memprof -g -O2 %s -o %t && %profile %{check}
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=lookup %{check}
// RUN: %cuda_cpu -fgpu-memprof-detail -g -O1 %s -o %t && %profile %{check}
// EXPECT-PROFILE: dispatches=2 dispatches.0.measured=true dispatches.1.measured=true
#include "../Inputs/check.h"

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#define OK(call) REQUIRE((call) == cudaSuccess)

__global__ void plain(const int4 *wide, short *narrow, int *total, __half *half) {
  int4 loaded;
  asm volatile("ld.global.nc.v4.s32 {%0, %1, %2, %3}, [%4+16];"
               : "=r"(loaded.x), "=r"(loaded.y), "=r"(loaded.z), "=r"(loaded.w)
               : "l"(wide + threadIdx.x));
  asm volatile("st.relaxed.gpu.u16 [%0], %1;" : : "l"(narrow + threadIdx.x), "h"(short(loaded.w)));
  asm volatile("red.add.s32 [%0], 1;" : : "l"(total) : "memory");
  atomicAdd(half, __float2half(1));
}

__global__ void partial(int *guarded, const int4 *copied, const int4 *ragged) {
  __shared__ int4 tile[64];
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 10; @p st.u32 [%0], %1; }"
               :
               : "l"(guarded + threadIdx.x), "r"(threadIdx.x));
  __pipeline_memcpy_async(tile + threadIdx.x, copied + threadIdx.x, 16, 4);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(unsigned(__cvta_generic_to_shared(tile + threadIdx.x))),
                 "l"(ragged + threadIdx.x), "r"(threadIdx.x % 2 * 8));
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

int main() {
  static int4 *wide, *copied, *ragged;
  static short *narrow;
  static int *total, *guarded;
  static __half *half;
  OK(cudaMalloc(&wide, 1040));  // EXPECT: device.reads=64 device.bytes_read=1024 device.writes=0
  OK(cudaMalloc(&narrow, 128)); // EXPECT: device.reads=0 device.writes=64 device.bytes_written=128
  OK(cudaMalloc(&total, 4));    // EXPECT: device.reads=64 device.writes=64 device.bytes_written=256
  OK(cudaMalloc(&half, 2));     // EXPECT: device.reads=64 device.writes=64 device.bytes_written=128
  plain<<<1, 64>>>(wide, narrow, total, half);

  // The first 10 threads store. All copy 12 bytes and zero 4. Then the odd ones copy 8.
  OK(cudaMalloc(&guarded, 256)); // EXPECT: device.writes=10 device.bytes_written=40
  OK(cudaMalloc(&copied, 1024)); // EXPECT: device.reads=64 device.bytes_read=768
  OK(cudaMalloc(&ragged, 1024)); // EXPECT: device.reads=32 device.bytes_read=256
  partial<<<1, 64>>>(guarded, copied, ragged);
  OK(cudaDeviceSynchronize());
}
