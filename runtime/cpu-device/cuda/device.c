// The CUDA calls that describe a device and its version.
#include "api/module.h"
#include "architecture.h"
#include "cuda/cuda.h"
#include "settings.h"

enum { CUDA_13 = 13000, STATIC_SHARED_BYTES = 48 << 10, CONSTANT_BYTES = 64 << 10 };
static _Atomic int cuda_version = CUDA_13;

// Each source that the driver builds against CUDA calls it. CUDA numbers the types of memory and of
// nodes as HIP 6 does.
EXPORT void __cpu_device_set_cuda_version(int version) {
  cuda_version = version;
  __cpu_device_set_hip_version(HIP_6_0);
}

bool is_cuda_13(void) {
  return cuda_version >= CUDA_13;
}

CUDA_API cudaRuntimeGetVersion(int *version) {
  return ANSWER(version, cuda_version);
}

CUDA_API cudaDriverGetVersion(int *version) {
  return ANSWER(version, cuda_version);
}

CUDA_API cudaInitDevice(int device, UNUSED unsigned device_flags, UNUSED unsigned flags) {
  REQUIRE_DEVICE(device);
  return hipSuccess;
}

// They steer NVIDIA's profilers, and do nothing without one.
CUDA_API cudaProfilerStart(void) {
  return hipSuccess;
}

CUDA_API cudaProfilerStop(void) {
  return hipSuccess;
}

// A program without kernels sees the driver's default card.
static const struct cpu_module *card(void) {
  static const struct cpu_module usual = {.architecture = "sm_90"};
  const struct cpu_module *first = first_module();
  return compute_capability(first) ? first : &usual;
}

// Initialises the members that both layouts of cudaDeviceProp have.
#define SAME(member) .member = hip.member
#define COMMON_PROPERTIES                                                                          \
  SAME(totalGlobalMem), SAME(regsPerBlock), SAME(memPitch), SAME(maxThreadsPerBlock),              \
      SAME(textureAlignment), SAME(texturePitchAlignment), SAME(multiProcessorCount),              \
      SAME(canMapHostMemory), SAME(concurrentKernels), SAME(pciBusID), SAME(asyncEngineCount),     \
      SAME(unifiedAddressing), SAME(memoryBusWidth), SAME(l2CacheSize),                            \
      SAME(maxThreadsPerMultiProcessor), SAME(streamPrioritiesSupported),                          \
      SAME(regsPerMultiprocessor), SAME(managedMemory), SAME(hostNativeAtomicSupported),           \
      SAME(concurrentManagedAccess), SAME(canUseHostPointerForRegisteredMem),                      \
      SAME(cooperativeLaunch), SAME(maxBlocksPerMultiProcessor), SAME(hostRegisterSupported),      \
      SAME(memoryPoolsSupported), .warpSize = 32, .sharedMemPerBlock = STATIC_SHARED_BYTES,        \
      .totalConstMem = CONSTANT_BYTES, .major = compute_capability(card()) / 10,                   \
      .minor = compute_capability(card()) % 10,                                                    \
      .sharedMemPerMultiprocessor = shared_bytes_of_unit(card()),                                  \
      .sharedMemPerBlockOptin = shared_bytes_of_unit(card())

#define GET_PROPERTIES(call, Properties, ...)                                                      \
  CUDA_API call(Properties *properties, int device) {                                              \
    hipDeviceProp_tR0600 hip;                                                                      \
    TRY(hipGetDevicePropertiesR0600(&hip, device));                                                \
    REQUIRE(properties, hipErrorInvalidValue);                                                     \
    Properties all = {COMMON_PROPERTIES, __VA_ARGS__};                                             \
    copy_bytes(all.name, hip.name, sizeof all.name);                                               \
    copy_bytes(all.uuid, hip.uuid, sizeof all.uuid);                                               \
    copy_bytes(all.maxThreadsDim, cuda_max_group_size, sizeof all.maxThreadsDim);                  \
    copy_bytes(all.maxGridSize, cuda_max_groups, sizeof all.maxGridSize);                          \
    copy_bytes(properties, &all, sizeof all);                                                      \
    return hipSuccess;                                                                             \
  }
GET_PROPERTIES(cudaGetDeviceProperties_v2, cudaDeviceProp12, SAME(clockRate), SAME(memoryClockRate),
               SAME(deviceOverlap))
GET_PROPERTIES(cudaGetDeviceProperties, cudaDeviceProp13, )

// The attributes that are not listed are features that the device lacks, and their limits.
CUDA_API cudaDeviceGetAttribute(int *value, int attribute, int device) {
  enum { LAST_ATTRIBUTE = 147 };
  cudaDeviceProp12 all;
  TRY(cudaGetDeviceProperties_v2(&all, device));
  REQUIRE(attribute > 0 && attribute <= LAST_ATTRIBUTE, hipErrorInvalidValue);
  // clang-format off
#define ROW(name, member) {cudaDevAttr##name, all.member}
  const struct { int attribute, value; } rows[] = {
      ROW(MaxThreadsPerBlock, maxThreadsPerBlock), ROW(MaxBlockDimX, maxThreadsDim[0]),
      ROW(MaxBlockDimY, maxThreadsDim[1]), ROW(MaxBlockDimZ, maxThreadsDim[2]),
      ROW(MaxGridDimX, maxGridSize[0]), ROW(MaxGridDimY, maxGridSize[1]),
      ROW(MaxGridDimZ, maxGridSize[2]), ROW(MaxSharedMemoryPerBlock, sharedMemPerBlock),
      ROW(TotalConstantMemory, totalConstMem), ROW(WarpSize, warpSize), ROW(MaxPitch, memPitch),
      ROW(MaxRegistersPerBlock, regsPerBlock), ROW(ClockRate, clockRate),
      ROW(TextureAlignment, textureAlignment), ROW(GpuOverlap, deviceOverlap),
      ROW(MultiProcessorCount, multiProcessorCount), ROW(CanMapHostMemory, canMapHostMemory),
      ROW(ConcurrentKernels, concurrentKernels), ROW(PciBusId, pciBusID),
      ROW(MemoryClockRate, memoryClockRate), ROW(GlobalMemoryBusWidth, memoryBusWidth),
      ROW(L2CacheSize, l2CacheSize), ROW(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
      ROW(AsyncEngineCount, asyncEngineCount), ROW(UnifiedAddressing, unifiedAddressing),
      ROW(TexturePitchAlignment, texturePitchAlignment), ROW(ComputeCapabilityMajor, major),
      ROW(ComputeCapabilityMinor, minor), ROW(StreamPrioritiesSupported, streamPrioritiesSupported),
      ROW(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
      ROW(MaxRegistersPerMultiprocessor, regsPerMultiprocessor), ROW(ManagedMemory, managedMemory),
      ROW(HostNativeAtomicSupported, hostNativeAtomicSupported),
      ROW(ConcurrentManagedAccess, concurrentManagedAccess),
      ROW(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
      ROW(CooperativeLaunch, cooperativeLaunch),
      ROW(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
      ROW(HostRegisterSupported, hostRegisterSupported),
      ROW(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
      ROW(MemoryPoolsSupported, memoryPoolsSupported),
  };
  // clang-format on
  for (size_t i = 0; i < COUNT_OF(rows); ++i)
    if (rows[i].attribute == attribute)
      return ANSWER(value, rows[i].value);
  return ANSWER(value, 0);
}
