// The memory from which a program can reach its blocks: data, stacks, registers and mappings.
#pragma once

#include "stacks/sanitizer_common.h"

typedef void (*words_visitor)(const uintptr_t *words, size_t count, bool made_by_driver);

// Reads the list of mappings, and returns false if it cannot. Call roots_close either way.
bool roots_open(void);
void roots_close(void);

// `threads` must be all that are alive. The stacks of those that have ended are left out.
void roots_scan(const struct thread_roots *threads, size_t thread_count, words_visitor visit);

// A forked child's profile knows nothing of the blocks that it inherited, so they are roots too.
void roots_scan_inherited(words_visitor visit);

// Visits the parts of a range that the host can read, and that ever held data.
void roots_scan_range(uintptr_t start, uintptr_t end, bool made_by_driver, words_visitor visit);

// Whether all of a range can be read and written.
bool roots_in_one_mapping(uintptr_t start, uintptr_t end);
