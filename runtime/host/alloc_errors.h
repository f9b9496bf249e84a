// Allocations that cannot be met, and frees of what is no block.
#pragma once

#include "base/call_site.h"

// Ends an allocation as the options say: with NULL and errno, or with a report. `summary` names
// what is wrong with the arguments, of which `value` is one; if it is NULL, `value` bytes were too
// many.
void *allocation_failed(const struct call_site *site, int error, const char *summary,
                        uint64_t value);

// Records a double free, then ends the program as libc would. `site` may be NULL.
_Noreturn void die_of_bad_free(const struct call_site *site, uintptr_t address);
