// Which contexts' lost blocks point to which, so that a suppression can take in what a suppressed
// block holds. Only the scan calls these.
#pragma once

#include "heap/live_blocks.h"

// `parent` and `leader` are ids of contexts, as in prof_leak_link. False when there is no memory.
bool leak_links_add(const struct live_block *block, uint64_t parent, uint64_t leader);
void leak_links_write(void);
void leak_links_clear(void);
