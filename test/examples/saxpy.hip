// y = a * x + y, four times, with a buffer that the author forgot to use.
//
// Each launch reads x and y and writes y, once per element. So over four launches of 1,048,576
// floats x has 4,194,304 accesses, y has 8,388,608, and scratch has none.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(hipError_t status) {
  if (status != hipSuccess) {
    std::fprintf(stderr, "saxpy: %s\n", hipGetErrorString(status));
    std::exit(1);
  }
}

__global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1 << 20, group_size = 256;
  const size_t bytes = n * sizeof(float);
  std::vector<float> host(n, 1.0f);

  float *x, *y, *scratch;
  check(hipMalloc(&x, bytes));
  check(hipMalloc(&y, bytes));
  check(hipMalloc(&scratch, bytes));
  check(hipMemcpy(x, host.data(), bytes, hipMemcpyHostToDevice));
  check(hipMemset(y, 0, bytes));

  for (int step = 0; step < 4; ++step)
    saxpy<<<n / group_size, group_size>>>(2.0f, x, y, n);
  check(hipGetLastError());

  check(hipMemcpy(host.data(), y, bytes, hipMemcpyDeviceToHost));
  std::printf("y[0] = %g, y[%d] = %g\n", host.front(), n - 1, host.back());
  check(hipFree(x));
  check(hipFree(y));
  check(hipFree(scratch));
}
