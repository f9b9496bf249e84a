// When the host waited for a stream or a device, and so knew that earlier work was over. Steps are
// those of the use log. Callers hold gpu_lock, except for the keys.
#pragma once

#include "base/compiler.h"

// Keys are never 0. Each device has a null stream of its own, so the third joins one of each.
uint64_t stream_key(const void *stream);
uint64_t device_key(int device);
uint64_t queue_key(int device, uint64_t stream);

void waits_note_work(uint64_t key);
void waits_note_wait(uint64_t key, uint64_t step);
// The first wait for `key` after `step`, or PROF_NEVER.
uint64_t first_wait_after(uint64_t key, uint64_t step);
