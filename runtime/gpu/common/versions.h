// Tells apart several versions of one GPU runtime in a process, as when two plugins bring their own.
#pragma once

#include "gpu/common/api.h"

enum { MAX_API_VERSIONS = 8 };

// The one of `versions` that the code at `caller` is linked with.
struct api *api_for_caller(struct api versions[MAX_API_VERSIONS], uintptr_t caller);
