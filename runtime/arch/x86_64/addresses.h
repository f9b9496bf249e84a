// The address space of a process, and the zones of it in which the runtime maps memory.
#pragma once

#include <stdint.h>

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS, CACHE_LINE_BYTES = 64, ADDRESS_BITS = 47 };

// The kernel maps nothing from here on, unless a program asks it to.
#define ADDRESS_LIMIT (UINT64_C(1) << ADDRESS_BITS)

// The zones lie above where the kernel puts mappings under `ulimit -s unlimited`, and below where
// it puts position-independent executables.
#define ZONE_INTERNAL UINT64_C(0x400000000000) // The runtime's own data.
#define ZONE_CLASSES UINT64_C(0x420000000000)  // The program's blocks, by size class.
#define ZONE_HUGE UINT64_C(0x4a0000000000)     // The program's blocks that are in no class.
#define ZONE_END UINT64_C(0x540000000000)
