// Writes a JSON object whose long arrays never have to be in memory all at once.
#include "export/json_stream.h"

#include <math.h>
#include <string.h>

static int write_piece(const char *text, size_t length, void *data) {
  const struct json_stream *stream = data;
  if (!stream->in_html) {
    fwrite_unlocked(text, 1, length, stream->out);
    return 0;
  }
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '<')
      fputs("\\u003c", stream->out);
    else
      putc_unlocked(text[i], stream->out);
  }
  return 0;
}

static void write_with_flags(struct json_stream *stream, json_t *value, size_t flags) {
  size_t spacing = stream->in_html ? JSON_COMPACT : 0;
  json_dump_callback(value, write_piece, stream,
                     JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) | spacing | flags);
  json_decref(value);
}

static void write_value(struct json_stream *stream, json_t *value) {
  write_with_flags(stream, value, 0);
}

static void write_key(struct json_stream *stream, const char *key) {
  fprintf(stream->out, "%s\n\"%s\": ", stream->has_member ? "," : "{", key);
  stream->has_member = true;
}

void stream_member(struct json_stream *stream, const char *key, json_t *value) {
  if (!value)
    return;
  write_key(stream, key);
  write_value(stream, value);
}

void stream_begin_array(struct json_stream *stream, const char *key) {
  write_key(stream, key);
  fputc('[', stream->out);
  stream->has_element = false;
}

static void begin_element(struct json_stream *stream) {
  fputs(stream->has_element ? ",\n" : "\n", stream->out);
  stream->has_element = true;
}

void stream_element(struct json_stream *stream, json_t *value) {
  if (!value)
    return;
  begin_element(stream);
  write_value(stream, value);
}

void stream_spliced_element(struct json_stream *stream, json_t *first, const char *encoded,
                            json_t *last) {
  begin_element(stream);
  fputc('{', stream->out);
  write_with_flags(stream, first, JSON_EMBED);
  fputs(", ", stream->out);
  write_piece(encoded, strlen(encoded), stream);
  fputs(", ", stream->out);
  write_with_flags(stream, last, JSON_EMBED);
  fputc('}', stream->out);
}

void stream_end_array(struct json_stream *stream) {
  fputs(stream->has_element ? "\n]" : "]", stream->out);
}

void stream_end(struct json_stream *stream) {
  fputs("\n}\n", stream->out);
}

void put_count(json_t *object, const char *key, uint64_t count) {
  json_object_set_new_nocheck(object, key, json_count(count));
}

void put_text(json_t *object, const char *key, const char *text) {
  if (text && *text)
    json_object_set_new_nocheck(object, key, json_string(text));
}

json_t *json_count(uint64_t count) {
  return count <= INT64_MAX ? json_integer(count) : json_real(count);
}

json_t *json_counts(const uint64_t *counts, size_t length) {
  json_t *array = json_array();
  for (size_t i = 0; i < length; i++)
    json_array_append_new(array, json_count(counts[i]));
  return array;
}

json_t *json_number(double value) {
  return value == floor(value) && fabs(value) < 0x1p63 ? json_integer(value) : json_real(value);
}
