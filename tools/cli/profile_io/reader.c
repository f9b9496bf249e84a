// Reads profile files into the model.
#include "profile_io/reader.h"

#include "analysis/held_blocks.h"
#include "analysis/summary.h"
#include "profile_io/build.h"
#include "support/lines.h"
#include "support/message.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_PROFILE_GIB = 16 };

static const char *advice_for_other_file(const uint8_t *data, size_t size) {
  static const struct {
    const char *start, *advice;
  } kinds[] = {
      {"\177ELF", "it is a program; profile it with `gpu-memprof run -- PROGRAM`"},
      {"\x1f\x8b", "it is compressed; unpack it with gunzip"},
      {"\x28\xb5\x2f\xfd", "it is compressed; unpack it with unzstd"},
      {"\x81rforpm\xff", "LLVM's MemProf wrote it; rebuild with -fgpu-memprof"},
      {"{", "it looks like a JSON export; pass the profile that it was made from"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (size >= strlen(kinds[i].start) && !memcmp(data, kinds[i].start, strlen(kinds[i].start)))
      return kinds[i].advice;
  return "pass the file that the profiled run wrote, by default gpu-memprof.<pid>.prof";
}

static bool check_header(const char *name, const uint8_t *data, size_t size, GError **error) {
  if (!size)
    return set_error(
        error, "%s: the file is empty; check for a full disk and run the program again", name);
  if (memcmp(data, PROF_MAGIC, MIN(size, PROF_MAGIC_BYTES)) != 0)
    return set_error(error, "%s: not a gpu-memprof profile: %s", name,
                     advice_for_other_file(data, size));
  if (size < PROF_HEADER_BYTES)
    return set_error(error, "%s: cut off inside its header; copy it again, or rerun the program",
                     name);
  uint32_t version;
  memcpy(&version, data + PROF_MAGIC_BYTES, sizeof version);
  if (version > PROF_VERSION)
    return set_error(error,
                     "%s: has format version %u, and this gpu-memprof reads up to %d; upgrade it",
                     name, version, PROF_VERSION);
  if (version == 0)
    return set_error(error, "%s: its header is damaged; copy it again, or rerun the program", name);
  return true;
}

struct scan {
  enum prof_result result;
  size_t end;           // Of the last good record.
  bool ends_checkpoint; // That record is a status.
};

static struct scan scan_records(struct records *records, const uint8_t *data, size_t size) {
  struct scan scan = {PROF_OK, PROF_HEADER_BYTES, false};
  while (scan.end < size) {
    struct prof_view view;
    scan.result = prof_decode(data + scan.end, size - scan.end, &view);
    if (scan.result == PROF_OK && !records_add(records, data + scan.end, &view))
      scan.result = PROF_DAMAGED;
    if (scan.result != PROF_OK)
      break;
    scan.end += view.encoded_bytes;
    scan.ends_checkpoint = view.type == PROF_STATUS;
  }
  return scan;
}

static void mark_incomplete(struct records *records) {
  EACH (struct process, process, records->processes) {
    process->figures.ending = PROF_RUNNING;
    process->figures.measured &= ~(uint64_t)PROF_HAS_LEAKS;
  }
}

// The run's own suppression file may well be absent on the machine that reads the profile.
static void add_recorded_file(struct suppressions *suppressions, const char *path) {
  g_autoptr(GError) error = NULL;
  if (*path && !suppressions_read(suppressions, path, &error))
    warn("the run's suppressions are not all applied: %s", error->message);
}

static void add_program_defaults(struct suppressions *suppressions, const char *text) {
  static const char name[] = "__lsan_default_suppressions";
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) lines = *text ? split_lines(name, text, strlen(text), &error) : NULL;
  if (lines)
    suppressions_parse(suppressions, name, lines, &error);
  if (error)
    warn("the program's suppressions are not all applied: %s", error->message);
}

static struct profile *finish(struct records *records, const struct suppressions *given) {
  struct profile *profile = build_profile(records);
  struct suppressions *recorded = suppressions_new();
  add_program_defaults(recorded, records->default_suppressions);
  if (given)
    suppressions_apply(given, profile);
  else
    add_recorded_file(recorded, records->suppression_file);
  suppressions_apply(recorded, profile);
  suppressions_free(recorded);
  suppress_held_blocks(profile);
  if (!records->merged)
    summarise_process(profile);
  return profile;
}

struct profile *parse_profile(const char *name, const uint8_t *data, size_t size,
                              struct symbolizer *symbolizer,
                              const struct suppressions *suppressions, GError **error) {
  if (!check_header(name, data, size, error))
    return NULL;
  struct records *records = records_new(symbolizer);
  memcpy(&records->version, data + PROF_MAGIC_BYTES, sizeof records->version);
  struct scan scan = scan_records(records, data, size);
  if (scan.result != PROF_OK || !scan.ends_checkpoint)
    mark_incomplete(records);

  struct profile *profile = NULL;
  if (!records->processes->len)
    set_error(error, "%s: %s before its first record ends; copy it again, or rerun the program",
              name, scan.result == PROF_DAMAGED ? "damaged" : "cut off");
  else if (symbolizer_run(symbolizer, *records->suppression_file || *records->default_suppressions,
                          error))
    profile = finish(records, suppressions);
  else
    g_prefix_error(error, "%s: ", name);
  records_free(records);

  // A record that names one which the run lost looks like damage, but no new copy would help.
  if (profile && scan.result == PROF_DAMAGED &&
      !profile_count_measured(profile, PROF_LOST_RECORDS)) {
    g_autofree char *note = g_strdup_printf(
        "%s: damaged at byte %zu of %zu, so only what comes before is shown; copy it again, or "
        "rerun the program",
        name, scan.end, size);
    profile_add_note(profile, note);
    warn("%s", note);
  }
  return profile;
}

// The file is copied and not mapped, because a process may still be writing it.
static bool read_contents(const char *path, FILE *file, GString *contents, GError **error) {
  const uint64_t limit = (uint64_t)MAX_PROFILE_GIB << 30;
  struct stat status = {0};
  fstat(fileno(file), &status);
  char chunk[1 << 16];
  while (!feof(file) && !ferror(file)) {
    size_t count = fread(chunk, 1, sizeof chunk, file);
    if (!count)
      break;
    if (!contents->len && !check_header(path, (const uint8_t *)chunk, count, error))
      return false;
    if ((uint64_t)status.st_size > limit || contents->len > limit)
      return set_error(error, "%s: larger than the limit of %d GiB; profile a shorter run", path,
                       MAX_PROFILE_GIB);
    g_string_append_len(contents, chunk, count);
  }
  if (S_ISDIR(status.st_mode))
    return set_error(error, "%s: is a directory; name the profiles in it, as in %s/*.prof", path,
                     path);
  if (ferror(file))
    return set_error(error, "%s: cannot be read to its end; copy it again", path);
  return true;
}

struct profile *read_profile(const char *path, struct symbolizer *symbolizer,
                             const struct suppressions *suppressions, GError **error) {
  FILE *file = fopen(strcmp(path, "-") == 0 ? "/dev/stdin" : path, "re");
  if (!file) {
    set_error(error,
              "%s: %s; pass the file that the profiled run wrote, by default "
              "gpu-memprof.<pid>.prof",
              path, g_strerror(errno));
    return NULL;
  }
  g_autoptr(GString) contents = g_string_new(NULL);
  bool is_read = read_contents(path, file, contents, error);
  fclose(file);
  if (!is_read)
    return NULL;
  return parse_profile(path, (const uint8_t *)contents->str, contents->len, symbolizer,
                       suppressions, error);
}
