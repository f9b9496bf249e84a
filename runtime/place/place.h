// Device buffers that live in pinned host memory, for HIP and CUDA alike.
#pragma once

#include "abi/call_paths.h"
#include "base/linkage.h"

#include <stddef.h>

// The names of one runtime's functions.
struct runtime_names {
  const char *host_alloc, *host_free, *device_view, *get_device, *peek_error, *take_error;
};

extern VISIBLE PER_THREAD uint64_t place_state __asm__(ABI_PLACE_STATE);

static inline bool is_placing(void) {
  return place_state & ABI_PATH_IS_CHOSEN;
}

// The definition that the program would call without us, or NULL.
void *next_function(const char *name) OWN_NAME(place_next_function);

// Sets `*out` to the address that kernels use. Returns false if the device must hold the buffer.
bool place_buffer(const struct runtime_names *names, void **out, size_t bytes)
    OWN_NAME(place_buffer);

bool is_placed(void *address) OWN_NAME(is_placed);

// Returns false if the buffer is not a placed one.
bool free_placed(const struct runtime_names *names, void *address, int *result)
    OWN_NAME(free_placed);

// A reset frees the current device's buffers, and their addresses may come back as others.
void forget_placed(const struct runtime_names *names) OWN_NAME(forget_placed);
