// The CPU device answers in the terms of the HIP that the program was built with, and the profiler
// passes those answers on.
// RUN: %hip_cpu -Werror -fgpu-memprof %s -o %t && %profile %t | FileCheck %s -DVERSION=%hip_version
// CHECK: HIP [[VERSION]]
#include "expect.h"

#include <cstring>

#if HIP_VERSION_MAJOR < 6
#define type memoryType
#endif

static void check_properties() {
  hipDeviceProp_t properties;
  OK(hipGetDeviceProperties(&properties, 0));
  EXPECT(!strcmp(properties.name, "gpu-memprof CPU device"));
  EXPECT(!strcmp(properties.gcnArchName, "gfx90a") && properties.warpSize == 64);
  EXPECT(properties.major == 9 && properties.maxThreadsPerBlock == 1024);
  EXPECT(properties.sharedMemPerBlock == 65536 && properties.concurrentManagedAccess);
  EXPECT(properties.arch.hasWarpShuffle && properties.arch.has3dGrid);
  EXPECT(!properties.arch.hasSurfaceFuncs && !properties.arch.hasDynamicParallelism);
  int chosen = -1;
  OK(hipChooseDevice(&chosen, &properties));
  EXPECT(chosen == 0);
}

static hipMemoryType type_of(const void *address) {
  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, address));
  return attributes.type;
}

static hipMemRangeCoherencyMode grain_of(const void *address) {
  hipMemRangeCoherencyMode mode;
  OK(hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, address, 4));
  return mode;
}

static void check_memory_types() {
  int *device, *pinned, *managed, ordinary = 0;
  OK(hipMalloc(&device, 4));
  OK(hipHostMalloc(&pinned, 4));
  OK(hipMallocManaged(&managed, 4));
  EXPECT(type_of(device) == hipMemoryTypeDevice && type_of(pinned) == hipMemoryTypeHost);
#if HIP_VERSION_MAJOR >= 6
  EXPECT(type_of(managed) == hipMemoryTypeManaged);
  EXPECT(type_of(&ordinary) == hipMemoryTypeUnregistered);
#else
  hipPointerAttribute_t attributes;
  FAILS(hipPointerGetAttributes(&attributes, &ordinary), hipErrorInvalidValue);
#endif
  EXPECT(grain_of(device) == hipMemRangeCoherencyModeCoarseGrain);
  EXPECT(grain_of(managed) == hipMemRangeCoherencyModeFineGrain);
  OK(hipMemAdvise(managed, 4, hipMemAdviseSetCoarseGrain, 0));
  EXPECT(grain_of(managed) == hipMemRangeCoherencyModeCoarseGrain);
}

__global__ void tell_wave_size(int *size) {
  *size = warpSize;
}

static void check_launch() {
  int *size = zeros<int>(1);
#if HIP_VERSION_MAJOR >= 7
  hipLaunchConfig_t config = {dim3(1), dim3(1), 0, nullptr, nullptr, 0};
  OK(hipLaunchKernelEx(&config, tell_wave_size, size));
#else
  tell_wave_size<<<1, 1>>>(size);
#endif
  finish();
  EXPECT(*size == 64);
}

static void check_lookup_by_name() {
#if HIP_VERSION >= 60200000
  decltype(hipGetDeviceProperties) *get;
  hipDriverProcAddressQueryResult result;
  hipDeviceProp_t properties;
  OK(hipGetProcAddress("hipGetDeviceProperties", (void **)&get, 600, 0, &result));
  OK(get(&properties, 0));
  EXPECT(!strcmp(properties.gcnArchName, "gfx90a") && result == HIP_GET_PROC_ADDRESS_SUCCESS);
  FAILS(hipGetProcAddress("hipAbsent", (void **)&get, 600, 0, &result), hipErrorInvalidValue);
  EXPECT(result == HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
#endif
}

int main() {
  check_lookup_by_name();
  check_properties();
  check_memory_types();
  check_launch();
  int version;
  OK(hipRuntimeGetVersion(&version));
  EXPECT(version == HIP_VERSION);
  printf("HIP %d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
}
