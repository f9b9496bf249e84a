// The GPU layer's part in checkpoints, dumps and forks.
#pragma once

#include <stdint.h>

// Registers the layer, the first time. A library's constructor may call a GPU API before ours has
// run.
void gpu_start(void);

// Tells what was cached before a fork from what was cached after. Never 0.
extern uint64_t gpu_process_number;
