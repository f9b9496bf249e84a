// Encodes and decodes records. It allocates nothing, so the runtime may call it anywhere.
#include "format/record.h"

#include "arch/arch.h"
#include <string.h>

enum { MAX_NUMBER_BYTES = 10 };

ARCH_USES_CRC32C uint32_t prof_checksum(const uint8_t *data, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (; size >= sizeof(uint64_t); data += sizeof(uint64_t), size -= sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, data, sizeof word);
    crc = arch_crc32c_word(crc, word);
  }
  for (; size; data++, size--)
    crc = arch_crc32c_byte(crc, *data);
  return ~crc;
}

void prof_encode_header(uint8_t out[PROF_HEADER_BYTES]) {
  uint32_t version = PROF_VERSION;
  for (int i = 0; i < PROF_MAGIC_BYTES; i++)
    out[i] = PROF_MAGIC[i];
  memcpy(out + PROF_MAGIC_BYTES, &version, sizeof version);
}

static size_t string_count(const struct prof_record *record) {
  size_t count = 0;
  while (count < PROF_MAX_STRINGS && record->strings[count])
    count++;
  return count;
}

size_t prof_encoded_bound(const struct prof_record *record) {
  size_t words = (record->fields_bytes + record->row_count * record->row_bytes) / sizeof(uint64_t);
  size_t bytes = PROF_FRAME_BYTES + (5 + words) * MAX_NUMBER_BYTES;
  for (size_t i = 0, count = string_count(record); i < count; i++)
    bytes += MAX_NUMBER_BYTES + strlen(record->strings[i]) + 1;
  return bytes;
}

static uint8_t *put_number(uint8_t *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (uint8_t)(value | 0x80);
  *out++ = (uint8_t)value;
  return out;
}

static uint8_t *put_numbers(uint8_t *out, const uint64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    out = put_number(out, values[i]);
  return out;
}

size_t prof_encode(const struct prof_record *record, uint8_t *out) {
  size_t field_count = record->fields_bytes / sizeof(uint64_t);
  size_t row_width = record->row_bytes / sizeof(uint64_t);
  size_t strings = string_count(record);
  uint8_t *payload = out + PROF_FRAME_BYTES;

  uint8_t *at = put_number(payload, record->type);
  at = put_numbers(put_number(at, field_count), record->fields, field_count);
  at = put_number(put_number(at, record->row_count), row_width);
  at = put_numbers(at, record->rows, record->row_count * row_width);
  at = put_number(at, strings);
  for (size_t i = 0; i < strings; i++) {
    size_t length = strlen(record->strings[i]);
    at = put_number(at, length);
    memcpy(at, record->strings[i], length + 1);
    at += length + 1;
  }

  uint32_t frame[2] = {(uint32_t)(at - payload), prof_checksum(payload, at - payload)};
  memcpy(out, frame, sizeof frame);
  return at - out;
}

struct cursor {
  const uint8_t *at, *end;
  bool failed;
};

static uint64_t take_number(struct cursor *in) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
    uint8_t byte = *in->at++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  in->failed = true;
  return 0;
}

static void skip_numbers(struct cursor *in, uint64_t count) {
  for (; count && !in->failed; count--)
    take_number(in);
}

static const char *take_string(struct cursor *in) {
  uint64_t length = take_number(in);
  if (in->failed || length >= (uint64_t)(in->end - in->at) || in->at[length]) {
    in->failed = true;
    return "";
  }
  const char *text = (const char *)in->at;
  in->at += length + 1;
  return text;
}

static bool take_payload(struct cursor *in, struct prof_view *view) {
  view->type = take_number(in);
  view->field_count = take_number(in);
  view->fields = in->at;
  skip_numbers(in, view->field_count);

  view->row_count = take_number(in);
  view->row_width = take_number(in);
  view->next_row = in->at;
  uint64_t cells;
  if (__builtin_mul_overflow(view->row_count, view->row_width, &cells) || cells < view->row_count)
    return false;
  skip_numbers(in, cells);

  uint64_t strings = take_number(in);
  for (uint64_t i = 0; i < PROF_MAX_STRINGS; i++)
    view->strings[i] = i < strings ? take_string(in) : "";
  return !in->failed;
}

enum prof_result prof_decode(const uint8_t *data, size_t size, struct prof_view *view) {
  uint32_t frame[2];
  if (size < sizeof frame)
    return PROF_CUT;
  memcpy(frame, data, sizeof frame);
  if (frame[0] > PROF_MAX_PAYLOAD_BYTES)
    return PROF_DAMAGED;
  if (frame[0] > size - sizeof frame)
    return PROF_CUT;
  struct cursor in = {data + sizeof frame, data + sizeof frame + frame[0], false};
  view->encoded_bytes = sizeof frame + frame[0];
  if (prof_checksum(in.at, frame[0]) != frame[1] || !take_payload(&in, view))
    return PROF_DAMAGED;
  return PROF_OK;
}

bool prof_read_head(const uint8_t *data, size_t size, struct prof_head *head) {
  uint32_t length;
  if (size < PROF_FRAME_BYTES)
    return false;
  memcpy(&length, data, sizeof length);
  if (length > size - PROF_FRAME_BYTES)
    return false;
  struct cursor in = {data + PROF_FRAME_BYTES, data + PROF_FRAME_BYTES + length, false};
  head->encoded_bytes = PROF_FRAME_BYTES + length;
  head->type = take_number(&in);
  head->first_field = take_number(&in) ? take_number(&in) : 0;
  return !in.failed;
}

static const uint8_t *read_struct(const uint8_t *at, uint64_t count, uint64_t *out, size_t bytes) {
  size_t known = bytes / sizeof *out;
  memset(out, 0, bytes);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t value = 0;
    int shift = 0;
    do {
      value |= (uint64_t)(*at & 0x7f) << shift;
      shift += 7;
    } while (*at++ >= 0x80);
    if (i < known)
      out[i] = value;
  }
  return at;
}

void prof_read_fields(const struct prof_view *view, void *fields, size_t fields_bytes) {
  read_struct(view->fields, view->field_count, fields, fields_bytes);
}

void prof_read_row(struct prof_view *view, void *row, size_t row_bytes) {
  view->next_row = read_struct(view->next_row, view->row_width, row, row_bytes);
}
