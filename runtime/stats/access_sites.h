// Numbers access sites and the frames of device code, and writes each to the profile once.
#pragma once

#include "format/schema_sites.h"

#include <stddef.h>

// These take a lock, and return 0 when there is no memory.

uint64_t access_site_on_host(uintptr_t return_address);

// `key` tells it from all others. The frames' offsets are from device_frame_address.
uint64_t access_site_on_device(uint64_t key, const struct prof_frame *frames, size_t depth);

// Returns the address that stands for the frame in a stack. The id and `host_code` of `frame` are
// filled in here.
uint64_t device_frame_address(struct prof_device_frame frame, const char *function,
                              const char *file, uintptr_t host_return_address);
