// Copies a profile without the records that later ones replace.
#pragma once

#include "base/compiler.h"

// `records` is in a shared mapping of the file. Returns false, with errno set, if it could not
// write them all.
bool write_compacted(int fd, const uint8_t *records, size_t bytes);
