// The part of CUDA's driver API that libcuda.c has, by the names that cuGetProcAddress takes.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { OUT_OF_MEMORY = 2, NOT_FOUND = 500 };
enum { KERNEL_NODE = 0, COPY_NODE = 1, HOST_MEMORY = 1, DEVICE_MEMORY = 2 };

struct config {
  unsigned grid[3], block[3], shared_bytes;
  void *stream, *attributes;
  unsigned attribute_count;
};
struct side {
  size_t x, y, z, level;
  int type;
  void *host, *device, *array, *reserved;
  size_t pitch, height;
};
struct box {
  struct side from, to;
  size_t width, height, depth;
};

// The name, the exported symbol, and the parameters. A kernel's handle is its name.
// clang-format off
#define DRIVER_CALLS(X) \
  X(cuInit, cuInit, unsigned flags) \
  X(cuCtxGetCurrent, cuCtxGetCurrent, void **context) \
  X(cuCtxSetCurrent, cuCtxSetCurrent, void *context) \
  X(cuCtxDestroy, cuCtxDestroy_v2, void *context) \
  X(cuMemAlloc, cuMemAlloc_v2, void **address, size_t bytes) \
  X(cuMemFree, cuMemFree_v2, void *address) \
  X(cuMemMap, cuMemMap, void *address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags) \
  X(cuMemUnmap, cuMemUnmap, void *address, size_t bytes) \
  X(cuMemcpyHtoD, cuMemcpyHtoD_v2, void *to, const void *from, size_t bytes) \
  X(cuMemcpy3DAsync, cuMemcpy3DAsync_v2, const struct box *box, void *stream) \
  X(cuLaunchKernelEx, cuLaunchKernelEx, const struct config *config, const char *kernel, void **arguments, void **extra) \
  X(cuStreamBeginCapture, cuStreamBeginCapture_v2, void *stream, int mode) \
  X(cuStreamEndCapture, cuStreamEndCapture, void *stream, void **graph) \
  X(cuGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, void **instance, void *graph, uint64_t flags) \
  X(cuGraphLaunch, cuGraphLaunch, void *instance, void *stream)
// clang-format on
