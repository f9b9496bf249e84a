// The parts of the address space where the runtime maps memory.
//
// They lie above where the kernel puts mappings under `ulimit -s unlimited` and below where it puts
// position-independent executables. Nothing is reserved ahead, so `ulimit -v` sees only real use.
#pragma once

#include "base/base.h"

#define ZONE_INTERNAL UINT64_C(0x400000000000) // The runtime's own data.
#define ZONE_CLASSES UINT64_C(0x420000000000)  // The program's blocks, by size class.
#define ZONE_HUGE UINT64_C(0x4a0000000000)     // The program's blocks that are in no class.
#define ZONE_END UINT64_C(0x540000000000)

static inline bool in_heap_zones(uintptr_t address) {
  return address - ZONE_CLASSES < ZONE_END - ZONE_CLASSES;
}

enum map_result { MAP_DONE, MAP_TAKEN, MAP_NO_MEMORY };

// Maps fresh memory at exactly `address`. Keeps errno.
enum map_result zone_map(uintptr_t address, size_t bytes, int extra_flags);

void zone_unmap(uintptr_t address, size_t bytes);

// Gives the pages back to the kernel; they read as zero afterwards. Keeps errno.
bool zone_discard(uintptr_t address, size_t bytes);

void internal_memory_after_fork(void);
