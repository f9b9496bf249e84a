// Defines the lock of the GPU layer.
#include "gpu/common/gpu_lock.h"

#include "base/fork.h"

struct lock gpu_lock;

CLEAR_IN_CHILD(gpu_lock);
