// A HIP source for the CPU device goes through clang's other modes too. The kernel has 8
// work-items that each store once to a block of 32 bytes.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %hip_memprof -Werror -M %s | FileCheck %s --check-prefix=DEPENDS
// DEPENDS: hip/hip_runtime.h
// RUN: %hip_memprof -Werror -O1 -flto=thin -fPIC -save-temps -c %s -o kernel.o 2>&1 | FileCheck %s --check-prefix=TEMPS
// TEMPS: warning: -save-temps is ignored for the CPU device
// RUN: gpu-memprof-clang++ -fgpu-memprof -flto=thin -shared kernel.o -lamdhip64 -o libkernel.so
// RUN: llvm-readelf -d libkernel.so | FileCheck %s --check-prefix=LINK --implicit-check-not=amdhip
// LINK: libgpu-memprof-cpu-device.so
// RUN: gpu-memprof-clang++ -fgpu-memprof ./libkernel.so && %terse ./a.out | FileCheck %s
// CHECK: MIB:{{[0-9]+}}/1/32.00/32/32/8.00/8/8/
#include <hip/hip_runtime.h>

__global__ void number(int *values) {
  values[threadIdx.x] = threadIdx.x;
}

int main() {
  int *values;
  if (hipMalloc(&values, 32) != hipSuccess)
    return 1;
  number<<<1, 8>>>(values);
  return hipFree(values);
}
