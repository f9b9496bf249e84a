// Tells whether all of the program's own code counts its accesses. Only then does a count of 0
// mean that nothing happened.
#pragma once

#include "base/base.h"

// An instrumented translation unit has code at this address.
void instrumented_modules_add_unit(uintptr_t address);

// False until a dump or the exit has looked.
extern atomic_bool all_code_is_instrumented;
