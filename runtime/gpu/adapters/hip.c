// The allocations, copies and sets of HIP 5, 6 and 7, and of the CPU device.
#include "gpu/adapters/driver_wrappers.h"

struct api hip_versions[MAX_API_VERSIONS] = {
    [0 ... MAX_API_VERSIONS - 1] = {"hip", "hipMalloc", HIP_WAVE_SIZE, HIP_UNIT_COUNT,
                                    HIP_SHARED_BYTES_OFFSET,
                                    .registers_offset = HIP_REGISTERS_OFFSET}};
#define API_VERSIONS hip_versions

// clang-format off
ALLOCATE(hipMalloc, MEMORY_DEVICE)
ALLOCATE(hipExtMallocWithFlags, MEMORY_DEVICE, (unsigned, flags))
ALLOCATE(hipMallocManaged, MEMORY_MANAGED, (unsigned, flags))
ALLOCATE(hipHostMalloc, MEMORY_PINNED, (unsigned, flags))
ALLOCATE(hipHostAlloc, MEMORY_PINNED, (unsigned, flags))
ALLOCATE(hipExtHostAlloc, MEMORY_PINNED, (unsigned, flags))
ALLOCATE(hipMallocHost, MEMORY_PINNED)
ALLOCATE(hipMemAllocHost, MEMORY_PINNED)
ALLOCATE_ASYNC(hipMallocAsync, SHARED)
ALLOCATE_ASYNC(hipMallocFromPoolAsync, SHARED, (void *, pool))
ALLOCATE_PITCHED(hipMallocPitch)
ALLOCATE_PITCHED(hipMemAllocPitch, (unsigned, element_bytes))
ALLOCATE_3D(hipMalloc3D)
ALLOCATE_ARRAY(hipMallocArray)
ALLOCATE_ARRAY_3D(hipMalloc3DArray)
ALLOCATE_MIPMAP(hipMallocMipmappedArray)
REGISTER_HOST(hipHostRegister)
MAP_MEMORY(hipMemMap)

FREE(hipFree)
FREE_ASYNC(hipFreeAsync, SHARED)
FREE(hipHostFree)
FREE(hipFreeHost)
FREE(hipHostUnregister)
FREE_ARRAY(hipFreeArray)
FREE_ARRAY(hipArrayDestroy)
FREE_ARRAY(hipFreeMipmappedArray)
UNMAP_MEMORY(hipMemUnmap)

SHARE(hipIpcGetMemHandle)
SHARE(hipMemPoolExportPointer)
ADVISE(hipMemAdvise, (int, advice), (int, device))
ADVISE(hipMemAdvise_v2, (int, advice), (uint64_t, location))
ADVISE(hipMemPrefetchAsync, (int, device), (void *, stream))
ADVISE(hipMemPrefetchAsync_v2, (uint64_t, location), (unsigned, flags), (void *, stream))

// With its variants for streams and for per-thread streams.
#define FAMILY(wrapper, name, ...) \
  wrapper(name, SYNCHRONOUS, ##__VA_ARGS__) wrapper(name##_spt, SYNCHRONOUS, ##__VA_ARGS__) \
  wrapper(name##Async, ON_STREAM, ##__VA_ARGS__) wrapper(name##Async_spt, ON_PER_THREAD_STREAM, ##__VA_ARGS__)
// With its variant for streams.
#define PAIR(wrapper, name, ...) \
  wrapper(name, SYNCHRONOUS, ##__VA_ARGS__) wrapper(name##Async, ON_STREAM, ##__VA_ARGS__)

FAMILY(COPY, hipMemcpy, KIND)
COPY(hipMemcpyWithStream, ON_STREAM, KIND)
PAIR(COPY, hipMemcpyHtoD)
PAIR(COPY, hipMemcpyDtoH)
PAIR(COPY, hipMemcpyDtoD)
PAIR(COPY_PEER, hipMemcpyPeer)
FAMILY(COPY_TO_SYMBOL, hipMemcpyToSymbol)
FAMILY(COPY_FROM_SYMBOL, hipMemcpyFromSymbol)
FAMILY(COPY_2D, hipMemcpy2D)
FAMILY(COPY_3D, hipMemcpy3D, copy_3d)
PAIR(COPY_3D, hipMemcpy3DPeer, copy_3d_peer)
FAMILY(COPY_2D_TO_ARRAY, hipMemcpy2DToArray)
FAMILY(COPY_2D_FROM_ARRAY, hipMemcpy2DFromArray)
COPY_TO_ARRAY(hipMemcpyToArray, SYNCHRONOUS)
COPY_FROM_ARRAY(hipMemcpyFromArray, SYNCHRONOUS)
COPY_FROM_ARRAY(hipMemcpyFromArray_spt, SYNCHRONOUS)
COPY_2D_BETWEEN_ARRAYS(hipMemcpy2DArrayToArray, SYNCHRONOUS)
COPY_BATCH(hipMemcpyBatchAsync)
COPY_3D_BATCH(hipMemcpy3DBatchAsync)

FAMILY(SET, hipMemset, int, 1)
PAIR(SET, hipMemsetD8, unsigned char, 1)
PAIR(SET, hipMemsetD16, unsigned short, 2)
PAIR(SET, hipMemsetD32, int, 4)
FAMILY(SET_2D, hipMemset2D, int, 1)
PAIR(SET_2D, hipMemsetD2D8, unsigned char, 1)
PAIR(SET_2D, hipMemsetD2D16, unsigned short, 2)
PAIR(SET_2D, hipMemsetD2D32, unsigned, 4)
FAMILY(SET_3D, hipMemset3D)
// clang-format on

// The rest has no like in CUDA's runtime API.

// The values of hipMemoryType changed in HIP 6, so an end is what its pointers say, where just one
// of them is set.
static bool is_plain(const struct typed_end *end) {
  return !!end->host + !!end->device + !!end->array == 1;
}

static struct copy_endpoint endpoint_2d(const struct copy_2d_end *end) {
  uintptr_t base = (uintptr_t)end->memory.host | (uintptr_t)end->memory.device;
  return (struct copy_endpoint){(void *)(base + end->y * end->pitch + end->x), end->pitch,
                                .array = end->memory.array};
}

static void copied_2d(struct api *api, const struct copy_2d *copy, void *queue) {
  if (is_plain(&copy->from.memory) && is_plain(&copy->to.memory))
    queue_transfer(
        api,
        COPY_OF(endpoint_2d(&copy->to), endpoint_2d(&copy->from), PLANE(copy->width, copy->height)),
        queue);
  else
    memory_changed_unseen();
}

// clang-format off
CREATE_ARRAY(hipArrayCreate)
CREATE_ARRAY_3D(hipArray3DCreate)

#define COPY_2D_BY_STRUCT(name, timing) \
  timing(name, copied_2d(API, copy, queue), (const struct copy_2d *, copy))
// HIP_MEMCPY3D has another layout in HIP 5 than in HIP 6.
#define COPY_3D_BY_STRUCT(name, timing) timing(name, memory_changed_unseen(), (const void *, copy))
PAIR(COPY_2D_BY_STRUCT, hipMemcpyParam2D)
COPY_2D_BY_STRUCT(hipDrvMemcpy2DUnaligned, SYNCHRONOUS)
PAIR(COPY_3D_BY_STRUCT, hipDrvMemcpy3D)
PAIR(COPY_INTO_ARRAY, hipMemcpyHtoA)
COPY_INTO_ARRAY(hipMemcpyDtoA, SYNCHRONOUS)
PAIR(COPY_OUT_OF_ARRAY, hipMemcpyAtoH)
COPY_OUT_OF_ARRAY(hipMemcpyAtoD, SYNCHRONOUS)
COPY_ARRAY_TO_ARRAY(hipMemcpyAtoA, SYNCHRONOUS)

SIGNAL(hipStreamWriteValue32, uint32_t)
SIGNAL(hipStreamWriteValue64, uint64_t)
SIGNAL(hipStreamWaitValue32, uint32_t, (uint32_t, mask))
SIGNAL(hipStreamWaitValue64, uint64_t, (uint64_t, mask))

// clang-format on
