// Reads amounts as people type them: 1.5 GiB, 512M, 1,000,000, 2e9.
#pragma once

#include <stdint.h>

// Both take valid UTF-8, and return NULL or what is wrong and how to write it.
const char *parse_bytes(const char *text, uint64_t *bytes);
const char *parse_count(const char *text, uint64_t *count);
