#include <hip/hip_runtime.h>

__global__ void triad(double *a, const double *b, const double *c, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    a[i] = b[i] + 3 * c[i];
}

void launch_triad(double *a, const double *b, const double *c, int count) {
  triad<<<(count + 255) / 256, 256>>>(a, b, c, count);
}
