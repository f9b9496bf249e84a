// The HIP calls that choose and describe devices.
#include "api/memory.h"
#include "api/module.h"
#include "settings.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLOCK_KHZ = 1000000, REGISTERS = 65536, ALIGNMENT = 256 };
static const char device_name[] = "gpu-memprof CPU device";

static _Thread_local int chosen_device;
static _Atomic unsigned device_flags[MAX_DEVICES];
static _Atomic bool has_peer_access[MAX_DEVICES][MAX_DEVICES];
static _Atomic size_t limits[] = {1024, 1 << 20, 8 << 20}; // Stack, printf and heap, by hipLimit_t.

int current_device(void) {
  return chosen_device;
}

bool is_device(int device) {
  return device >= 0 && device < settings()->devices;
}

#define REQUIRE_DEVICE(device) REQUIRE(is_device(device), hipErrorInvalidDevice)

HIP_API hipInit(unsigned flags) {
  return noted(flags ? hipErrorInvalidValue : hipSuccess);
}

HIP_API hipRuntimeGetVersion(int *version) {
  return ANSWER(version, HIP_VERSION);
}

HIP_API hipDriverGetVersion(int *version) {
  return ANSWER(version, HIP_VERSION);
}

HIP_API hipGetDeviceCount(int *count) {
  return ANSWER(count, settings()->devices);
}

HIP_API hipGetDevice(int *device) {
  return ANSWER(device, chosen_device);
}

HIP_API hipSetDevice(int device) {
  REQUIRE_DEVICE(device);
  chosen_device = device;
  return hipSuccess;
}

HIP_API hipDeviceGet(hipDevice_t *device, int ordinal) {
  REQUIRE_DEVICE(ordinal);
  return ANSWER(device, ordinal);
}

HIP_API hipChooseDevice(int *device, const hipDeviceProp_t *wanted) {
  REQUIRE(wanted, hipErrorInvalidValue);
  return ANSWER(device, 0);
}

// Waits for a kernel that another thread has launched.
HIP_API hipDeviceSynchronize(void) {
  HOLD(LOCK_LAUNCH);
  return hipSuccess;
}

HIP_API hipDeviceReset(void) {
  HOLD(LOCK_LAUNCH);
  free_all_blocks(chosen_device);
  return hipSuccess;
}

HIP_API hipSetDeviceFlags(unsigned flags) {
  device_flags[chosen_device] = flags;
  return hipSuccess;
}

HIP_API hipGetDeviceFlags(unsigned *flags) {
  return ANSWER(flags, device_flags[chosen_device]);
}

HIP_API hipDeviceGetLimit(size_t *value, enum hipLimit_t limit) {
  REQUIRE((size_t)limit < COUNT_OF(limits), hipErrorUnsupportedLimit);
  return ANSWER(value, limits[limit]);
}

HIP_API hipDeviceSetLimit(enum hipLimit_t limit, size_t value) {
  REQUIRE((size_t)limit < COUNT_OF(limits), hipErrorUnsupportedLimit);
  limits[limit] = value;
  return hipSuccess;
}

// As on AMD's GPUs, caches and banks cannot be changed, and asking is no error.
HIP_API hipDeviceSetCacheConfig(UNUSED hipFuncCache_t choice) {
  return hipSuccess;
}

HIP_API hipDeviceGetCacheConfig(hipFuncCache_t *choice) {
  return ANSWER(choice, hipFuncCachePreferNone);
}

HIP_API hipDeviceSetSharedMemConfig(UNUSED hipSharedMemConfig choice) {
  return hipSuccess;
}

HIP_API hipDeviceGetSharedMemConfig(hipSharedMemConfig *choice) {
  return ANSWER(choice, hipSharedMemBankSizeFourByte);
}

HIP_API hipDeviceCanAccessPeer(int *can, int device, int peer) {
  REQUIRE_DEVICE(device);
  REQUIRE_DEVICE(peer);
  return ANSWER(can, device != peer);
}

HIP_API hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  REQUIRE(is_device(peer) && peer != chosen_device, hipErrorInvalidDevice);
  REQUIRE(!flags, hipErrorInvalidValue);
  REQUIRE(!atomic_exchange(&has_peer_access[chosen_device][peer], true),
          hipErrorPeerAccessAlreadyEnabled);
  return hipSuccess;
}

HIP_API hipDeviceDisablePeerAccess(int peer) {
  REQUIRE_DEVICE(peer);
  REQUIRE(atomic_exchange(&has_peer_access[chosen_device][peer], false),
          hipErrorPeerAccessNotEnabled);
  return hipSuccess;
}

HIP_API hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  REQUIRE(properties, hipErrorInvalidValue);
  REQUIRE_DEVICE(device);
  const struct cpu_module *module = first_module();
  // gfx90a is version 9.0.10, and gfx1030 is 10.3.0.
  unsigned long digits = strtoul(module->architecture + sizeof "gfx" - 1, NULL, 16);
  hipDeviceProp_t all = {
      .totalGlobalMem = settings()->memory_bytes,
      .sharedMemPerBlock = MAX_SHARED_BYTES,
      .maxSharedMemoryPerMultiProcessor = MAX_SHARED_BYTES,
      .totalConstMem = INT32_MAX,
      .regsPerBlock = REGISTERS,
      .warpSize = module->wave_size,
      .maxThreadsPerBlock = MAX_GROUP_SIZE,
      .maxThreadsDim = {MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE},
      .maxGridSize = {INT32_MAX, INT32_MAX, INT32_MAX},
      .maxThreadsPerMultiProcessor = MAX_ITEMS_PER_UNIT,
      .multiProcessorCount = settings()->units,
      .clockRate = CLOCK_KHZ,
      .clockInstructionRate = CLOCK_KHZ,
      .memoryClockRate = CLOCK_KHZ,
      .memoryBusWidth = 64,
      .l2CacheSize = 1 << 20,
      .major = (digits >> 12) * 10 + (digits >> 8) % 16,
      .minor = (digits >> 4) % 16,
      .arch = {.hasGlobalInt32Atomics = 1,
               .hasGlobalFloatAtomicExch = 1,
               .hasSharedInt32Atomics = 1,
               .hasSharedFloatAtomicExch = 1,
               .hasFloatAtomicAdd = 1,
               .hasGlobalInt64Atomics = 1,
               .hasSharedInt64Atomics = 1,
               .hasDoubles = 1,
               .hasWarpVote = 1,
               .hasWarpBallot = 1,
               .hasWarpShuffle = 1,
               .hasThreadFenceSystem = 1,
               .hasSyncThreadsExt = 1,
               .has3dGrid = 1},
      .pciBusID = device,
      .memPitch = INT32_MAX,
      .textureAlignment = ALIGNMENT,
      .texturePitchAlignment = ALIGNMENT,
      .canMapHostMemory = 1,
      .cooperativeLaunch = 1,
      .managedMemory = 1,
      .concurrentManagedAccess = 1,
  };
  copy_bytes(all.name, device_name, sizeof device_name);
  snprintf(all.gcnArchName, sizeof all.gcnArchName, "%s", module->architecture);
#if HIP_VERSION_MAJOR < 6
  all.gcnArch = all.major * 100 + all.minor * 10 + digits % 16;
#endif
  copy_bytes(properties, &all, sizeof all);
  return hipSuccess;
}

HIP_API hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  hipDeviceProp_t all;
  TRY(hipGetDeviceProperties(&all, device));
  // clang-format off
#define ROW(name, answer) {hipDeviceAttribute##name, smaller(answer, INT32_MAX)}
  const struct { hipDeviceAttribute_t attribute; int value; } rows[] = {
      ROW(CanMapHostMemory, 1), ROW(ClockInstructionRate, CLOCK_KHZ), ROW(ClockRate, CLOCK_KHZ),
      ROW(ComputeCapabilityMajor, all.major), ROW(ComputeCapabilityMinor, all.minor),
      ROW(ComputeMode, 0), ROW(ConcurrentKernels, 0), ROW(ConcurrentManagedAccess, 1),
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
  };
  // clang-format on
  for (size_t i = 0; i < COUNT_OF(rows); ++i)
    if (rows[i].attribute == attribute)
      return ANSWER(value, rows[i].value);
  return noted(hipErrorInvalidValue);
}

HIP_API hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
  TRY(hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device));
  return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

HIP_API hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
  REQUIRE_DEVICE(device);
  return ANSWER(bytes, settings()->memory_bytes);
}

HIP_API hipDeviceGetName(char *name, int room, hipDevice_t device) {
  REQUIRE_DEVICE(device);
  REQUIRE(name && room > 0, hipErrorInvalidValue);
  size_t length = smaller(room, sizeof device_name) - 1;
  copy_bytes(name, device_name, length);
  name[length] = 0;
  return hipSuccess;
}

HIP_API hipDeviceGetPCIBusId(char *text, int room, int device) {
  REQUIRE_DEVICE(device);
  REQUIRE(text && room > 0, hipErrorInvalidValue);
  snprintf(text, room, "0000:%02x:00.0", device);
  return hipSuccess;
}
