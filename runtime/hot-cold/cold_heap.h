// A heap for cold blocks, on pages that hold nothing else.
#pragma once

#include <stddef.h>

// Returns NULL where the ordinary operator new should serve.
__attribute__((visibility("hidden"))) void *cold_alloc(size_t bytes, size_t alignment);
