// Numbers kernels and launches, for all GPU APIs together, and writes their records.
#pragma once

#include "base/compiler.h"
#include "format/schema_gpu.h"

// The id of the kernel with this name. Takes gpu_lock.
uint64_t dispatch_kernel_id(const char *name);

// Gives the launch its id and its time.
void dispatch_number(struct prof_dispatch *dispatch);
uint64_t dispatch_count(void);

void dispatch_write(const struct prof_dispatch *dispatch, const struct prof_dispatch_buffer *rows,
                    size_t row_count);
