// Reads and writes files with system calls.
#include "base/file_io.h"

#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FLUSH_BYTES = 32 << 10, READ_BYTES = 16 << 10 };

static void discard_signal(int number) {
  uint64_t mask = signal_bit(number);
  syscall(SYS_rt_sigtimedwait, &mask, NULL, &(struct timespec){0}, sizeof mask);
}

size_t write_fully(int fd, const void *data, size_t bytes) {
  uint64_t write_signals = signal_bit(SIGPIPE) | signal_bit(SIGXFSZ), mask = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &write_signals, &mask, sizeof mask);
  size_t done = 0;
  int error = 0;
  while (done < bytes && !error) {
    long count = syscall(SYS_write, fd, (const char *)data + done, bytes - done);
    if (count >= 0)
      done += count;
    else if (errno != EINTR)
      error = errno;
  }
  if (error == EPIPE || error == EFBIG)
    discard_signal(error == EPIPE ? SIGPIPE : SIGXFSZ);
  signals_restore(mask);
  if (error)
    errno = error;
  return done;
}

int open_file(const char *path, int flags) {
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

void close_file(int fd) {
  int saved_errno = errno;
  syscall(SYS_close, fd);
  errno = saved_errno;
}

bool has_spare_descriptor(void) {
  int fd = open_file("/", O_PATH);
  if (fd >= 0)
    close_file(fd);
  return fd >= 0;
}

static void *map_for_reading(int fd, size_t bytes, int sharing) {
  long address = syscall(SYS_mmap, NULL, bytes, PROT_READ, sharing, fd, 0L);
  return address == -1 ? NULL : (void *)address;
}

void *map_file(int fd, size_t bytes) {
  return map_for_reading(fd, bytes, MAP_SHARED);
}

void *map_whole_file(const char *path, int open_flags, size_t *bytes) {
  int fd = open_file(path, O_RDONLY | open_flags);
  if (fd < 0)
    return NULL;
  struct stat status;
  *bytes = fstat(fd, &status) == 0 ? status.st_size : 0;
  void *contents = map_for_reading(fd, *bytes, MAP_PRIVATE);
  close_file(fd);
  return contents;
}

bool read_file(const char *path, struct array *text) {
  int fd = open_file(path, O_RDONLY);
  if (fd < 0)
    return false;
  long count;
  do {
    char *room = array_grow(text, 1, READ_BYTES);
    count = room ? syscall(SYS_read, fd, room, READ_BYTES) : -1;
    if (room)
      text->count -= READ_BYTES - (count > 0 ? count : 0);
  } while (count > 0);
  close_file(fd);
  return count == 0;
}

static void flush(struct output *out) {
  if (write_fully(out->fd, out->buffer.items, out->buffer.count) < out->buffer.count && !out->error)
    out->error = errno;
  out->buffer.count = 0;
}

void output_printf(struct output *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = length > 0 ? array_grow(&out->buffer, 1, length + 1) : NULL;
  if (!room)
    return;
  va_start(arguments, format);
  vsnprintf(room, length + 1, format, arguments);
  va_end(arguments);
  out->buffer.count--; // Drops the terminator.
  if (out->buffer.count > FLUSH_BYTES)
    flush(out);
}

void output_bytes(struct output *out, const void *data, size_t bytes) {
  char *room = array_grow(&out->buffer, 1, bytes);
  if (room)
    memcpy(room, data, bytes);
  else if (!out->error)
    out->error = ENOMEM;
  if (out->buffer.count > FLUSH_BYTES)
    flush(out);
}

void output_finish(struct output *out) {
  flush(out);
  array_release(&out->buffer);
}
