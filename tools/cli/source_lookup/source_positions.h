// Turns the compiler's positions, which count bytes, into lines and columns that count characters.
#pragma once

#include <stdint.h>

// Keeps the files that it has read. Paths must be interned.
struct source_positions;
struct source_positions *source_positions_new(void);
void source_positions_free(struct source_positions *positions);

// Both count from 1.
struct position {
  uint64_t line, column;
};
struct position position_at(struct source_positions *positions, const char *file, uint64_t offset);

// `byte_column` itself if the file cannot be read.
uint64_t character_column(struct source_positions *positions, const char *file, uint64_t line,
                          uint64_t byte_column);
