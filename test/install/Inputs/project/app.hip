// The device side of a user's project.
#include <hip/hip_runtime.h>

int *make_table(int count);

__global__ void twice(int *values) {
  values[threadIdx.x] *= 2;
}

int main() {
  int *table = make_table(100), *values, last = 0;
  (void)hipMalloc(&values, 400);
  (void)hipMemcpy(values, table, 400, hipMemcpyHostToDevice);
  twice<<<1, 100>>>(values);
  (void)hipMemcpy(&last, values + 99, sizeof last, hipMemcpyDeviceToHost);
  (void)hipFree(values);
  delete[] table;
  return last != 198;
}
