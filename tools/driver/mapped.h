// Files that the driver searches for a name.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct mapped_file {
  const char *data; // NULL unless it is a regular file with something in it.
  size_t size;
};

struct mapped_file map_file(const char *path);
void unmap_file(struct mapped_file file);
bool starts_with(struct mapped_file file, const char *text);
bool contains(struct mapped_file file, const char *text);
