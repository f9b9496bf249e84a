// A mock of CUDA's allocators, compiled against the real declarations. It tells what it is asked for.
// Kernels would see pinned memory at another address than the host, and each free takes only its own.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

// Addresses are never touched. Their top bits say what kind they are.
enum kind { DEVICE = 1, HOST, VIEW };
static size_t next_offset;
static cudaError_t last_error;

static cudaError_t make(void **out, size_t bytes, enum kind kind) {
  printf("%s: %zu MiB\n", kind == DEVICE ? "device" : "host", bytes >> 20);
  *out = (void *)((size_t)kind << 40 | next_offset);
  next_offset += bytes;
  return cudaSuccess;
}

static cudaError_t expect_kind(void *address, enum kind kind) {
  return (size_t)address >> 40 == kind ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMalloc(void **out, size_t bytes) {
  return make(out, bytes, DEVICE);
}

cudaError_t cudaHostAlloc(void **out, size_t bytes, unsigned flags) {
  if (!getenv("NO_PINNING") && flags == (cudaHostAllocPortable | cudaHostAllocMapped))
    return make(out, bytes, HOST);
  last_error = cudaErrorMemoryAllocation;
  return last_error;
}

cudaError_t cudaHostGetDevicePointer(void **out, void *host, unsigned flags) {
  *out = (char *)host + ((size_t)(VIEW - HOST) << 40);
  return expect_kind(host, HOST);
}

cudaError_t cudaFree(void *address) {
  return expect_kind(address, DEVICE);
}

cudaError_t cudaFreeHost(void *address) {
  return expect_kind(address, HOST);
}

cudaError_t cudaPeekAtLastError(void) {
  return last_error;
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

const char *cudaGetErrorName(cudaError_t error) {
  return "error";
}

const char *cudaGetErrorString(cudaError_t error) {
  return "error";
}

cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *address) {
  return expect_kind(address, DEVICE);
}
