// The HIP calls that allocate, free and describe memory.
#include "api/memory.h"
#include "api/stream.h"
#include "graph/capture.h"
#include "settings.h"

enum { PITCH_ALIGNMENT = 256 };

HIP_API hipExtMallocWithFlags(void **address, size_t bytes, unsigned flags) {
  return noted(allocate_block(address, bytes, DEVICE, flags));
}

HIP_API hipMalloc(void **address, size_t bytes) {
  TRY(require_no_strict_capture());
  return hipExtMallocWithFlags(address, bytes, 0);
}

HIP_API hipMallocManaged(void **address, size_t bytes, unsigned flags) {
  REQUIRE(bytes && (flags == hipMemAttachGlobal || flags == hipMemAttachHost),
          hipErrorInvalidValue);
  TRY(require_no_strict_capture());
  return noted(allocate_block(address, bytes, MANAGED, flags));
}

HIP_API hipHostMalloc(void **address, size_t bytes, unsigned flags) {
  unsigned contrary = hipHostMallocCoherent | hipHostMallocNonCoherent;
  REQUIRE((flags & contrary) != contrary, hipErrorInvalidValue);
  TRY(require_no_strict_capture());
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

// Waits for all work on the block's device, since any of it may use the block.
static hipError_t free_when_idle(void *address, unsigned kinds) {
  struct block block = block_at(address);
  if (block.kind & kinds && block.range.start == (uintptr_t)address)
    synchronize_device(block.device);
  return free_block(address, kinds);
}

HIP_API hipFree(void *address) {
  TRY(require_no_strict_capture());
  return noted(free_when_idle(address, DEVICE | MANAGED | PINNED));
}

HIP_API hipHostFree(void *address) {
  TRY(require_no_strict_capture());
  return noted(free_when_idle(address, MANAGED | PINNED));
}

HIP_API hipFreeHost(void *address) {
  return hipHostFree(address);
}

HIP_API hipMallocAsync(void **address, size_t bytes, hipStream_t handle) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream(&stream, handle));
  if (stream->capture && address && bytes)
    return capture_allocation(stream, address, bytes);
  struct block wanted = {.kind = DEVICE, .device = stream->queue.device};
  return noted(allocate_like(address, bytes, wanted, stream));
}

HIP_API hipFreeAsync(void *address, hipStream_t handle) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream(&stream, handle));
  if (!address)
    return hipSuccess;
  if (stream->capture)
    return capture_free(stream, address);
  struct block *block = hold_block_at(address);
  REQUIRE(block, hipErrorInvalidValue);
  if (!free_held_block(block, stream)) {
    drop_block(block);
    return noted(hipErrorInvalidValue);
  }
  enqueue(&stream->queue, new_command(&(struct action){ACTION_DROP_BLOCK, .block = block}));
  return hipSuccess;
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
  TRY(require_no_strict_capture());
  struct block wanted = {.kind = REGISTERED, .device = current_device(), .flags = flags};
  REQUIRE(register_block(address, bytes, wanted), hipErrorHostMemoryAlreadyRegistered);
  return hipSuccess;
}

HIP_API hipHostUnregister(void *address) {
  REQUIRE(address, hipErrorInvalidValue);
  TRY(require_no_strict_capture());
  REQUIRE(free_when_idle(address, REGISTERED) == hipSuccess, hipErrorHostMemoryNotRegistered);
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
  bool is_on_device = kind & (DEVICE | KERNEL_HEAP | MAPPED);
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
