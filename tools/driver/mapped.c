// Files that the driver searches for a name.
#include "mapped.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct mapped_file map_file(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return (struct mapped_file){0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return (struct mapped_file){0};
  void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  return data == MAP_FAILED ? (struct mapped_file){0} : (struct mapped_file){data, status.st_size};
}

void unmap_file(struct mapped_file file) {
  if (file.data)
    munmap((void *)file.data, file.size);
}

bool starts_with(struct mapped_file file, const char *text) {
  return file.data && file.size >= strlen(text) && memcmp(file.data, text, strlen(text)) == 0;
}

bool contains(struct mapped_file file, const char *text) {
  return file.data && memmem(file.data, file.size, text, strlen(text));
}

struct mapped_file part_of(struct mapped_file file, size_t offset, size_t size) {
  if (offset > file.size || size > file.size - offset)
    return (struct mapped_file){0};
  return (struct mapped_file){file.data + offset, size};
}

bool is_linked_elf(struct mapped_file file) {
  return starts_with(file, ELFMAG) && file.size >= sizeof(Elf64_Ehdr) &&
         ((const Elf64_Ehdr *)file.data)->e_type != ET_REL;
}

static bool has_name_at(struct mapped_file names, size_t offset, const char *name) {
  struct mapped_file found = part_of(names, offset, strlen(name) + 1);
  return found.data && memcmp(found.data, name, found.size) == 0;
}

struct mapped_file elf_section(struct mapped_file file, const char *name) {
  if (!is_linked_elf(file))
    return (struct mapped_file){0};
  const Elf64_Ehdr *header = (const void *)file.data;
  const Elf64_Shdr *sections =
      (const void *)part_of(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)).data;
  if (!sections || header->e_shstrndx >= header->e_shnum)
    return (struct mapped_file){0};
  const Elf64_Shdr *table = &sections[header->e_shstrndx];
  struct mapped_file names = part_of(file, table->sh_offset, table->sh_size);
  for (size_t i = 0; i < header->e_shnum; ++i)
    if (has_name_at(names, sections[i].sh_name, name))
      return part_of(file, sections[i].sh_offset, sections[i].sh_size);
  return (struct mapped_file){0};
}

static const Elf64_Sym *find_symbol(struct mapped_file table, struct mapped_file names,
                                    const char *name) {
  const Elf64_Sym *symbols = (const void *)table.data;
  for (size_t i = 0; i < table.size / sizeof *symbols; ++i)
    if (has_name_at(names, symbols[i].st_name, name))
      return &symbols[i];
  return NULL;
}

const Elf64_Sym *dynamic_symbol(struct mapped_file file, const char *name) {
  return find_symbol(elf_section(file, ".dynsym"), elf_section(file, ".dynstr"), name);
}

const Elf64_Sym *static_symbol(struct mapped_file file, const char *name) {
  return find_symbol(elf_section(file, ".symtab"), elf_section(file, ".strtab"), name);
}
