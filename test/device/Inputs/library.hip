// The kernels of library.h.
#include "lean_hip.h"
#include "library.h"

#define KERNEL(name, statement)                                                                    \
  extern "C" __global__ void name(int *a, int *b, int n) {                                         \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                                 \
    if (i < n)                                                                                     \
      statement;                                                                                   \
  }

KERNEL(copy, b[i] = a[i])
KERNEL(fill, a[i] = i)
KERNEL(bump, a[i] += 1)
KERNEL(strided, b[i] = a[32 * i])

static void (*const kernels[])(int *, int *, int) = {copy, fill, bump, strided};

const void *kernel_handle(enum kernel kernel) {
  return (const void *)kernels[kernel];
}

void launch_on(void *stream, enum kernel kernel, void *a, void *b, int n) {
  void *arguments[] = {&a, &b, &n};
  OK(hipLaunchKernel(kernel_handle(kernel), (n + GROUP_ITEMS - 1) / GROUP_ITEMS, GROUP_ITEMS,
                     arguments, 0, (hipStream_t)stream));
}

void launch(enum kernel kernel, void *a, void *b, int n) {
  launch_on(nullptr, kernel, a, b, n);
}
