// Heat spreads over a plate. The program works, but has two mistakes that docs/tutorial.md finds.
#include <cstdio>
#include <gpu_memprof.h>
#include <hip/hip_runtime.h>
#include <vector>

constexpr int side = 512, cells = side * side;

__global__ void diffuse(float *next, const float *now) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % side, y = i / side;
  bool inside = x > 0 && x < side - 1 && y > 0 && y < side - 1;
  next[i] = inside ? (now[i - 1] + now[i + 1] + now[i - side] + now[i + side]) / 4 : now[i];
}

__global__ void change(float *delta, const float *next, const float *now) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  delta[i] = fabsf(next[i] - now[i]);
}

static float *device_grid(int layers) {
  float *grid = nullptr;
  if (hipMalloc(&grid, layers * cells * sizeof(float)) != hipSuccess)
    abort();
  return grid;
}

static float residual(const float *next, const float *now) {
  float *delta = device_grid(1);
  change<<<cells / 256, 256>>>(delta, next, now);
  std::vector<float> copy(cells);
  (void)hipMemcpy(copy.data(), delta, cells * sizeof(float), hipMemcpyDeviceToHost);
  float sum = 0;
  for (float value : copy)
    sum += value;
  return sum;
}

int main() {
  std::vector<float> plate(cells);
  for (int x = 0; x < side; x++)
    plate[x] = 100;
  float *now = device_grid(1);
  float *next = device_grid(1);
  float *history = device_grid(16);
  (void)hipMemcpy(now, plate.data(), cells * sizeof(float), hipMemcpyHostToDevice);
  float last = 0;
  for (int step = 0; step < 20; step++) {
    diffuse<<<cells / 256, 256>>>(next, now);
    last = residual(next, now);
    std::swap(now, next);
    gpu_memprof_mark("step");
  }
  printf("residual %.0f\n", last);
  for (float *grid : {now, next, history})
    (void)hipFree(grid);
}
