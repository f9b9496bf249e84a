// The lock of the GPU layer.
#pragma once

#include "base/reentrancy.h"

// Guards buffers, kernels, the use log and the lists of running launches. It is never held across a
// call into a driver: a stream's callback may want it while that call waits for the stream.
extern struct lock gpu_lock;
