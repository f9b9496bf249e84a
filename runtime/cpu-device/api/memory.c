// The HIP calls that allocate, free and describe memory.
#include "api/memory.h"
#include "api/stream.h"
#include "settings.h"

enum { PITCH_ALIGNMENT = 256 };

HIP_API hipExtMallocWithFlags(void **address, size_t bytes, unsigned flags) {
  return noted(allocate_block(address, bytes, DEVICE, flags));
}

HIP_API hipMalloc(void **address, size_t bytes) {
  return hipExtMallocWithFlags(address, bytes, 0);
}

HIP_API hipMallocManaged(void **address, size_t bytes, unsigned flags) {
  REQUIRE(bytes && (flags == hipMemAttachGlobal || flags == hipMemAttachHost),
          hipErrorInvalidValue);
  return noted(allocate_block(address, bytes, MANAGED, flags));
}

HIP_API hipHostMalloc(void **address, size_t bytes, unsigned flags) {
  unsigned contrary = hipHostMallocCoherent | hipHostMallocNonCoherent;
  REQUIRE((flags & contrary) != contrary, hipErrorInvalidValue);
  return noted(allocate_block(address, bytes, PINNED, flags));
}

HIP_API hipHostAlloc(void **address, size_t bytes, unsigned flags) {
  return hipHostMalloc(address, bytes, flags);
}

HIP_API hipExtHostAlloc(void **address, size_t bytes, unsigned flags) {
  return hipHostMalloc(address, bytes, flags);
}

HIP_API hipMallocHost(void **address, size_t bytes) {
  return hipHostMalloc(address, bytes, 0);
}

HIP_API hipMemAllocHost(void **address, size_t bytes) {
  return hipHostMalloc(address, bytes, 0);
}

HIP_API hipMallocPitch(void **address, size_t *pitch, size_t width, size_t height) {
  REQUIRE(pitch, hipErrorInvalidValue);
  size_t bytes;
  *pitch = round_up(width, PITCH_ALIGNMENT);
  REQUIRE(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes), hipErrorOutOfMemory);
  return hipMalloc(address, bytes);
}

HIP_API hipMemAllocPitch(void **address, size_t *pitch, size_t width, size_t height,
                         UNUSED unsigned element_bytes) {
  return hipMallocPitch(address, pitch, width, height);
}

HIP_API hipMalloc3D(hipPitchedPtr *block, hipExtent extent) {
  size_t rows;
  REQUIRE(block, hipErrorInvalidValue);
  REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), hipErrorOutOfMemory);
  block->xsize = extent.width;
  block->ysize = extent.height;
  return hipMallocPitch(&block->ptr, &block->pitch, extent.width, rows);
}

HIP_API hipFree(void *address) {
  return noted(free_block(address, DEVICE | MANAGED | PINNED));
}

HIP_API hipHostFree(void *address) {
  return noted(free_block(address, MANAGED | PINNED));
}

HIP_API hipFreeHost(void *address) {
  return hipHostFree(address);
}

HIP_API hipMallocAsync(void **address, size_t bytes, hipStream_t stream) {
  TRY(require_live_stream(stream));
  return hipMalloc(address, bytes);
}

HIP_API hipFreeAsync(void *address, hipStream_t stream) {
  TRY(require_live_stream(stream));
  return hipFree(address);
}

// A pool keeps no freed memory, so its settings are its only state.
static uint64_t pool_settings[hipMemPoolAttrReleaseThreshold + 1];

HIP_API hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
  REQUIRE(is_device(device), hipErrorInvalidDevice);
  return ANSWER(pool, (hipMemPool_t)pool_settings);
}

HIP_API hipDeviceGetMemPool(hipMemPool_t *pool, int device) {
  return hipDeviceGetDefaultMemPool(pool, device);
}

HIP_API hipMemPoolCreate(hipMemPool_t *pool, const void *properties) {
  REQUIRE(properties, hipErrorInvalidValue);
  return ANSWER(pool, own_alloc(sizeof pool_settings));
}

HIP_API hipMemPoolDestroy(hipMemPool_t pool) {
  REQUIRE(pool && pool != (hipMemPool_t)pool_settings, hipErrorInvalidValue);
  own_free(pool, sizeof pool_settings);
  return hipSuccess;
}

static size_t setting_bytes(unsigned setting) {
  return setting == hipMemPoolAttrReleaseThreshold ? sizeof(uint64_t) : sizeof(int);
}

HIP_API hipMemPoolSetAttribute(hipMemPool_t pool, unsigned setting, void *value) {
  REQUIRE(pool && value, hipErrorInvalidValue);
  REQUIRE(setting < COUNT_OF(pool_settings), hipErrorNotSupported);
  copy_bytes((uint64_t *)pool + setting, value, setting_bytes(setting));
  return hipSuccess;
}

HIP_API hipMemPoolGetAttribute(hipMemPool_t pool, unsigned setting, void *value) {
  REQUIRE(pool && value, hipErrorInvalidValue);
  REQUIRE(setting < COUNT_OF(pool_settings), hipErrorNotSupported);
  copy_bytes(value, (uint64_t *)pool + setting, setting_bytes(setting));
  return hipSuccess;
}

HIP_API hipMemPoolTrimTo(hipMemPool_t pool, UNUSED size_t bytes_to_keep) {
  return noted(pool ? hipSuccess : hipErrorInvalidValue);
}

HIP_API hipMallocFromPoolAsync(void **address, size_t bytes, hipMemPool_t pool,
                               hipStream_t stream) {
  REQUIRE(pool, hipErrorInvalidValue);
  return hipMallocAsync(address, bytes, stream);
}

HIP_API hipHostRegister(void *address, size_t bytes, unsigned flags) {
  REQUIRE(address && bytes, hipErrorInvalidValue);
  return noted(register_block(address, bytes, flags));
}

HIP_API hipHostUnregister(void *address) {
  REQUIRE(address, hipErrorInvalidValue);
  REQUIRE(free_block(address, REGISTERED) == hipSuccess, hipErrorHostMemoryNotRegistered);
  return hipSuccess;
}

HIP_API hipHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  REQUIRE(!flags && block_at(on_host).kind & (PINNED | REGISTERED | MANAGED), hipErrorInvalidValue);
  return ANSWER(on_device, on_host);
}

HIP_API hipHostGetFlags(unsigned *flags, void *address) {
  struct block block = block_at(address);
  REQUIRE(block.kind & (PINNED | REGISTERED), hipErrorInvalidValue);
  return ANSWER(flags, block.flags);
}

HIP_API hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  if (free_bytes)
    *free_bytes = settings()->memory_bytes - bytes_in_use(current_device());
  if (total_bytes)
    *total_bytes = settings()->memory_bytes;
  return hipSuccess;
}

HIP_API hipMemGetAddressRange(void **start, size_t *bytes, void *address) {
  struct block block = block_at(address);
  REQUIRE(block.kind, hipErrorNotFound);
  if (start)
    *start = (void *)block.range.start;
  if (bytes)
    *bytes = block.range.bytes;
  return hipSuccess;
}

HIP_API hipMemPtrGetInfo(void *address, size_t *bytes) {
  struct block block = block_at(address);
  REQUIRE(block.kind, hipErrorInvalidValue);
  return ANSWER(bytes, block.range.bytes);
}

static int memory_type(enum block_kind kind) {
  bool is_on_device = kind & (DEVICE | KERNEL_HEAP);
  if (program_hip_version() < HIP_6_0)
    return is_on_device ? HIP5_MEMORY_DEVICE : HIP5_MEMORY_HOST;
  if (kind == MANAGED)
    return HIP6_MEMORY_MANAGED;
  return is_on_device ? HIP6_MEMORY_DEVICE : HIP6_MEMORY_HOST;
}

HIP_API hipPointerGetAttributes(hipPointerAttribute_t *answer, const void *address) {
  REQUIRE(answer && address, hipErrorInvalidValue);
  struct block block = block_at(address);
  *answer = (hipPointerAttribute_t){.type = HIP6_MEMORY_UNREGISTERED};
  // HIP 5 has no type for ordinary host memory.
  if (!block.kind)
    return noted(program_hip_version() < HIP_6_0 ? hipErrorInvalidValue : hipSuccess);
  bool is_on_host = block.kind & (MANAGED | PINNED | REGISTERED);
  answer->type = memory_type(block.kind);
  answer->device = block.device;
  answer->devicePointer = (void *)address;
  answer->hostPointer = is_on_host ? (void *)address : NULL;
  answer->isManaged = block.kind == MANAGED;
  answer->allocationFlags = block.flags;
  return hipSuccess;
}

// Host and device share all memory, so a hint has nothing to move.
static hipError_t check_hint(const void *address, size_t bytes, int device) {
  struct block block = block_at(address);
  uint64_t room = block.range.start + block.range.bytes - (uintptr_t)address;
  REQUIRE(address && bytes && (!block.kind || bytes <= room), hipErrorInvalidValue);
  REQUIRE(device == hipCpuDeviceId || is_device(device), hipErrorInvalidDevice);
  return hipSuccess;
}

// Coarse or fine grain is kept for a whole block. It changes only what a query answers.
HIP_API hipMemAdvise(const void *address, size_t bytes, int advice, int device) {
  bool sets_grain = advice == hipMemAdviseSetCoarseGrain || advice == hipMemAdviseUnsetCoarseGrain;
  bool names_no_device =
      sets_grain || advice == hipMemAdviseSetReadMostly || advice == hipMemAdviseUnsetReadMostly;
  TRY(check_hint(address, bytes, names_no_device ? 0 : device));
  if (sets_grain)
    set_coarse_grained(address, advice == hipMemAdviseSetCoarseGrain);
  return hipSuccess;
}

HIP_API hipMemRangeGetAttribute(void *value, size_t value_bytes, int attribute, const void *address,
                                size_t bytes) {
  static _Atomic bool was_reported;
  if (attribute != hipMemRangeAttributeCoherencyMode)
    return report_unsupported("hipMemRangeGetAttribute, but for the coherency mode", &was_reported);
  TRY(check_hint(address, bytes, 0));
  struct block block = block_at(address);
  REQUIRE(block.kind && value_bytes == sizeof(int), hipErrorInvalidValue);
  return ANSWER((int *)value, block.is_coarse_grained ? hipMemRangeCoherencyModeCoarseGrain
                                                      : hipMemRangeCoherencyModeFineGrain);
}

HIP_API hipMemPrefetchAsync(const void *address, size_t bytes, int device, hipStream_t stream) {
  TRY(require_stream(stream));
  return check_hint(address, bytes, device);
}

static int device_at(hipMemLocation location) {
  return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

HIP_API hipMemAdvise_v2(const void *address, size_t bytes, int advice, hipMemLocation location) {
  return hipMemAdvise(address, bytes, advice, device_at(location));
}

HIP_API hipMemPrefetchAsync_v2(const void *address, size_t bytes, hipMemLocation location,
                               unsigned flags, hipStream_t stream) {
  REQUIRE(!flags, hipErrorInvalidValue);
  return hipMemPrefetchAsync(address, bytes, device_at(location), stream);
}

HIP_API hipStreamAttachMemAsync(hipStream_t stream, void *address, size_t bytes,
                                UNUSED unsigned flags) {
  TRY(require_stream(stream));
  return check_hint(address, bytes ? bytes : 1, 0);
}
