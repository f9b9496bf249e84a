// Files that the driver searches for a name.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *data; // NULL unless it is a regular file with something in it.
  size_t size;
} mapped_t;

mapped_t map_file(const char *path);
void unmap_file(mapped_t file);
bool contains(mapped_t file, const char *text);
