// The part of the CUDA runtime API that slow_cuda.c has.
#pragma once

#include <stddef.h>

typedef struct {
  unsigned x, y, z;
} dim3;
typedef struct stream *cudaStream_t;

int cudaMalloc(void **address, size_t bytes);
int cudaFree(void *address);
int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, cudaStream_t stream);
int cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream);
int cudaLaunchKernel(const void *kernel, dim3 grid, dim3 group, void **arguments, size_t shared,
                     cudaStream_t stream);
int cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 group, void **arguments,
                                size_t shared, cudaStream_t stream);
int cudaStreamCreate(cudaStream_t *stream);
int cudaStreamSynchronize(cudaStream_t stream);

// How often anyone has waited for the program's streams, and how much was put into those.
extern int host_waits, queued_work;
extern const void *last_kernel;

// While this is set, the profiler's clones fail to launch, as if they needed too many registers.
extern int refuses_clones;
