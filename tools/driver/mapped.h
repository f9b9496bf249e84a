// Files that the driver searches for a name.
#pragma once

#include <elf.h>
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

// Empty unless it lies wholly inside.
struct mapped_file part_of(struct mapped_file file, size_t offset, size_t size);

// A program or a shared library.
bool is_linked_elf(struct mapped_file file);
// Empty or NULL if the file is no such thing, or has none of that name.
struct mapped_file elf_section(struct mapped_file file, const char *name);
const Elf64_Sym *dynamic_symbol(struct mapped_file file, const char *name);
const Elf64_Sym *static_symbol(struct mapped_file file, const char *name);
