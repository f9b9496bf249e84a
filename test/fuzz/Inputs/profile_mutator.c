// Mutates a profile one record at a time. A change of bytes alone seldom gives a number another
// length, and so seldom reaches the extreme values at which arithmetic goes wrong.
#include "profile_mutator.h"

#include "format/record.h"

#include <glib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

// For rand_r, which unlike a GRand is cheap to seed for each input.
static unsigned random_state;

static unsigned random_below(size_t limit) {
  return rand_r(&random_state) % limit;
}

static uint64_t extreme_number(void) {
  uint64_t power_of_two = UINT64_C(1) << random_below(64);
  const uint64_t choices[] = {0, random_below(100), power_of_two, power_of_two - 1, UINT64_MAX};
  return choices[random_below(G_N_ELEMENTS(choices))];
}

// Appends the record with a new value in one field or cell. It may also gain a field.
static void append_changed(GByteArray *out, struct prof_view *view) {
  size_t field_count = view->field_count + random_below(2);
  size_t number_count = field_count + view->row_count * view->row_width;
  g_autofree uint64_t *numbers = g_new0(uint64_t, number_count + 1);
  size_t row_bytes = view->row_count ? view->row_width * sizeof *numbers : 0;
  prof_read_fields(view, numbers, field_count * sizeof *numbers);
  for (size_t i = 0; i < view->row_count; i++)
    prof_read_row(view, numbers + field_count + i * view->row_width, row_bytes);
  numbers[random_below(number_count + 1)] = extreme_number();
  struct prof_record record = {.type = view->type,
                               .fields = numbers,
                               .fields_bytes = field_count * sizeof *numbers,
                               .rows = numbers + field_count,
                               .row_bytes = row_bytes,
                               .row_count = view->row_count};
  for (size_t i = 0; i < PROF_MAX_STRINGS / 2; i++)
    record.strings[i] = view->strings[i];
  g_autofree uint8_t *bytes = g_malloc(prof_encoded_bound(&record));
  g_byte_array_append(out, bytes, prof_encode(&record, bytes));
}

// Returns the offset of the record that holds byte `wanted`, or 0 if there is no valid one.
static size_t find_record(const uint8_t *data, size_t size, size_t wanted, struct prof_view *view) {
  for (size_t at = PROF_HEADER_BYTES; at < size; at += view->encoded_bytes) {
    if (prof_decode(data + at, size - at, view) != PROF_OK)
      return 0;
    if (wanted < at + view->encoded_bytes)
      return at;
  }
  return 0;
}

void mend_checksums(uint8_t *data, size_t size) {
  for (size_t at = PROF_HEADER_BYTES; at + PROF_FRAME_BYTES <= size;) {
    uint32_t length;
    memcpy(&length, data + at, sizeof length);
    if (length > size - at - PROF_FRAME_BYTES)
      return;
    uint32_t checksum = prof_checksum(data + at + PROF_FRAME_BYTES, length);
    memcpy(data + at + sizeof length, &checksum, sizeof checksum);
    at += PROF_FRAME_BYTES + length;
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  enum { CHANGE_BYTES, CHANGE_USE, DROP_RECORD, REPEAT_RECORD, CHANGE_NUMBER, CHOICES = 8 };
  random_state = seed;
  unsigned choice = random_below(CHOICES);
  if (size == 0 || choice == CHANGE_BYTES)
    return LLVMFuzzerMutate(data, size, max_size);
  if (choice == CHANGE_USE) {
    data[size - 1] = random_below(UINT8_MAX);
    return size;
  }
  mend_checksums(data, size - 1);
  struct prof_view view;
  size_t start = find_record(data, size - 1, random_below(size), &view);
  if (!start)
    return LLVMFuzzerMutate(data, size, max_size);
  size_t end = start + view.encoded_bytes;
  g_autoptr(GByteArray) out = g_byte_array_new();
  g_byte_array_append(out, data, choice == REPEAT_RECORD ? end : start);
  if (choice != DROP_RECORD)
    append_changed(out, &view);
  g_byte_array_append(out, data + end, size - end);
  if (out->len > max_size)
    return LLVMFuzzerMutate(data, size, max_size);
  memcpy(data, out->data, out->len);
  return out->len;
}
