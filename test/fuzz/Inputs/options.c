// Fuzzes the runtime's parser of MEMPROF_OPTIONS and GPU_MEMPROF_OPTIONS.
#include "options/option_syntax.h"

#include <glib.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  for (const char *cursor = text;;) {
    const char *before = cursor;
    struct span name = {0}, value = {0};
    enum option_token token = option_next(&cursor, &name, &value);
    if (token == OPTION_END)
      return 0;
    if (cursor <= before || name.text < before || name.text + name.length > cursor)
      abort();
    if (token != OPTION_PAIR)
      continue;
    bool flag;
    uint64_t number;
    span_is(name, "log_path");
    span_to_bool(value, &flag);
    span_to_number(value, &number);
  }
}
