// Keeps a long run's file from growing with its checkpoints.
#include "core/compact.h"

#include "core/output.h"
#include "format/record.h"
#include "format/schema.h"

// 0 for a record that is never replaced.
static uint64_t key_of(const struct prof_view *view) {
  uint64_t first_field;
  prof_read_fields(view, &first_field, sizeof first_field);
  return view->type < PROF_FIRST_REPLACED ? 0 : first_field << 8 | view->type;
}

bool write_compacted(int fd, const uint8_t *records, size_t bytes) {
  struct table latest = {0};
  struct prof_view view;
  const uint8_t *at = records, *end = records + bytes;
  bool knows_all = true;
  for (; prof_decode(at, end - at, &view) == PROF_OK; at += view.encoded_bytes)
    if (key_of(&view))
      knows_all &= table_put(&latest, key_of(&view), (void *)at);

  const uint8_t *kept_from = records;
  bool done = true;
  for (at = records; done && prof_decode(at, end - at, &view) == PROF_OK;
       at += view.encoded_bytes) {
    if (!knows_all || !key_of(&view) || table_get(&latest, key_of(&view)) == at)
      continue;
    done =
        at == kept_from || write_fully(fd, kept_from, at - kept_from) == (size_t)(at - kept_from);
    kept_from = at + view.encoded_bytes;
  }
  done = done && write_fully(fd, kept_from, at - kept_from) == (size_t)(at - kept_from);
  table_release(&latest);
  return done;
}
