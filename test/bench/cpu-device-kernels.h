// The benchmark's kernels, in one source for HIP and for OpenCL.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define ITEM(axis) ((int)get_local_id(axis))
#define GROUP(axis) ((int)get_group_id(axis))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define KERNEL __global__
#define GLOBAL
#define SHARED __shared__
#define ITEM(axis) ((int)(axis ? threadIdx.y : threadIdx.x))
#define GROUP(axis) ((int)(axis ? blockIdx.y : blockIdx.x))
#define BARRIER() __syncthreads()
#endif

enum { GROUP_SIZE = 256, TILE = 16 };

KERNEL void triad(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int count) {
  int i = GROUP(0) * GROUP_SIZE + ITEM(0);
  if (i < count)
    out[i] = a[i] + 3 * b[i];
}

// Of a + b, for each group.
KERNEL void barrier_sum(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out,
                        int count) {
  SHARED float part[GROUP_SIZE];
  int i = GROUP(0) * GROUP_SIZE + ITEM(0);
  part[ITEM(0)] = i < count ? a[i] + b[i] : 0;
  for (int step = GROUP_SIZE / 2; step; step /= 2) {
    BARRIER();
    if (ITEM(0) < step)
      part[ITEM(0)] += part[ITEM(0) + step];
  }
  if (ITEM(0) == 0)
    out[GROUP(0)] = part[0];
}

KERNEL void tiled_product(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out,
                          int side) {
  SHARED float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int x = ITEM(0), y = ITEM(1), column = GROUP(0) * TILE + x, row = GROUP(1) * TILE + y;
  float sum = 0;
  for (int start = 0; start < side; start += TILE) {
    tile_a[y][x] = a[row * side + start + x];
    tile_b[y][x] = b[(start + y) * side + column];
    BARRIER();
    for (int k = 0; k < TILE; ++k)
      sum += tile_a[y][k] * tile_b[k][x];
    BARRIER();
  }
  out[row * side + column] = sum;
}
