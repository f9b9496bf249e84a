// Turns requests for copies and sets into actions.
#pragma once

#include "graph/graph_abi.h"
#include "queue/action.h"

// A synchronous call is its asynchronous variant with one of these for a stream. They stand for the
// null stream and for the thread's own.
#define SYNCHRONOUS ((hipStream_t)8)
#define SYNCHRONOUS_PER_THREAD ((hipStream_t)9)

hipError_t prepare_copy(struct action *action, const hipMemcpy3DParms *request);
hipError_t prepare_fill(struct action *action, const hipMemsetParams *request);

hipMemcpy3DParms copy_of_bytes(void *to, const void *from, size_t bytes, hipMemcpyKind kind);
hipError_t copy_to_symbol(hipMemcpy3DParms *copy, const void *symbol, const void *from,
                          size_t bytes, size_t offset, hipMemcpyKind kind);
hipError_t copy_from_symbol(hipMemcpy3DParms *copy, void *to, const void *symbol, size_t bytes,
                            size_t offset, hipMemcpyKind kind);
