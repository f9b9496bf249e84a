// The HIP calls that describe a device.
#include "api/module.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>

enum { CLOCK_KHZ = 1000000, REGISTERS = 65536, ALIGNMENT = 256 };
#define DEVICE_NAME "gpu-memprof CPU device"

// hipDeviceArch_t: all of its 17 bits but for funnel shifts, surfaces and dynamic parallelism.
enum { FEATURES = ((1 << 17) - 1) & ~(1 << 11 | 1 << 14 | 1 << 16) };

struct gfx_version {
  int major, minor, stepping;
};

// gfx90a is version 9.0.10, and gfx1030 is 10.3.0.
static struct gfx_version version_of(const struct cpu_module *module) {
  unsigned long digits = strtoul(module->architecture + sizeof "gfx" - 1, NULL, 16);
  return (struct gfx_version){(digits >> 12) * 10 + (digits >> 8) % 16, (digits >> 4) % 16,
                              digits % 16};
}

// Initialises the members that both layouts of hipDeviceProp_t have.
#define COMMON_PROPERTIES(module, device)                                                          \
  .name = DEVICE_NAME, .totalGlobalMem = settings()->memory_bytes,                                 \
  .sharedMemPerBlock = MAX_SHARED_BYTES, .maxSharedMemoryPerMultiProcessor = MAX_SHARED_BYTES,     \
  .totalConstMem = INT32_MAX, .regsPerBlock = REGISTERS, .warpSize = (module)->wave_size,          \
  .maxThreadsPerBlock = MAX_GROUP_SIZE,                                                            \
  .maxThreadsDim = {MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE},                               \
  .maxGridSize = {INT32_MAX, INT32_MAX, INT32_MAX},                                                \
  .maxThreadsPerMultiProcessor = MAX_ITEMS_PER_UNIT, .multiProcessorCount = settings()->units,     \
  .clockRate = CLOCK_KHZ, .clockInstructionRate = CLOCK_KHZ, .memoryClockRate = CLOCK_KHZ,         \
  .memoryBusWidth = 64, .l2CacheSize = 1 << 20, .major = version_of(module).major,                 \
  .minor = version_of(module).minor, .arch = FEATURES, .pciBusID = (device),                       \
  .memPitch = INT32_MAX, .textureAlignment = ALIGNMENT, .texturePitchAlignment = ALIGNMENT,        \
  .canMapHostMemory = 1, .cooperativeLaunch = 1, .managedMemory = 1, .concurrentManagedAccess = 1, \
  .concurrentKernels = 1

HIP_API hipDeviceGetUuid(char uuid[16], int device) {
  REQUIRE(uuid, hipErrorInvalidValue);
  REQUIRE_DEVICE(device);
  char text[17];
  snprintf(text, sizeof text, "%016x", device + 1);
  copy_bytes(uuid, text, sizeof text - 1);
  return hipSuccess;
}

HIP_API hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *properties, int device) {
  REQUIRE(properties, hipErrorInvalidValue);
  REQUIRE_DEVICE(device);
  const struct cpu_module *module = first_module();
  struct gfx_version version = version_of(module);
  hipDeviceProp_tR0000 all = {
      COMMON_PROPERTIES(module, device),
      .gcnArch = version.major * 100 + version.minor * 10 + version.stepping,
  };
  snprintf(all.gcnArchName, sizeof all.gcnArchName, "%s", module->architecture);
  copy_bytes(properties, &all, sizeof all);
  return hipSuccess;
}

// HIP 5's name for it. Later headers turn this name into the next function's.
HIP_API hipGetDeviceProperties(hipDeviceProp_tR0000 *properties, int device) {
  return hipGetDevicePropertiesR0000(properties, device);
}

HIP_API hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
  REQUIRE(properties, hipErrorInvalidValue);
  REQUIRE_DEVICE(device);
  const struct cpu_module *module = first_module();
  hipDeviceProp_tR0600 all = {
      COMMON_PROPERTIES(module, device),
      .deviceOverlap = 1,
      .asyncEngineCount = 2,
      .unifiedAddressing = 1,
      .streamPrioritiesSupported = 1,
      .sharedMemPerMultiprocessor = MAX_SHARED_BYTES,
      .sharedMemPerBlockOptin = MAX_SHARED_BYTES,
      .regsPerMultiprocessor = REGISTERS,
      .maxBlocksPerMultiProcessor = MAX_GROUPS_PER_UNIT,
      .hostNativeAtomicSupported = 1,
      .canUseHostPointerForRegisteredMem = 1,
      .hostRegisterSupported = 1,
      .memoryPoolsSupported = 1,
  };
  TRY(hipDeviceGetUuid(all.uuid, device));
  snprintf(all.gcnArchName, sizeof all.gcnArchName, "%s", module->architecture);
  copy_bytes(properties, &all, sizeof all);
  return hipSuccess;
}

HIP_API hipDeviceGetAttribute(int *value, int attribute, int device) {
  hipDeviceProp_tR0600 all;
  TRY(hipGetDevicePropertiesR0600(&all, device));
  // clang-format off
#define ROW(name, answer) {hipDeviceAttribute##name, smaller(answer, INT32_MAX)}
  const struct { int attribute; int value; } rows[] = {
      ROW(CanMapHostMemory, 1), ROW(ClockInstructionRate, CLOCK_KHZ), ROW(ClockRate, CLOCK_KHZ),
      ROW(ComputeCapabilityMajor, all.major), ROW(ComputeCapabilityMinor, all.minor),
      ROW(ComputeMode, 0), ROW(ConcurrentKernels, 1), ROW(ConcurrentManagedAccess, 1),
      ROW(CooperativeLaunch, 1), ROW(CooperativeMultiDeviceLaunch, 0),
      ROW(DirectManagedMemAccessFromHost, 0), ROW(EccEnabled, 0), ROW(ImageSupport, 0),
      ROW(Integrated, 0), ROW(IsMultiGpuBoard, 0), ROW(KernelExecTimeout, 0),
      ROW(L2CacheSize, all.l2CacheSize), ROW(ManagedMemory, 1),
      ROW(MaxBlockDimX, MAX_GROUP_SIZE), ROW(MaxBlockDimY, MAX_GROUP_SIZE),
      ROW(MaxBlockDimZ, MAX_GROUP_SIZE), ROW(MaxBlocksPerMultiProcessor, MAX_GROUPS_PER_UNIT),
      ROW(MaxGridDimX, INT32_MAX), ROW(MaxGridDimY, INT32_MAX), ROW(MaxGridDimZ, INT32_MAX),
      ROW(MaxPitch, all.memPitch), ROW(MaxRegistersPerBlock, REGISTERS),
      ROW(MaxRegistersPerMultiprocessor, REGISTERS), ROW(MaxSharedMemoryPerBlock, MAX_SHARED_BYTES),
      ROW(MaxSharedMemoryPerMultiprocessor, MAX_SHARED_BYTES), ROW(MaxThreadsPerBlock, MAX_GROUP_SIZE),
      ROW(MaxThreadsPerMultiProcessor, MAX_ITEMS_PER_UNIT), ROW(MemoryBusWidth, all.memoryBusWidth),
      ROW(MemoryClockRate, CLOCK_KHZ), ROW(MemoryPoolsSupported, 1),
      ROW(MultiprocessorCount, all.multiProcessorCount), ROW(PageableMemoryAccess, 0),
      ROW(PageableMemoryAccessUsesHostPageTables, 0), ROW(PciBusId, device), ROW(PciDeviceId, 0),
      ROW(PciDomainID, 0), ROW(PhysicalMultiProcessorCount, all.multiProcessorCount),
      ROW(SharedMemPerBlockOptin, MAX_SHARED_BYTES), ROW(SharedMemPerMultiprocessor, MAX_SHARED_BYTES),
      ROW(StreamPrioritiesSupported, 1), ROW(TextureAlignment, ALIGNMENT),
      ROW(TexturePitchAlignment, ALIGNMENT), ROW(TotalConstantMemory, all.totalConstMem),
      ROW(TotalGlobalMem, all.totalGlobalMem), ROW(UnifiedAddressing, 1), ROW(WarpSize, all.warpSize),
      ROW(AsicRevision, 0), ROW(AsyncEngineCount, 2), ROW(CanUseHostPointerForRegisteredMem, 1),
      ROW(CanUseStreamWaitValue, 0), ROW(DeviceOverlap, 1), ROW(FineGrainSupport, 1),
      ROW(HostNativeAtomicSupported, 1), ROW(HostRegisterSupported, 1), ROW(IsLargeBar, 0),
      ROW(NumberOfXccs, 1), ROW(ReservedSharedMemPerBlock, 0),
      ROW(VirtualMemoryManagementSupported, 1), ROW(WallClockRate, CLOCK_KHZ),
  };
  // clang-format on
  for (size_t i = 0; i < COUNT_OF(rows); ++i)
    if (rows[i].attribute == attribute)
      return ANSWER(value, rows[i].value);
  return noted(hipErrorInvalidValue);
}

HIP_API hipDeviceComputeCapability(int *major, int *minor, int device) {
  TRY(hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device));
  return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

HIP_API hipDeviceTotalMem(size_t *bytes, int device) {
  REQUIRE_DEVICE(device);
  return ANSWER(bytes, settings()->memory_bytes);
}

HIP_API hipDeviceGetName(char *name, int room, int device) {
  REQUIRE_DEVICE(device);
  REQUIRE(name && room > 0, hipErrorInvalidValue);
  size_t length = smaller(room, sizeof DEVICE_NAME) - 1;
  copy_bytes(name, DEVICE_NAME, length);
  name[length] = 0;
  return hipSuccess;
}

HIP_API hipDeviceGetPCIBusId(char *text, int room, int device) {
  REQUIRE_DEVICE(device);
  REQUIRE(text && room > 0, hipErrorInvalidValue);
  snprintf(text, room, "0000:%02x:00.0", device);
  return hipSuccess;
}
