// Fuzzes the profile reader, and one command, export or sum for each input that it accepts.
//
// Doing only one of them, chosen by the input's last byte, is what makes it fast. That byte is not
// part of the profile, so a mutation can send the same profile to any other.
#include "profile_mutator.h"

#include "commands/command.h"
#include "commands/input.h"
#include "export/export.h"
#include "format/record.h"
#include "profile_io/merged.h"
#include "profile_io/reader.h"
#include "source_lookup/sources.h"
#include "view/overview.h"
#include "view/parts.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// The commands read the input from this file, which is in memory.
static int input_descriptor;
static char input_path[32];

static struct profile *parse(const void *data, size_t size) {
  struct symbolizer *symbolizer = symbolizer_new(&(struct symbolizer_options){.disabled = true});
  struct suppressions *suppressions = suppressions_new();
  struct profile *profile = parse_profile("input", data, size, symbolizer, suppressions, NULL);
  suppressions_free(suppressions);
  symbolizer_free(symbolizer);
  return profile;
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

static void add_to_itself(struct profile *profile) {
  profile_add(profile, written_and_read(profile));
  print_overview(profile);
}

static void print_stacks(struct profile *profile) {
  EACH_POINTER (struct context, context, profile->contexts) {
    print_stack(&context->stack, 0);
    print_traffic(context, 0);
    print_spread(profile, context, PROF_SPREAD_PEAK_BYTES, 0);
  }
}

static void export_as(const char *format, const struct profile *profile) {
  // Without access counts, this export rightly ends the process.
  if (g_str_equal(format, "pgo") && !profile_count_measured(profile, PROF_HAS_HOST_ACCESSES))
    return;
  for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
    if (g_str_equal((*exporter)->name, format))
      (*exporter)->write(profile, stdout);
}

// A command ends the process if it can read nothing, which the first record alone decides.
static bool has_first_record(const uint8_t *data, size_t size) {
  struct prof_view first;
  if (size < PROF_HEADER_BYTES ||
      prof_decode(data + PROF_HEADER_BYTES, size - PROF_HEADER_BYTES, &first) != PROF_OK)
    return false;
  struct profile *profile = parse(data, PROF_HEADER_BYTES + first.encoded_bytes);
  if (!profile)
    return false;
  profile_free(profile);
  return true;
}

static void run_command(const char *name, const uint8_t *data, size_t size) {
  if (!has_first_record(data, size))
    return;
  if (pwrite(input_descriptor, data, size, 0) != (ssize_t)size ||
      ftruncate(input_descriptor, size) != 0)
    abort();
  char *paths[] = {input_path, g_str_equal(name, "diff") ? input_path : NULL, NULL};
  for (const struct command *const *command = commands; *command; command++)
    if (g_str_equal((*command)->name, name))
      (*command)->run(paths);
}

static void use(uint8_t choice, const uint8_t *data, size_t size) {
  static const char *const command_names[] = {"report",     "leaks",  "growth", "live",
                                              "dispatches", "advise", "diff",   "check"};
  static const char *const formats[] = {"html", "json",  "terse",    "csv",   "massif",
                                        "dhat", "pprof", "perfetto", "sarif", "pgo"};
  enum { COMMANDS = G_N_ELEMENTS(command_names), FORMATS = G_N_ELEMENTS(formats) };
  choice %= COMMANDS + FORMATS + 2;
  if (choice < COMMANDS) {
    run_command(command_names[choice], data, size);
    return;
  }
  struct profile *profile = parse(data, size);
  if (!profile)
    return;
  if (choice < COMMANDS + FORMATS)
    export_as(formats[choice - COMMANDS], profile);
  else if (choice == COMMANDS + FORMATS)
    add_to_itself(profile);
  else
    print_stacks(profile);
  profile_free(profile);
}

// With these options, no binary, suppression file or compiler that an input names is used.
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc;
  (void)argv;
  g_auto(GStrv) words =
      g_strsplit("fuzz --no-symbolize --no-sources --suppressions /dev/null", " ", -1);
  g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
  g_option_context_add_main_entries(parser, input_options, NULL);
  g_option_context_add_main_entries(parser, source_options, NULL);
  input_descriptor = memfd_create("input", 0);
  if (!g_option_context_parse_strv(parser, &words, NULL) || input_descriptor < 0 ||
      !freopen("/dev/null", "w", stdout))
    abort();
  snprintf(input_path, sizeof input_path, "/proc/self/fd/%d", input_descriptor);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0)
    return 0;
  size_t profile_bytes = size - 1;
  g_autofree uint8_t *mended = g_memdup2(data, profile_bytes);
  mend_checksums(mended, profile_bytes);
  use(data[profile_bytes], mended, profile_bytes);
  intern_clear();
  return 0;
}
