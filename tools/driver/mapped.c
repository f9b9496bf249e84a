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
