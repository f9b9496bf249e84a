// Runs a = b + 3c twice, over arrays of 1 MiB.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

void launch_triad(double *a, const double *b, const double *c, int count);

int main() {
  const int count = 131072, bytes = count * sizeof(double);
  std::vector<double> host(count, 2);
  double *a, *b, *c;
  bool failed = hipMalloc(&a, bytes);
  failed |= hipMalloc(&b, bytes);
  failed |= hipMalloc(&c, bytes);
  failed |= hipMemcpy(b, host.data(), bytes, hipMemcpyHostToDevice);
  failed |= hipMemcpy(c, host.data(), bytes, hipMemcpyHostToDevice);
  for (int round = 0; round < 2 && !failed; ++round)
    launch_triad(a, b, c, count);
  failed |= hipMemcpy(host.data(), a, bytes, hipMemcpyDeviceToHost);
  printf("a[%d] = %g\n", count - 1, host.back());
  return failed || hipFree(a) || hipFree(b) || hipFree(c);
}
