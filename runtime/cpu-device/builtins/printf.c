// printf in kernels. A message is gathered piece by piece, as on a GPU, and written in one go.
#include "support.h"

#include <stdio.h>
#include <string.h>

// What may stand between a percent sign and its conversion.
#define MODIFIERS "-+ #.*0123456789hljztL"

struct buffer {
  char *data;
  size_t used, room;
};

// `pieces` holds the format and then each argument, as a length and that many bytes.
struct message {
  FILE *stream;
  struct buffer pieces, text;
  size_t read;
};

static char *make_room(struct buffer *buffer, size_t bytes) {
  if (!buffer->data || buffer->used + bytes > buffer->room) {
    size_t room = 2 * (buffer->used + bytes) + 128;
    char *data = copy_bytes(own_alloc(room), buffer->data, buffer->used);
    own_free(buffer->data, buffer->room);
    *buffer = (struct buffer){data, buffer->used, room};
  }
  return buffer->data + buffer->used;
}

static void append(struct buffer *buffer, const void *data, size_t bytes) {
  copy_bytes(make_room(buffer, bytes), data, bytes);
  buffer->used += bytes;
}

// Each piece ends in a zero, so that any can be read as text.
static void add_piece(struct message *message, const void *data, uint64_t bytes) {
  append(&message->pieces, &bytes, sizeof bytes);
  append(&message->pieces, data, bytes);
  append(&message->pieces, "", 1);
}

static const char *next_piece(struct message *message, uint64_t *bytes) {
  *bytes = 0;
  if (message->read == message->pieces.used)
    return "";
  const char *piece = message->pieces.data + message->read;
  copy_bytes(bytes, piece, sizeof *bytes);
  message->read += sizeof *bytes + *bytes + 1;
  return piece + sizeof *bytes;
}

static uint64_t next_number(struct message *message) {
  uint64_t bytes, number = 0;
  const char *piece = next_piece(message, &bytes);
  copy_bytes(&number, piece, smaller(bytes, sizeof number));
  return number;
}

#define FORMAT(buffer, spec, value)                                                                \
  do {                                                                                             \
    int length = snprintf(NULL, 0, spec, value);                                                   \
    if (length > 0)                                                                                \
      (buffer)->used += snprintf(make_room(buffer, length + 1), length + 1, spec, value);          \
  } while (0)

static void convert(struct message *message, const char *spec, char conversion) {
  uint64_t bytes;
  if (conversion == 's') {
    const char *text = next_piece(message, &bytes);
    FORMAT(&message->text, spec, bytes ? text : "(null)");
    return;
  }
  union {
    uint64_t bits;
    double real;
  } number = {next_number(message)};
  if (strchr("aAeEfFgG", conversion))
    FORMAT(&message->text, spec, number.real);
  else if (strchr("cdiopuxX", conversion))
    FORMAT(&message->text, spec, number.bits);
}

// `format` is just past a percent sign. Returns where the conversion ends.
static const char *format_one(struct message *message, const char *format) {
  struct buffer spec = {0};
  append(&spec, "%", 1);
  for (; *format && strchr(MODIFIERS, *format); ++format) {
    if (*format == '*') {
      int value = next_number(message);
      // A negative precision counts as none.
      if (value < 0 && format[-1] == '.')
        --spec.used;
      else
        FORMAT(&spec, "%d", value);
    } else if (*format != 'L') {
      append(&spec, format, 1);
    }
  }
  append(&spec, format, 1);
  append(&spec, "", 1);
  if (*format == '%')
    append(&message->text, "%", 1);
  else if (*format)
    convert(message, spec.data, *format);
  own_free(spec.data, spec.room);
  return *format ? format + 1 : format;
}

// Returns what printf does.
static uint64_t finish(struct message *message) {
  uint64_t bytes;
  for (const char *format = next_piece(message, &bytes); *format;) {
    if (*format == '%')
      format = format_one(message, format + 1);
    else
      append(&message->text, format++, 1);
  }
  uint64_t length = message->text.used;
  if (length)
    fwrite(message->text.data, 1, length, message->stream);
  own_free(message->pieces.data, message->pieces.room);
  own_free(message->text.data, message->text.room);
  own_free(message, sizeof *message);
  return length;
}

static struct message *begin(FILE *stream) {
  struct message *message = own_alloc(sizeof *message);
  message->stream = stream;
  return message;
}

EXPORT struct message *__cpu_device_printf_begin(void) {
  return begin(stdout);
}

EXPORT struct message *__cpu_device_fprintf_stderr_begin(void) {
  return begin(stderr);
}

EXPORT uint64_t __cpu_device_printf_append_string_n(struct message *message, const char *text,
                                                    uint64_t bytes, uint32_t is_last) {
  add_piece(message, text, text ? bytes : 0);
  return is_last ? finish(message) : (uintptr_t)message;
}

EXPORT uint64_t __cpu_device_printf_append_args(struct message *message, uint32_t count, uint64_t a,
                                                uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                                                uint64_t f, uint64_t g, uint32_t is_last) {
  const uint64_t values[] = {a, b, c, d, e, f, g};
  for (uint32_t i = 0; i < smaller(count, COUNT_OF(values)); ++i)
    add_piece(message, &values[i], sizeof *values);
  return is_last ? finish(message) : (uintptr_t)message;
}

#define SAME_FOR_FPRINTF(name)                                                                     \
  EXPORT __typeof(__cpu_device_printf_##name) __cpu_device_fprintf_##name                          \
      __attribute__((alias("__cpu_device_printf_" #name)))
SAME_FOR_FPRINTF(append_string_n);
SAME_FOR_FPRINTF(append_args);

// CUDA passes the arguments in one block, each aligned to its size. Returns where the next starts.
static const char *add_packed(struct message *message, const char *packed, size_t bytes) {
  packed = (const char *)round_up((uintptr_t)packed, bytes);
  add_piece(message, packed, bytes);
  return packed + bytes;
}

static const char *add_packed_text(struct message *message, const char *packed) {
  const char *const *slot = (const char *const *)round_up((uintptr_t)packed, sizeof *slot);
  add_piece(message, *slot, *slot ? strlen(*slot) + 1 : 0);
  return (const char *)(slot + 1);
}

// Returns the number of arguments, as CUDA's printf does.
EXPORT int __cpu_device_vprintf(const char *format, const char *packed) {
  if (!format)
    return -1;
  struct message *message = begin(stdout);
  add_piece(message, format, strlen(format));
  int count = 0;
  for (const char *at = strchr(format, '%'); at; at = *at ? strchr(at + 1, '%') : NULL) {
    bool is_long = false;
    for (++at; *at && strchr(MODIFIERS, *at); ++at) {
      is_long |= strchr("ljzt", *at) != NULL;
      if (*at == '*') {
        packed = add_packed(message, packed, sizeof(int));
        ++count;
      }
    }
    if (!*at || *at == '%')
      continue;
    is_long |= strchr("aAeEfFgGp", *at) != NULL;
    packed = *at == 's' ? add_packed_text(message, packed)
                        : add_packed(message, packed, is_long ? sizeof(long) : sizeof(int));
    ++count;
  }
  finish(message);
  return count;
}
