// Files that the driver searches for a name.
#include "mapped.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

mapped_t map_file(const char *path) {
  struct stat status;
  int fd =
      stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return (mapped_t){0};
  void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  return data == MAP_FAILED ? (mapped_t){0} : (mapped_t){data, status.st_size};
}

void unmap_file(mapped_t file) {
  if (file.data)
    munmap((void *)file.data, file.size);
}

bool contains(mapped_t file, const char *text) {
  return memmem(file.data, file.size, text, strlen(text));
}
