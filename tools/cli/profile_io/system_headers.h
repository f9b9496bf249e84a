// Tells which of a binary's source files the compiler took as system headers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct system_headers;

// `build_id` and `debug_dirs` find split debug information; `debug_dirs` may be NULL.
struct system_headers *system_headers_read(const char *binary, const char *build_id,
                                           char **debug_dirs);
void system_headers_free(struct system_headers *headers);

// Whether `file` was one in the unit that has the code at `address`. False if that is not recorded.
bool is_system_header(struct system_headers *headers, uint64_t address, const char *file);
// Whether that unit declares `function`, a linkage name, as allocator_types.h says.
bool is_allocator_type(struct system_headers *headers, uint64_t address, const char *function);
