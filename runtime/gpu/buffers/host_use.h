// Notices the host's use of a buffer between two kernels that use it. Callers hold gpu_lock.
#pragma once

#include "gpu/buffers/buffers.h"

// From when a kernel has used the buffer, until it is freed.
void host_use_watch(struct buffer *buffer);
void host_use_forget(struct buffer *buffer);

bool host_use_is_watched(void); // Of any buffer.

// Before a launch that may use this buffer, or any. They let go of the lock for a while.
void host_use_sample(struct buffer *buffer);
void host_use_sample_all(void);
