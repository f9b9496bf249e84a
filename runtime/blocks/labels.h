// Gives a block the program's name for it.
#pragma once

#include "base/compiler.h"

// Labels the innermost block that holds `address`, if there is one.
void label_block(uintptr_t address, const char *label);
