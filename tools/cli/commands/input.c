// Reads the profiles that a command was given, under the options that all such commands share.
#include "commands/input.h"

#include "analysis/wrappers.h"
#include "profile_io/reader.h"
#include "support/message.h"
#include "view/selection.h"

#include <sys/stat.h>
#include <unistd.h>

static struct symbolizer_options symbolizer_options;
static char **suppression_files, **wrapper_patterns, **library_folders;

const GOptionEntry input_options[] = {
    {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &suppression_files,
     "Count the leaks that match FILE, in LeakSanitizer's or Valgrind's syntax, as suppressed. "
     "Replaces the run's own suppression file.",
     "FILE"},
    {"wrapper", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &wrapper_patterns,
     "Functions of this name only pass memory on, so show their callers. * is any text.",
     "PATTERN"},
    {"library-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &library_folders,
     "The sources and libraries in DIR are not your code, so show their callers.", "DIR"},
    {"binary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &symbolizer_options.binaries,
     "Take names from FILE for a program or library that was since rebuilt, moved or stripped.",
     "FILE"},
    {"debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &symbolizer_options.debug_dirs,
     "Look for split debug information in DIR/.build-id.", "DIR"},
    {"no-symbolize", 0, 0, G_OPTION_ARG_NONE, &symbolizer_options.disabled,
     "Show frames as module and offset, and open no binary.", NULL},
    {0},
};

static struct suppressions *load_suppressions(void) {
  if (!suppression_files)
    return NULL;
  struct suppressions *suppressions = suppressions_new();
  g_autoptr(GError) error = NULL;
  for (char **path = suppression_files; *path; path++)
    if (!suppressions_read(suppressions, *path, &error))
      fail("%s", error->message);
  return suppressions;
}

// Catches a glob that takes in both the ranks and the file merged from them.
static void warn_of_repeats(const struct profile *profile) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  EACH (struct process, process, profile->processes) {
    char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", process->figures.pid,
                                process->figures.start_unix_ns, process->host);
    if (!g_hash_table_add(seen, key)) {
      warn("%s is in more than one of the files, and so is counted more than once",
           process_text(process).text);
      return;
    }
  }
}

static struct profile *try_load_profiles(char **paths, GError **error) {
  for (char **path = symbolizer_options.binaries; path && *path; path++)
    if (access(*path, R_OK) != 0)
      fail("%s: cannot be read; pass --binary the path of a program or library", *path);
  for (char **folder = library_folders; folder && *folder; folder++)
    add_library_folder(*folder);
  struct suppressions *suppressions = load_suppressions();
  struct symbolizer *symbolizer = symbolizer_new(&symbolizer_options);
  struct profile *sum = NULL;
  for (size_t i = 0, count = g_strv_length(paths); i < count; i++) {
    progress("reading %zu of %zu: %s", i + 1, count, paths[i]);
    struct profile *profile = read_profile(paths[i], symbolizer, suppressions, error);
    if (!profile) {
      g_clear_pointer(&sum, profile_free);
      break;
    }
    if (sum)
      profile_add(sum, profile);
    else
      sum = profile;
  }
  progress_end();
  symbolizer_free(symbolizer);
  g_clear_pointer(&suppressions, suppressions_free);
  if (!sum)
    return NULL;
  warn_of_repeats(sum);
  mark_wrappers(sum, wrapper_patterns);
  return sum;
}

struct profile *load_for_summary(char *path, GError **error) {
  symbolizer_options.skips_system = true;
  return try_load_profiles((char *[]){path, NULL}, error);
}

struct profile *load_profiles(char **paths) {
  if (!*paths)
    fail("no profile was named; pass the file that the run wrote, by default "
         "gpu-memprof.<pid>.prof");
  g_autoptr(GError) error = NULL;
  struct profile *profile = try_load_profiles(paths, &error);
  if (error)
    fail("%s", error->message);
  return profile;
}

struct profile *load_selection(char **paths) {
  struct profile *profile = load_profiles(paths);
  if (has_filter())
    profile_keep_contexts(profile, is_selected);
  return profile;
}

void protect_inputs(const char *output, char **paths) {
  struct stat target, input;
  if (!output || stat(output, &target) != 0)
    return;
  for (; *paths; paths++)
    if (stat(*paths, &input) == 0 && input.st_dev == target.st_dev && input.st_ino == target.st_ino)
      fail("%s: is both an input and the output; give -o another name", output);
}
