// The blocks and the memory that the program has told the leak scan to take as roots.
#pragma once

#include "leaks/roots.h"

// What a scan has found out about a block, from least to most. Between scans it is the first or the
// last.
enum leak_state { UNREACHED, INDIRECT, POSSIBLE, REACHABLE, IGNORED };

// The block that holds `address` is no leak, and nor is what it points to.
void leaks_ignore_block(uintptr_t address);

// The same for all that this thread allocates between the two. They nest.
void leaks_begin_ignoring(void);
void leaks_end_ignoring(void);

void leaks_add_root(uintptr_t start, uint64_t bytes);
void leaks_remove_root(uintptr_t start, uint64_t bytes);
// For the scan, which holds the registry's lock.
void leaks_scan_added_roots(words_visitor visit);
