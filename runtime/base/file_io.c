// Reads and writes files, and prints warnings.
#include "base/file_io.h"

#include "base/reentrancy.h"
#include "profile/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FLUSH_BYTES = 32 << 10, WARNING_BYTES = 1024, READ_BYTES = 16 << 10 };

static THREAD_LOCAL bool holding_warnings;
static char held_warning[WARNING_BYTES];

static void discard_signal(int number) {
  uint64_t mask = UINT64_C(1) << (number - 1);
  syscall(SYS_rt_sigtimedwait, &mask, NULL, &(struct timespec){0}, sizeof mask);
}

size_t write_fully(int fd, const void *data, size_t bytes) {
  uint64_t ours = UINT64_C(1) << (SIGPIPE - 1) | UINT64_C(1) << (SIGXFSZ - 1), mask = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &ours, &mask, sizeof mask);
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
  if (--out->buffer.count > FLUSH_BYTES)
    flush(out);
}

void output_finish(struct output *out) {
  flush(out);
  array_release(&out->buffer);
}

static void print_warning(const char *message) {
  struct output out = {.fd = STDERR_FILENO};
  output_printf(&out, "gpu-memprof: %s\n", message);
  output_finish(&out);
}

static void tell(bool is_warning, const char *format, va_list arguments) {
  int saved_errno = errno;
  bool before = own_work_begin();
  char message[WARNING_BYTES];
  vsnprintf(message, sizeof message, format, arguments);
  if (holding_warnings)
    memcpy(held_warning, message, sizeof message);
  else
    print_warning(message);
  if (is_warning)
    profile_add_note(message);
  own_work_end(before);
  errno = saved_errno;
}

void warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tell(true, format, arguments);
  va_end(arguments);
}

void print_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tell(false, format, arguments);
  va_end(arguments);
}

void warnings_hold(void) {
  holding_warnings = true;
}

void warnings_print_held(void) {
  if (held_warning[0])
    print_warning(held_warning);
  held_warning[0] = '\0';
}
