// Three steps over 4,096 floats. Each `scale` reads `in` and writes `out`, 16,384 bytes of each,
// and each `total` reads `out` and adds 4,096 times to `sum`. `spare` is never used.
// One function's name and the marks' label are text that a page or a spreadsheet might run.
#include <gpu_memprof.h>
#include <hip/hip_runtime.h>

constexpr int items = 4096;

__global__ void scale(float *out, const float *in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 2 * in[i];
}

__global__ void total(float *sum, const float *values) {
  atomicAdd(sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

float *make_spare() asm("</script><b>");
__attribute__((noinline)) float *make_spare() {
  float *spare;
  return hipMalloc(&spare, 1 << 20) == hipSuccess ? spare : nullptr; // </script><b>
}

int main() {
  float *in, *out, *sum, *spare = make_spare();
  (void)hipMalloc(&in, items * sizeof(float));
  (void)hipMalloc(&out, items * sizeof(float));
  (void)hipMalloc(&sum, sizeof(float));
  (void)hipMemset(in, 0, items * sizeof(float));
  for (int step = 0; step < 3; step++) {
    scale<<<items / 256, 256>>>(out, in);
    total<<<items / 64, 64>>>(sum, out);
    (void)hipDeviceSynchronize();
    gpu_memprof_mark("=1+1");
  }
  for (float *buffer : {in, out, sum, spare})
    (void)hipFree(buffer);
}
