// Tells whether all of the program's own code counts its accesses. Only then does a count of 0
// mean that nothing happened.
#pragma once

#include "base/compiler.h"

// An instrumented translation unit has code at this address.
void instrumented_modules_add_unit(uintptr_t address);

// Call it after dlclose.
void instrumented_modules_forget_unloaded(void);

// The prof_measured bits that describe the host. PROF_HAS_ALL_HOST_CODE is not among them until a
// dump or the exit has looked at the modules.
uint64_t host_measured(void);

// From now on, any block may be used by code that is not instrumented.
void instrumented_modules_note_uncounted_code(void);
bool is_in_instrumented_module(uintptr_t address);
