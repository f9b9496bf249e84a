// Keeps a long run's file from growing with its checkpoints.
#include "profile/compact.h"

#include "base/address_space.h"
#include "base/file_io.h"
#include "base/hash_table.h"
#include "format/record.h"
#include "format/schema.h"

enum { WINDOW_BYTES = 1 << 20 };

// 0 for a record that is never replaced.
static uint64_t key_of(const struct prof_view *view) {
  uint64_t first_field;
  prof_read_fields(view, &first_field, sizeof first_field);
  return view->type < PROF_FIRST_REPLACED ? 0 : first_field << 8 | view->type;
}

// Pages that were read would count towards the process's RSS, so each full window of them is
// dropped. Returns the start of the window that `at` is in.
static const uint8_t *advance_window(const uint8_t *window, const uint8_t *at) {
  if (at - window <= WINDOW_BYTES)
    return window;
  uintptr_t start = round_down((uintptr_t)window, PAGE_BYTES);
  pages_discard(start, (uintptr_t)at - start);
  return at;
}

static bool copy(int fd, const uint8_t *from, const uint8_t *to) {
  return from == to || write_fully(fd, from, to - from) == (size_t)(to - from);
}

static bool find_latest(const uint8_t *at, const uint8_t *end, struct hash_table *latest) {
  struct prof_view view;
  for (const uint8_t *window = at; prof_decode(at, end - at, &view) == PROF_OK;
       at += view.encoded_bytes) {
    if (key_of(&view) && !hash_table_put(latest, key_of(&view), (void *)at))
      return false;
    window = advance_window(window, at);
  }
  return true;
}

bool write_compacted(int fd, const uint8_t *records, size_t bytes) {
  struct hash_table latest = {0};
  struct prof_view view;
  const uint8_t *at = records, *end = records + bytes, *kept_from = at, *window = at;
  bool knows_all = find_latest(at, end, &latest), done = true;
  while (done && prof_decode(at, end - at, &view) == PROF_OK) {
    bool is_replaced = knows_all && key_of(&view) && hash_table_get(&latest, key_of(&view)) != at;
    if (is_replaced || at - window > WINDOW_BYTES) {
      done = copy(fd, kept_from, at);
      kept_from = is_replaced ? at + view.encoded_bytes : at;
    }
    window = advance_window(window, at);
    at += view.encoded_bytes;
  }
  hash_table_release(&latest);
  return done && copy(fd, kept_from, at);
}
