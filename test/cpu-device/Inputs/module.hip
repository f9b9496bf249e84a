// A code object for hipModuleLoad.
#include "builtins.h"

__device__ int bias;

extern "C" __global__ void add(char amount, int *sum) {
  __atomic_fetch_add(sum, amount + bias, __ATOMIC_RELAXED);
}
