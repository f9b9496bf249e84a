// The reachability scan. Callers hold the checkpoint's lock, and `stack_pointer` is where the live
// part of the calling thread's stack starts, with the program's registers saved in it.
#pragma once

#include "heap/live_blocks.h"

// The scan whose result goes into the profile. Only the first call does anything.
void leaks_scan(uintptr_t stack_pointer);
bool leaks_scanned(void);

// Whether some block outside drivers is lost now. It records nothing.
bool leaks_exist(uintptr_t stack_pointer);

// For blocks that are about to go without being freed: those that are lost now stay leaks.
typedef bool (*block_filter)(const struct live_block *block, void *data);
void leaks_scan_doomed(uintptr_t stack_pointer, block_filter is_doomed, void *data);
