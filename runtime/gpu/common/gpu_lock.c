// Defines the lock of the GPU layer.
#include "gpu/common/gpu_lock.h"

struct lock gpu_lock;
