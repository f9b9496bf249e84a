// Thrust's allocator makes buffers of 2, 3 and 4 MiB on a mock of CUDA. The first moves. The second is
// exported, and --match leaves out the third. If the host has no pinned memory left, all stay.
// REQUIRES: cuda-toolkit, full-suite
// RUN: %clang -w -shared -fPIC -I%cuda_root/include %S/Inputs/strict_cuda.c -o %t.so
// DEFINE: %{build} = gpu-memprof-clang++ -std=c++17 -O1 --offload-arch=sm_90 --cuda-host-only -w -c %s -o %t.o $flag && \
// DEFINE:   gpu-memprof-clang++ $flag %t.o -Wl,--no-as-needed %t.so -o %t
// RUN: flag=-fgpu-memprof && %{build} && %profile %t
// RUN: %placement --match candidate -o %t.place %t.prof 2>&1 | FileCheck %s --check-prefix=EXPORT
// EXPORT: Keep 4.00 MiB from main {{.*}}; must stay: --match or --space leaves it out
// EXPORT: Keep 3.00 MiB from candidate {{.*}}; must stay: it was exported to another process
// EXPORT: Move 2.00 MiB from candidate cuda-and-thrust.cu
// RUN: flag=-fgpu-memprof-place=%t.place && %{build} && %t | FileCheck %s
// CHECK: host: 2 MiB
// CHECK-NEXT: device: 3 MiB
// CHECK-NEXT: device: 4 MiB
// RUN: env NO_PINNING=1 %t | FileCheck %s --check-prefix=FULL
// FULL: device: 2 MiB
#include <thrust/device_allocator.h>

static thrust::device_allocator<char> allocator;

static thrust::device_ptr<char> candidate(size_t mib) {
  return allocator.allocate(mib << 20);
}

int main() {
  auto cold = candidate(2), exported = candidate(3), other = allocator.allocate(4 << 20);
  cudaIpcMemHandle_t handle;
  int failed = cudaIpcGetMemHandle(&handle, exported.get()) || cudaGetLastError();
  return failed || cudaFree(cold.get()) || cudaFree(exported.get()) || cudaFree(other.get());
}
