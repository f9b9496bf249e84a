// The list of record sources.
#include "profile/record_source.h"

#include "base/atomic_list.h"

static _Atomic(struct record_source *) sources;

void record_source_add(struct record_source *source) {
  ATOMIC_LIST_PUSH(&sources, source, next);
}

const struct record_source *first_record_source(void) {
  return sources;
}
