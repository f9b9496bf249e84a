// A tile of 6 by 10 doubles takes 120 registers, and a group of 1,024 threads can have only 64 each.
// Neither clone spills, in any build. As a function of another unit the tile links.
// REQUIRES: full-suite, cuda-toolkit
// DEFINE: %{cuda} = gpu-memprof-clang++ -O2 --offload-arch=sm_90
// DEFINE: %{spills} = %{cuda} --offload-device-only -c %s -o %t.cubin -DTILE -DKERNEL -Xcuda-ptxas -v
// DEFINE: %{has_none} = FileCheck %s --implicit-check-not='{{[1-9][0-9]* bytes spill}}'
// RUN: %{spills} -fgpu-memprof 2>&1 | %{has_none}
// RUN: %{spills} -fgpu-memprof-detail 2>&1 | %{has_none}
// RUN: %{spills} -fgpu-memprof-naive 2>&1 | %{has_none}
// CHECK: Function properties for tiles__gpu_memprof_lookup
// CHECK-NEXT: 0 bytes spill stores
// CHECK-NEXT: Used {{1[2-9][0-9]|2[0-9][0-9]}} registers
//
// RUN: %{cuda} -fgpu-memprof -fgpu-rdc -c %s -DTILE -o %t.tile.o
// RUN: %{cuda} -fgpu-memprof -fgpu-rdc -c %s -DKERNEL -o %t.kernel.o
// RUN: gpu-memprof-clang++ -fgpu-memprof %t.kernel.o %t.tile.o -o %t
// RUN: llvm-objcopy -O binary -j .nv_fatbin %t - | strings | FileCheck %s --check-prefix=LINKED
// LINKED-DAG: .text.tiles__gpu_memprof_lookup
// LINKED-DAG: .text.bounded__gpu_memprof_lookup
// LINKED-DAG: .text.tile__gpu_memprof_counting
extern "C" __device__ void tile(const double *left, const double *right, double *product,
                                int depth);
extern "C" __device__ void strip(const double *left, const double *right, double *product,
                                 int depth);

template <int rows, int columns>
__device__ __forceinline__ void multiply(const double *left, const double *right, double *product,
                                         int depth) {
  double sums[rows][columns] = {};
  left += threadIdx.y * rows;
  right += threadIdx.x * columns;
#pragma unroll 1
  for (int step = 0; step < depth; step++, left += depth, right += depth) {
#pragma unroll
    for (int cell = 0; cell < rows * columns; cell++)
      sums[cell / columns][cell % columns] += left[cell / columns] * right[cell % columns];
  }
#pragma unroll
  for (int cell = 0; cell < rows * columns; cell++)
    product[cell * blockDim.x + threadIdx.x] = sums[cell / columns][cell % columns];
}

#ifdef TILE
__device__ __attribute__((always_inline)) void tile(const double *left, const double *right,
                                                    double *product, int depth) {
  multiply<6, 10>(left, right, product, depth);
}
#endif

#ifdef KERNEL
extern "C" __global__ void tiles(const double *left, const double *right, double *product,
                                 int depth) {
  tile(left, right, product, depth);
}

int main() {}
#endif

// The strip fits in 32 registers, and its clone does not.
#if defined TILE && !defined KERNEL
__device__ void strip(const double *left, const double *right, double *product, int depth) {
  *product = left[depth] * right[depth];
}
#elif !defined TILE
extern "C" __global__ __launch_bounds__(1024, 2) void bounded(double *all, int depth) {
  strip(all, all, all, depth);
}
#endif
