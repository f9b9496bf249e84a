// Reads the resident size from /proc.
#include "stats/resident.h"

#include "base/file_io.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The number that follows the first `key` near the start of a file, or 0.
static uint64_t number_after(const char *path, const char *key) {
  char text[2048];
  int fd = open_file(path, O_RDONLY);
  if (fd < 0)
    return 0;
  long length = syscall(SYS_read, fd, text, sizeof text - 1);
  close_file(fd);
  text[length > 0 ? length : 0] = '\0';
  const char *at = strstr(text, key);
  if (!at)
    return 0;
  at += strlen(key);
  uint64_t number = 0;
  for (at += strspn(at, " \t"); *at >= '0' && *at <= '9'; at++)
    number = 10 * number + (*at - '0');
  return number;
}

uint64_t resident_bytes(void) {
  return number_after("/proc/self/statm", " ") * PAGE_BYTES;
}

uint64_t peak_resident_bytes(void) {
  return number_after("/proc/self/status", "\nVmHWM:") * 1024;
}
