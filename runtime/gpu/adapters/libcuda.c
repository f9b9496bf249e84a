// The allocations, copies and sets of libcuda.
#include "gpu/adapters/driver_wrappers.h"
#include "gpu/adapters/libcuda_contexts.h"

#define API_VERSIONS (&libcuda)

static struct copy_endpoint endpoint_2d(const struct copy_2d_end *end) {
  const struct typed_end *memory = &end->memory;
  return libcuda_endpoint(&(struct libcuda_3d_end){{end->x, end->y, 0},
                                                   0,
                                                   memory->type,
                                                   memory->host,
                                                   memory->device,
                                                   memory->array,
                                                   .pitch = end->pitch});
}

// clang-format off
ALLOCATE_ASYNC(cuMemAllocAsync, SHARED)
ALLOCATE_ASYNC(cuMemAllocAsync_ptsz, PER_THREAD)
ALLOCATE_ASYNC(cuMemAllocFromPoolAsync, SHARED, (void *, pool))
ALLOCATE_ASYNC(cuMemAllocFromPoolAsync_ptsz, PER_THREAD, (void *, pool))
MAP_MEMORY(cuMemMap)
CREATE_ARRAY(cuArrayCreate_v2)
CREATE_ARRAY_3D(cuArray3DCreate_v2)
AFTER(cuMipmappedArrayCreate, ARRAY_CREATED(shape->size, levels), (void **, out),
      (const struct array_3d *, shape), (unsigned, levels))

// Unlike those above, these buffers go when their context does.
#undef ALLOCATED
#define ALLOCATED(kind, address, bytes, stream) \
  (memory_allocated(API, call.site, kind, address, bytes, stream), \
   memory_set_context(address, current_context()))
ALLOCATE(cuMemAlloc_v2, MEMORY_DEVICE)
ALLOCATE(cuMemAllocManaged, MEMORY_MANAGED, (unsigned, flags))
ALLOCATE(cuMemAllocHost_v2, MEMORY_PINNED)
ALLOCATE(cuMemHostAlloc, MEMORY_PINNED, (unsigned, flags))
ALLOCATE_PITCHED(cuMemAllocPitch_v2, (unsigned, element_bytes))
REGISTER_HOST(cuMemHostRegister_v2)

FREE(cuMemFree_v2)
FREE_ASYNC(cuMemFreeAsync, SHARED)
FREE_ASYNC(cuMemFreeAsync_ptsz, PER_THREAD)
FREE(cuMemFreeHost)
FREE(cuMemHostUnregister)
FREE_ARRAY(cuArrayDestroy)
FREE_ARRAY(cuMipmappedArrayDestroy)
UNMAP_MEMORY(cuMemUnmap)

SHARE(cuIpcGetMemHandle)
SHARE(cuMemPoolExportPointer)
ADVISE(cuMemAdvise, (int, advice), (int, device))
ADVISE(cuMemAdvise_v2, (int, advice), (uint64_t, location))
ADVISE(cuMemPrefetchAsync, (int, device), (void *, stream))
ADVISE(cuMemPrefetchAsync_ptsz, (int, device), (void *, stream))
ADVISE(cuMemPrefetchAsync_v2, (uint64_t, location), (unsigned, flags), (void *, stream))
ADVISE(cuMemPrefetchAsync_v2_ptsz, (uint64_t, location), (unsigned, flags), (void *, stream))

// With its variant for per-thread streams.
#define BLOCKING(wrapper, name, ...) \
  wrapper(name, SYNCHRONOUS, ##__VA_ARGS__) wrapper(name##_ptds, SYNCHRONOUS, ##__VA_ARGS__)
#define QUEUED(wrapper, name, ...) \
  wrapper(name, ON_STREAM, ##__VA_ARGS__) wrapper(name##_ptsz, ON_PER_THREAD_STREAM, ##__VA_ARGS__)
#define FIRST_FAMILY(wrapper, name) BLOCKING(wrapper, name) QUEUED(wrapper, name##Async)
#define SECOND_FAMILY(wrapper, name) BLOCKING(wrapper, name##_v2) QUEUED(wrapper, name##Async_v2)
#define SETS(wrapper, name, ...) \
  BLOCKING(wrapper, name##_v2, __VA_ARGS__) QUEUED(wrapper, name##Async, __VA_ARGS__)

#define COPY_BETWEEN_CONTEXTS(name, timing) \
  timing(name, COPIED(AT(to), AT(from), LINE(bytes)), (void *, to), (void *, to_context), \
         (const void *, from), (void *, from_context), (size_t, bytes))
#define COPY_PLANE(name, timing) \
  timing(name, COPIED(endpoint_2d(&copy->to), endpoint_2d(&copy->from), PLANE(copy->width, copy->height)), \
         (const struct copy_2d *, copy))
#define COPY_BOX(name, timing) \
  timing(name, queue_transfer(API, transfer_of_libcuda_3d(copy), queue), (const struct libcuda_3d *, copy))

FIRST_FAMILY(COPY, cuMemcpy)
FIRST_FAMILY(COPY_BETWEEN_CONTEXTS, cuMemcpyPeer)
FIRST_FAMILY(COPY_BOX, cuMemcpy3DPeer)
SECOND_FAMILY(COPY, cuMemcpyHtoD)
SECOND_FAMILY(COPY, cuMemcpyDtoH)
SECOND_FAMILY(COPY, cuMemcpyDtoD)
SECOND_FAMILY(COPY_PLANE, cuMemcpy2D)
SECOND_FAMILY(COPY_BOX, cuMemcpy3D)
SECOND_FAMILY(COPY_INTO_ARRAY, cuMemcpyHtoA)
SECOND_FAMILY(COPY_OUT_OF_ARRAY, cuMemcpyAtoH)
BLOCKING(COPY_PLANE, cuMemcpy2DUnaligned_v2)
BLOCKING(COPY_INTO_ARRAY, cuMemcpyDtoA_v2)
BLOCKING(COPY_OUT_OF_ARRAY, cuMemcpyAtoD_v2)
BLOCKING(COPY_ARRAY_TO_ARRAY, cuMemcpyAtoA_v2)

SETS(SET, cuMemsetD8, unsigned char, 1)
SETS(SET, cuMemsetD16, unsigned short, 2)
SETS(SET, cuMemsetD32, unsigned, 4)
SETS(SET_2D, cuMemsetD2D8, unsigned char, 1)
SETS(SET_2D, cuMemsetD2D16, unsigned short, 2)
SETS(SET_2D, cuMemsetD2D32, unsigned, 4)

#define BOTH_STREAMS(wrapper, name, ...) wrapper(name, ##__VA_ARGS__) wrapper(name##_ptsz, ##__VA_ARGS__)
#define BOTH_VERSIONS(wrapper, name, ...) \
  BOTH_STREAMS(wrapper, name, ##__VA_ARGS__) BOTH_STREAMS(wrapper, name##_v2, ##__VA_ARGS__)
BOTH_VERSIONS(COPY_BATCH, cuMemcpyBatchAsync)
BOTH_VERSIONS(COPY_3D_BATCH, cuMemcpy3DBatchAsync)
BOTH_VERSIONS(SIGNAL, cuStreamWriteValue32, uint32_t)
BOTH_VERSIONS(SIGNAL, cuStreamWriteValue64, uint64_t)
BOTH_VERSIONS(SIGNAL, cuStreamWaitValue32, uint32_t)
BOTH_VERSIONS(SIGNAL, cuStreamWaitValue64, uint64_t)
BOTH_VERSIONS(AFTER, cuStreamBatchMemOp, memory_changed_unseen(), (void *, stream), (unsigned, count),
              (void *, operations), (unsigned, flags))
BOTH_STREAMS(AFTER, cuMemBatchDecompressAsync, memory_changed_unseen(), (void *, operations),
             (size_t, count), (unsigned, flags), (size_t *, failed), (void *, stream))
// clang-format on
