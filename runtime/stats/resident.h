// How much of the process is in physical memory. Both return 0 if /proc cannot be read.
#pragma once

#include "base/compiler.h"

uint64_t resident_bytes(void);
uint64_t peak_resident_bytes(void);
