// The framing of a profile: a header, then checksummed records. Any prefix is a valid profile.
//
//   file    = "GPUMEMPF" version:u32 record*
//   record  = length:u32 crc32c:u32 payload          (little-endian; both cover the payload)
//   payload = type  n field*n  rows width cell*(rows*width)  k (length byte*length NUL)*k
//
// Numbers in a payload are ULEB128. Fields and cells may be added at the end of a struct within a
// version: a reader drops those it does not know and takes missing ones as 0.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROF_MAGIC "GPUMEMPF"
enum {
  PROF_VERSION = 2,
  PROF_MAGIC_BYTES = 8,
  PROF_HEADER_BYTES = 12,
  PROF_FRAME_BYTES = 8,
  PROF_MAX_PAYLOAD_BYTES = 1 << 28,
  PROF_MAX_STRINGS = 8,
};

// A record to write. `fields` and each row are structs made only of uint64_t.
struct prof_record {
  uint64_t type;
  const void *fields;
  size_t fields_bytes;
  const void *rows;
  size_t row_bytes;
  size_t row_count;
  const char *strings[PROF_MAX_STRINGS]; // Up to the first NULL.
};

// Designators for a struct prof_record.
#define PROF_FIELDS(object) .fields = &(object), .fields_bytes = sizeof(object)
#define PROF_ROWS(array, count) .rows = (array), .row_bytes = sizeof *(array), .row_count = (count)

void prof_encode_header(uint8_t out[PROF_HEADER_BYTES]);

// `out` must hold prof_encoded_bound(record) bytes. Returns how many were used.
size_t prof_encoded_bound(const struct prof_record *record);
size_t prof_encode(const struct prof_record *record, uint8_t *out);

// A record that was read. It points into the bytes given to prof_decode.
struct prof_view {
  uint64_t type;
  size_t encoded_bytes;
  uint64_t field_count, row_count, row_width;
  const uint8_t *fields, *next_row;
  const char *strings[PROF_MAX_STRINGS]; // Missing ones are "".
};

enum prof_result { PROF_OK, PROF_CUT, PROF_DAMAGED };

// Checks the whole record at `data`, so that the two readers below cannot fail.
enum prof_result prof_decode(const uint8_t *data, size_t size, struct prof_view *view);
void prof_read_fields(const struct prof_view *view, void *fields, size_t fields_bytes);
// Call at most view->row_count times.
void prof_read_row(struct prof_view *view, void *row, size_t row_bytes);

struct prof_head {
  uint64_t type, first_field;
  size_t encoded_bytes;
};

// Reads the start of the record at `data`, and checks no more than its length.
bool prof_read_head(const uint8_t *data, size_t size, struct prof_head *head);

uint32_t prof_checksum(const uint8_t *data, size_t size);
