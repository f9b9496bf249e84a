// Prints messages, and keeps notes until a checkpoint takes them.
#include "base/log.h"

#include "base/clock.h"
#include "base/file_io.h"
#include "base/fork.h"
#include "base/reentrancy.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 1024, MAX_NOTES = 64 };

static THREAD_LOCAL bool is_holding_warnings;
static char held_warning[MESSAGE_BYTES];

static struct {
  atomic_size_t added;
  size_t taken;
  atomic_bool is_ready[MAX_NOTES];
  uint64_t time_ns[MAX_NOTES];
} notes;
CLEAR_IN_CHILD(notes);
static char note_texts[MAX_NOTES][MESSAGE_BYTES];

void log_note(const char *text) {
  size_t index = notes.added++;
  if (index >= MAX_NOTES)
    return;
  snprintf(note_texts[index], MESSAGE_BYTES, "%s", text);
  notes.time_ns[index] = clock_ns();
  notes.is_ready[index] = true;
}

const char *log_take_note(uint64_t *time_ns) {
  if (notes.taken == MAX_NOTES || !notes.is_ready[notes.taken])
    return NULL;
  *time_ns = notes.time_ns[notes.taken];
  return note_texts[notes.taken++];
}

static void print_line(const char *message) {
  struct output out = {.fd = STDERR_FILENO};
  output_printf(&out, "gpu-memprof: %s\n", message);
  output_finish(&out);
}

static void format_and_print(char message[MESSAGE_BYTES], const char *format, va_list arguments) {
  int saved_errno = errno;
  bool was_own_work = own_work_begin();
  vsnprintf(message, MESSAGE_BYTES, format, arguments);
  if (is_holding_warnings)
    memcpy(held_warning, message, MESSAGE_BYTES);
  else
    print_line(message);
  own_work_end(was_own_work);
  errno = saved_errno;
}

void print_message(const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  format_and_print(message, format, arguments);
  va_end(arguments);
}

void warn(const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  format_and_print(message, format, arguments);
  va_end(arguments);
  log_note(message);
}

void warnings_hold(void) {
  is_holding_warnings = true;
}

void warnings_print_held(void) {
  if (held_warning[0])
    print_line(held_warning);
  held_warning[0] = '\0';
}
