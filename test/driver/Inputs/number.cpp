// HIP in a .cpp file, as hipcc takes it. Eight work-items each store once to a block of 32 bytes.
#include <hip/hip_runtime.h>

extern "C" __global__ void number(int *values) {
  values[threadIdx.x] = threadIdx.x;
}

extern "C" void launch_number(int *values) {
  number<<<1, 8>>>(values);
}
