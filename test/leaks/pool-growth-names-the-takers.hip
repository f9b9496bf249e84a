// Each of 5 frames keeps 3 tiles of 2,000,000 bytes and 1 atlas of 9,000,000 from a pool:
// 15,000,000 bytes in 4 buffers. A staging buffer of 500,000 goes back each time, so the first
// mark has 15,500,000 bytes in 5 buffers reserved. The cache stops growing after 2 frames.
// RUN: %hip_memprof -O0 %s -o %t && %profile %t
// RUN: gpu-memprof growth %t.prof | FileCheck %s --implicit-check-not fill_cache
// RUN: gpu-memprof live --mark 1 %t.prof | FileCheck %s --check-prefix LIVE
// RUN: gpu-memprof live %t.prof | FileCheck %s --check-prefix PEAK
#include <gpu_memprof.h>
#include <hip/hip_runtime.h>

static void *cached, *cache[2];

static void *take(size_t bytes, void *spare = nullptr) {
  if (!spare)
    (void)hipMalloc(&spare, bytes);
  gpu_memprof_pool_alloc("textures", spare, bytes);
  return spare;
}

static void fill_cache(int frame) {
  if (frame < 2)
    cache[frame] = malloc(1000);
}

int main() {
  for (int frame = 0; frame < 5; frame++) {
    cached = take(500000, cached);
    for (int tile = 0; tile < 3; tile++)
      take(2000000);
    take(9000000);
    fill_cache(frame);
    gpu_memprof_pool_free("textures", cached);
    gpu_memprof_mark("frame");
  }
}

// CHECK:      Growth in pool memory: 15,000,000 bytes (14.3 MiB) in 4 buffers per iteration
// CHECK:      1. 9,000,000 bytes (8.58 MiB) in 1 buffer per iteration (pool textures)
// CHECK:         main {{.*}}.hip:30
// CHECK:      2. 6,000,000 bytes (5.72 MiB) in 3 buffers per iteration (pool textures)
// CHECK:         main {{.*}}.hip:29
// CHECK:      The same bytes, as the pool takes them

// LIVE:      Live at mark 1 "frame"
// LIVE:      Pool textures
// LIVE-NEXT:   reserved 15,500,000 bytes (14.8 MiB) in 5 buffers
// LIVE-NEXT:   in use 15,000,000 bytes (14.3 MiB) in 4 buffers
// LIVE:      address bytes space state call site
// LIVE-NEXT: 0x{{[0-9a-f]+}} 500,000 device cached main {{.*}}.hip:27
// LIVE-COUNT-3: 2,000,000 device in use main {{.*}}.hip:29
// LIVE-NEXT: 9,000,000 device in use main {{.*}}.hip:30
// LIVE-EMPTY:

// PEAK: Live at the device peak
// PEAK: reserved 75,500,000 bytes (72.0 MiB) in 21 buffers
