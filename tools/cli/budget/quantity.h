// Reads amounts as people type them: 1.5 GiB, 512M, 1,000,000, 2e9.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Returns NULL, or what is wrong and how to write it. Only bytes may have a unit.
const char *parse_quantity(const char *text, bool in_bytes, uint64_t *result);
