// Fuzzes the parser of budgets, as a file and as the word after --limit.
#include "budget/budget.h"
#include "support/lines.h"

#include <stdlib.h>

// A limit that was read means the same when it is written out in full.
static void check_round_trip(const struct limit *limit) {
  g_autoptr(GArray) again = NEW_ARRAY(struct limit);
  struct short_text line =
      short_text("%s <= %s", limit_name(limit).text, grouped(limit->most).text);
  if (!budget_parse_line(again, "again", line.text, NULL) ||
      LAST(struct limit, again)->most != limit->most ||
      LAST(struct limit, again)->part != limit->part)
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GArray) limits = NEW_ARRAY(struct limit);
  g_auto(GStrv) lines = split_lines("input", data, size, NULL);
  if (lines)
    budget_parse(limits, "input", lines, NULL);
  g_autofree char *word = g_strndup((const char *)data, size);
  budget_parse_line(limits, "--limit", word ? word : "", NULL);
  EACH (struct limit, limit, limits)
    check_round_trip(limit);
  return 0;
}
