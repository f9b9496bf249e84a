// The lock of the GPU layer, and its part in checkpoints, dumps and forks.
#pragma once

#include "base/reentrancy.h"

// Guards buffers, kernels, histories and the lists of running launches. It is never held across a
// call into a driver: a stream's callback may want it while that call waits for the stream.
extern struct lock gpu_lock;

// Joins the core, the first time. A library's constructor may call a GPU API before ours has run.
void gpu_start(void);

// Tells what was cached before a fork from what was cached after. Never 0.
extern uint64_t gpu_process_number;
