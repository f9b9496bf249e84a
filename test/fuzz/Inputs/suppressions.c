// Fuzzes the reader of text files, the parser of suppressions, and their matching.
#include "analysis/suppressions.h"
#include "support/lines.h"

static struct profile *leaky_profile(void) {
  struct profile *profile = profile_new();
  const struct frame *frame = intern_frame(&(struct frame){
      .function = intern_name("_ZN2ns4loseEm"), .file = intern("/a.c"), .module = intern("/a")});
  struct context like = {.pool = intern(""), .stack = {&frame, 1}};
  profile_intern_context(profile, &like)->leaks = g_new0(struct prof_leaks, 1);
  return profile;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_auto(GStrv) lines = split_lines("input", data, size, NULL);
  g_autoptr(GError) error = NULL;
  struct suppressions *suppressions = suppressions_new();
  if (lines && suppressions_parse(suppressions, "input", lines, &error)) {
    struct profile *profile = leaky_profile();
    suppressions_apply(suppressions, profile);
    profile_free(profile);
  }
  suppressions_free(suppressions);
  return 0;
}
