// What the profile fuzzer and its mutator share. An input is a profile and then one more byte.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Gives each record the right checksum. Without this, nearly every mutation would end at that
// check.
void mend_checksums(uint8_t *data, size_t size);
