// Whether the program's calls to malloc reach the runtime.
#pragma once

#include <stdbool.h>

// False if the program has its own malloc, or if libc's comes first. What the runtime allocates for
// the program must then come from that one, since the program's free will get it.
bool owns_malloc(void);
