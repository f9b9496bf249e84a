// Notices libraries that use device memory without any call that the runtime can see.
#pragma once

#include "base/compiler.h"

// Looks at what was loaded since the last call. Call it without gpu_lock.
void libraries_check(void);

// Whether one was seen that launches kernels of its own, or one that may send buffers elsewhere.
extern atomic_bool libraries_launch_unseen, libraries_send_unseen;
