// Fills in the options, and explains the ones that it cannot use.
#include "options/options.h"

#include "base/call_site.h"
#include "base/file_io.h"
#include "base/log.h"
#include "base/real_function.h"
#include "options/option_syntax.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_NAME_LENGTH = 64, MAX_TYPO_DISTANCE = 3, SHOWN_LENGTH = 80 };
enum option_kind { FLAG, NUMBER, LEVEL, TEXT };

struct options options = {
#define OPTION(kind, name, initial, help) .name = (initial),
#include "options/options.def"
#undef OPTION
};
struct given_options options_given;
bool options_loaded;

static const struct option {
  const char *name;
  enum option_kind kind;
  void *value;
  bool *is_given;
  const char *help;
} known[] = {
#define OPTION(kind, name, initial, help)                                                          \
  {#name, kind, (void *)&options.name, &options_given.name, help},
#include "options/options.def"
#undef OPTION
};

// MemProf takes these too. They mean nothing here, and scripts that set them must keep working.
static const char accepted[] =
    "abort_on_error allocator_release_to_os_interval_ms allow_addr2line allow_user_segv_handler "
    "can_use_proc_maps_statm check_printf clear_shadow_mmap_threshold "
    "cloak_sanitizer_signal_handlers color compress_stack_depot cov_8bit_counters_out cov_pcs_out "
    "coverage coverage_dir decorate_proc_maps dedup_token_length demangle detect_deadlocks "
    "detect_invalid_join detect_write_exec disable_coredump dump_instruction_bytes dump_registers "
    "enable_symbolizer_markup fast_unwind_on_check fast_unwind_on_fatal fast_unwind_on_malloc "
    "full_address_space halt_on_error handle_ioctl handle_sigbus handle_sigfpe handle_sigill "
    "handle_sigtrap hard_rss_limit_mb heap_profile html_cov_report include include_if_exists "
    "intercept_intrin intercept_memcmp intercept_memmem intercept_send intercept_stat "
    "intercept_strchr intercept_strcmp intercept_strlen intercept_strndup intercept_strpbrk "
    "intercept_strspn intercept_strstr intercept_strtok intercept_tls_get_addr leak_check_at_exit "
    "legacy_pthread_cond log_fallback_to_stderr log_to_syslog mmap_limit_mb "
    "no_huge_pages_for_shadow print_cmdline print_full_thread_history print_legend "
    "print_suppressions protect_shadow_gap sancov_path soft_rss_limit_mb stack_trace_format "
    "strict_memcmp strict_string_checks strip_env strip_path_prefix suppress_equal_pcs "
    "symbolize_inline_frames symbolize_vs_style test_only_emulate_no_memorymap "
    "test_only_replace_dlopen_main_program unmap_shadow_on_exit use_madv_dontdump use_sigaltstack "
    "verify_interceptors";

extern const char *__lsan_default_options(void) __attribute__((weak));
// From -mllvm -memprof-runtime-default-options.
extern const char __memprof_default_options_str[] __attribute__((weak));

// The program's own replaces this one. That of a library comes after it in the search.
EXPORT __attribute__((weak)) const char *__memprof_default_options(void) {
  const char *(*of_library)(void) = next_function("__memprof_default_options");
  if (of_library)
    return of_library();
  return __memprof_default_options_str ? __memprof_default_options_str : "";
}

static bool is_accepted(struct span name) {
  const char *cursor = accepted;
  struct span word, unused;
  while (option_next(&cursor, &word, &unused) != OPTION_END)
    if (word.length == name.length && memcmp(word.text, name.text, name.length) == 0)
      return true;
  return false;
}

static size_t edit_distance(struct span typed, const char *name) {
  size_t row[MAX_NAME_LENGTH + 1], length = min_u64(strlen(name), MAX_NAME_LENGTH);
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (size_t i = 0; i < typed.length; i++) {
    size_t diagonal = row[0];
    row[0] = i + 1;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (typed.text[i] != name[j - 1]);
      diagonal = row[j];
      row[j] = min_u64(replaced, min_u64(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

static int shown(struct span span) {
  return (int)min_u64(span.length, SHOWN_LENGTH);
}

static void reject_name(const char *source, struct span name) {
  const char *nearest = NULL;
  size_t least = MAX_TYPO_DISTANCE + 1;
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    size_t distance = edit_distance(name, known[i].name);
    if (distance < least) {
      nearest = known[i].name;
      least = distance;
    }
  }
  if (nearest)
    warn("%s: ignoring unknown option '%.*s'; did you mean '%s'? help=1 lists them all", source,
         shown(name), name.text, nearest);
  else
    warn("%s: ignoring unknown option '%.*s'; help=1 lists the options", source, shown(name),
         name.text);
}

static bool store(const struct option *option, struct span value) {
  bool flag;
  switch (option->kind) {
  case FLAG:
    return span_to_bool(value, option->value);
  case LEVEL:
    if (span_to_bool(value, &flag)) {
      *(uint64_t *)option->value = flag;
      return true;
    }
    return span_to_number(value, option->value);
  case NUMBER:
    return span_to_number(value, option->value);
  case TEXT:
    break;
  }
  char *copy = value.length ? internal_alloc(value.length + 1) : NULL;
  *(char **)option->value = copy ? memcpy(copy, value.text, value.length) : NULL;
  return true;
}

static void apply(const char *source, enum option_token token, struct span name,
                  struct span value) {
  static const char *const wanted[] = {
      [FLAG] = "0 or 1", [NUMBER] = "a whole number", [LEVEL] = "0, 1 or 2", [TEXT] = "a value"};
  const struct option *option = known;
  while (option < known + COUNT_OF(known) && !span_is(name, option->name))
    option++;

  if (option == known + COUNT_OF(known)) {
    if (!is_accepted(name))
      reject_name(source, name);
  } else if (token == OPTION_OPEN_QUOTE) {
    warn("%s: ignoring %s, whose quote is never closed; add the closing quote", source,
         option->name);
  } else if (token == OPTION_NO_VALUE) {
    warn("%s: ignoring %s, which has no value; write %s= and %s", source, option->name,
         option->name, wanted[option->kind]);
  } else if (!store(option, value)) {
    warn("%s: ignoring %s=%.*s; give %s", source, option->name, shown(value), value.text,
         wanted[option->kind]);
  } else {
    *option->is_given = true;
  }
}

static bool any_name(struct span name) {
  (void)name;
  return true;
}

// LeakSanitizer's other options, such as log_path, are meant for that tool alone.
static bool is_about_leaks(struct span name) {
  return span_is(name, "suppressions") || span_is(name, "detect_leaks");
}

static void parse(const char *source, const char *text, bool (*is_taken)(struct span name)) {
  if (!text)
    return;
  for (;;) {
    struct span name, value;
    enum option_token token = option_next(&text, &name, &value);
    if (token == OPTION_END)
      return;
    if (is_taken(name))
      apply(source, token, name, value);
  }
}

static void clamp(const char *name, uint64_t *value, uint64_t least, uint64_t most) {
  uint64_t clamped = min_u64(max_u64(*value, least), most);
  if (clamped != *value)
    warn("using %s=%lu in place of %lu; give a number from %lu to %lu", name, clamped, *value,
         least, most);
  *value = clamped;
}

// The upper limits of sizes and times only keep them from overflowing in smaller units.
static void clamp_numbers(void) {
#define CLAMP(name, least, most) clamp(#name, &options.name, least, most)
  if (options.malloc_context_size) // In MemProf's options, 0 asks for the fewest.
    CLAMP(malloc_context_size, 2, MAX_FRAMES);
  CLAMP(first_tier, 1, 3);
  CLAMP(exitcode, 0, UINT8_MAX);
  CLAMP(checkpoint_ms, 0, UINT32_MAX);
  if (options.quarantine_size_mb != QUARANTINE_BY_HEAP_SIZE)
    CLAMP(quarantine_size_mb, 0, UINT32_MAX);
  CLAMP(max_allocation_size_mb, 0, UINT32_MAX);
#undef CLAMP
}

static bool has_option_after_semicolon(const char *path) {
  for (const char *at = strchr(path, ';'); at; at = strchr(at + 1, ';')) {
    size_t length = strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (length && at[1 + length] == '=')
      return true;
  }
  return false;
}

// What other tools and shells would expand.
static void check_path(const char *name, const char *path) {
  if (!path)
    return;
  if (strstr(path, "%p"))
    warn("%s=%s is taken as it is written, %%p too; log_path=NAME adds the pid", name, path);
  if (has_option_after_semicolon(path))
    warn("%s=%s is taken as one file name; separate options with ':', not ';'", name, path);
  if (path[0] == '~')
    warn("%s=%s is taken as it is written, ~ too; write $HOME", name, path);
}

static void print_help(void) {
  struct output out = {.fd = STDERR_FILENO};
  output_printf(&out, "Available flags for MemProfiler:\n");
  for (size_t i = 0; i < COUNT_OF(known); i++)
    output_printf(&out, "\t%s\n\t\t- %s\n", known[i].name, known[i].help);
  output_printf(&out, "Accepted, with no effect: %s\n", accepted);
  output_finish(&out);
}

void options_load(void) {
  if (options_loaded || !environ)
    return;
  options_loaded = true;
  // secure_getenv keeps a setuid program from writing where its caller says.
  if (__lsan_default_options)
    parse("__lsan_default_options", __lsan_default_options(), is_about_leaks);
  parse("LSAN_OPTIONS", secure_getenv("LSAN_OPTIONS"), is_about_leaks);
  parse("__memprof_default_options", __memprof_default_options(), any_name);
  parse("MEMPROF_OPTIONS", secure_getenv("MEMPROF_OPTIONS"), any_name);
  parse("GPU_MEMPROF_OPTIONS", secure_getenv("GPU_MEMPROF_OPTIONS"), any_name);
  clamp_numbers();
  check_path("output", options.output);
  check_path("log_path", options.log_path);
  if (options.as_memprof && !options.output)
    options.output = "/dev/null";
  if (options.help)
    print_help();
}
