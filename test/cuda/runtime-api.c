// The calls whose forms differ from HIP's, or between CUDA 12 and 13. The kernel is in a second
// object, and the link, which names the static runtime, finds the device by itself.
// RUN: %cuda_cpu --offload-arch=sm_86 -O1 -c -x cuda -nogpuinc -DLEAN %s -o %t.kernel.o
// RUN: %cuda_cpu -x c -c %s -o %t.o
// RUN: gpu-memprof-clang++ -fno-gpu-memprof %t.o %t.kernel.o -L%cuda_root/lib64 -lcudart_static -o %t
// RUN: %t 2>&1 | FileCheck %s
// RUN: not gpu-memprof-clang++ -fgpu-memprof-device=nvidia %t.o %t.kernel.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix MIXED
// MIXED: error: some objects are built for the CPU device
#ifdef __CUDA__
#include "../device/Inputs/lean_hip.h"

extern "C" __global__ __attribute__((launch_bounds(128))) void add(int *to, int amount) {
  __shared__ volatile int staged[10];
  staged[threadIdx.x % 10] = amount;
  to[threadIdx.x] += staged[0];
}

extern "C" const void *kernel(void) {
  return (const void *)add;
}
#else
#include "../Inputs/check.h"

#include <cuda_runtime_api.h>
#include <string.h>

#define OK(call) REQUIRE((call) == cudaSuccess)
#define FAILS(call, error) REQUIRE((call) == error && cudaGetLastError() == error)
#if CUDART_VERSION >= 13000
#define NO_EDGES NULL,
#define DEVICE_0 (struct cudaMemLocation){cudaMemLocationTypeDevice, 0}, 0
#else
#define NO_EDGES
#define DEVICE_0 0
#endif

const void *kernel(void);
static const dim3 one = {1, 1, 1};

static void describe(void) {
  struct cudaDeviceProp all;
  int value;
  OK(cudaRuntimeGetVersion(&value));
  REQUIRE(value == CUDART_VERSION);
  OK(cudaGetDeviceProperties(&all, 0));
  REQUIRE(all.major == 8 && all.minor == 6 && all.warpSize == 32 && all.maxGridSize[1] == 65535);
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  REQUIRE(value == 99 << 10 && all.sharedMemPerBlock == 48 << 10);

  struct cudaFuncAttributes of_kernel;
  OK(cudaFuncGetAttributes(&of_kernel, kernel()));
  REQUIRE(of_kernel.ptxVersion == 86 && of_kernel.maxThreadsPerBlock == 128);
  REQUIRE(of_kernel.sharedSizeBytes == 40);
  FAILS(cudaFuncSetAttribute(kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize, 99 << 10),
        cudaErrorInvalidValue);
  REQUIRE(strcmp(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation") == 0);
}

// A set of 0x01010101 and then a kernel that adds 2.
static void run_graph(int *values, void **arguments) {
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaGraphNode_t set, add, found;
  struct cudaMemsetParams fill = {values, 0, 1, 1, sizeof(int), 1};
  struct cudaGraphNodeParams call = {cudaGraphNodeTypeKernel,
                                     .kernel = {(void *)kernel(), one, one, 0, arguments}};
  size_t count = 1;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(&set, graph, NULL, 0, &fill));
  OK(cudaGraphAddNode(&add, graph, &set, NO_EDGES 1, &call));
  OK(cudaGraphNodeGetDependencies(add, &found, NO_EDGES & count));
  REQUIRE(found == set && count == 1);
  OK(cudaGraphInstantiate(&instance, graph, 0));
  OK(cudaGraphLaunch(instance, NULL) || cudaDeviceSynchronize());
  REQUIRE(values[0] == 0x01010103);
}

int main(void) {
  describe();
  int *values, amount = 2;
  void *arguments[] = {&values, &amount};
  struct cudaPointerAttributes place;
  OK(cudaMallocManaged((void **)&values, 512, cudaMemAttachGlobal));
  OK(cudaMemPrefetchAsync(values, 512, DEVICE_0, NULL));
  OK(cudaPointerGetAttributes(&place, values + 1));
  REQUIRE(place.type == cudaMemoryTypeManaged && place.hostPointer == values + 1);
  OK(cudaPointerGetAttributes(&place, &amount));
  REQUIRE(place.type == cudaMemoryTypeUnregistered && !place.devicePointer);
  run_graph(values, arguments);

  FAILS(cudaLaunchKernel(kernel(), (dim3){1, 65536, 1}, one, arguments, 0, NULL),
        cudaErrorInvalidConfiguration);
  REQUIRE(cudaLaunchKernel(kernel(), one, (dim3){129, 1, 1}, arguments, 0, NULL));
  // CHECK: lacks cudaFreeArray; avoid that call, or build for a GPU with -fgpu-memprof-device=nvidia
  FAILS(cudaFreeArray(NULL), cudaErrorNotSupported);
}
#endif
