// Fuzzes the profile reader, and then every view and export of what it accepted.
#include "analysis/diff.h"
#include "export/export.h"
#include "export/html/data.h"
#include "format/record.h"
#include "profile_io/merged.h"
#include "profile_io/reader.h"
#include "view/overview.h"
#include "view/parts.h"

#include <stdlib.h>
#include <string.h>

// Without this, nearly every mutation would end at the checksum.
static void mend_checksums(uint8_t *data, size_t size) {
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

// With these options, no path in the input is ever opened.
static struct profile *parse(const void *data, size_t size) {
  struct symbolizer *symbolizer = symbolizer_new(&(struct symbolizer_options){.disabled = true});
  struct suppressions *suppressions = suppressions_new();
  struct profile *profile = parse_profile("input", data, size, symbolizer, suppressions, NULL);
  suppressions_free(suppressions);
  symbolizer_free(symbolizer);
  return profile;
}

static void show(const struct profile *profile) {
  static const char *const formats[] = {"json", "terse", "csv",      "massif",
                                        "dhat", "pprof", "perfetto", NULL};
  static FILE *sink;
  if (!sink && !(sink = fopen("/dev/null", "w")))
    abort();
  print_to(sink);
  print_heading(profile);
  print_overview(profile);
  EACH_POINTER (struct context, context, profile->contexts) {
    print_stack(&context->stack, 0);
    print_traffic(context, 0);
    print_spread(profile, context, PROF_SPREAD_PEAK_BYTES, 0);
  }
  for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
    if (g_strv_contains(formats, (*exporter)->name))
      (*exporter)->write(profile, sink);
  write_page_data(profile, false, sink);
}

// Whatever can be read can be written, and then read again in full.
static struct profile *written_and_read(const struct profile *profile) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&bytes, &size);
  write_merged(profile, out);
  fclose(out);
  struct profile *copy = parse(bytes, size);
  free(bytes);
  if (!copy || copy->contexts->len != profile->contexts->len ||
      copy->dispatches->len != profile->dispatches->len)
    abort();
  return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree uint8_t *mended = g_memdup2(data, size);
  mend_checksums(mended, size);
  struct profile *profile = parse(mended, size);
  if (profile) {
    struct profile *copy = written_and_read(profile);
    g_array_unref(match_contexts(profile, copy));
    if (size % 16 == 0) // Not always: a sum's resampled timeline is slow to export.
      profile_add(profile, copy);
    else
      profile_free(copy);
    show(profile);
    profile_free(profile);
  }
  intern_clear();
  return 0;
}
