// `export --format pgo`: tells the compiler which calls make cold blocks.
#include "export/pgo.h"
#include "export/export.h"
#include "support/message.h"

#include <math.h>

// clang's own thresholds. A density is in hundredths of an access per byte and second.
enum { CLANG_COLD_LIFETIME_MS = 200000, CLANG_COLD_DENSITY = 5 };

static double cold_lifetime_s = CLANG_COLD_LIFETIME_MS / 1e3,
              cold_density = CLANG_COLD_DENSITY / 1e2;
static gboolean as_yaml;

static const GOptionEntry options[] = {
    {"cold-lifetime", 0, 0, G_OPTION_ARG_DOUBLE, &cold_lifetime_s,
     "For pgo: cold blocks live at least this long on average (200).", "SECONDS"},
    {"cold-density", 0, 0, G_OPTION_ARG_DOUBLE, &cold_density,
     "For pgo: cold blocks have fewer accesses per byte and second (0.05).", "N"},
    {"yaml", 0, 0, G_OPTION_ARG_NONE, &as_yaml, "For pgo: write llvm-profdata's text form.", NULL},
    {0},
};

struct hints {
  GHashTable *by_function;
  GPtrArray *records, *frames;
  uint64_t contexts, bytes, cold_contexts, cold_bytes;
  GArray *paths;
  uint64_t without_lines, in_libraries;
  double longest_sparse_ms; // The longest mean lifetime among the rarely accessed contexts, or -1.
};

uint64_t hint_stack_id(struct hint_stack stack) {
  uint64_t id = 0;
  for (const struct hint_frame *frame = stack.frames; frame < stack.frames + stack.depth; frame++) {
    const uint64_t words[] = {frame->guid, (uint64_t)frame->line_offset << 32 | frame->column,
                              frame->inlined};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
      id = (id ^ words[i]) * 0x9e3779b97f4a7c15;
      id ^= id >> 29;
    }
  }
  return id;
}

static unsigned hash_call(const void *call) {
  return hint_stack_id(*(const struct hint_stack *)call);
}

static int compare_calls(const void *a, const void *b) {
  return COMPARE(hint_stack_id(*(const struct hint_stack *)a),
                 hint_stack_id(*(const struct hint_stack *)b));
}

static gboolean same_call(const void *a, const void *b) {
  return compare_calls(a, b) == 0;
}

GList *hint_calls(const struct hint_record *record) {
  return g_list_sort(g_hash_table_get_keys(record->calls), compare_calls);
}

// Drops the suffixes of the optimiser's clones, such as f.cold.1 and f.llvm.123: the compiler
// matches hints before it makes those. A function's GUID is the first half of its name's MD5 sum.
static struct hint_frame hint_frame_of(const struct frame *frame) {
  g_autofree char *name = g_strdup(frame->function->linkage);
  char *suffix = strchr(name, '.');
  if (suffix && g_str_has_prefix(suffix, ".__uniq."))
    suffix = strchr(suffix + strlen(".__uniq."), '.');
  if (suffix)
    *suffix = 0;
  g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
  uint64_t digest[2];
  g_checksum_update(md5, (const uint8_t *)name, -1);
  g_checksum_get_digest(md5, (uint8_t *)digest, &(gsize){sizeof digest});
  uint32_t line_offset = (frame->line - frame->function_line) & 0xffff;
  return (struct hint_frame){intern(name), digest[0], line_offset, frame->column, frame->inlined};
}

static struct hint_record *record_of(struct hints *hints, const struct hint_frame *frame) {
  struct hint_record *record = g_hash_table_lookup(hints->by_function, &frame->guid);
  if (record)
    return record;
  record = g_new(struct hint_record, 1);
  *record = (struct hint_record){frame, NEW_ARRAY(struct hint_site),
                                 g_hash_table_new_full(hash_call, same_call, g_free, NULL)};
  g_hash_table_insert(hints->by_function, (void *)&frame->guid, record);
  g_ptr_array_add(hints->records, record);
  return record;
}

static void free_record(void *data) {
  struct hint_record *record = data;
  g_array_unref(record->sites);
  g_hash_table_unref(record->calls);
  g_free(record);
}

// One machine call stands for a frame and those that it was inlined into. The compiler may meet the
// call in any of these functions, so each one's record gets it.
static void add_site(struct hints *hints, struct hint_site site) {
  const struct hint_frame *end = site.stack.frames + site.stack.depth;
  const struct hint_frame *first = site.stack.frames;
  while (first < end) {
    const struct hint_frame *last = first;
    while (last->inlined && last + 1 < end)
      last++;
    struct hint_stack call = {first, last - first + 1};
    for (const struct hint_frame *frame = first; frame <= last; frame++) {
      struct hint_record *record = record_of(hints, frame);
      if (first == site.stack.frames)
        g_array_append_val(record->sites, site);
      else if (!g_hash_table_contains(record->calls, &call))
        g_hash_table_add(record->calls, g_memdup2(&call, sizeof call));
    }
    first = last + 1;
  }
}

// We decide what is cold, but clang decides again from the figures, with its own thresholds. Where
// it would disagree, move the figures just across them, so that the build needs no option.
static struct hint_site site_of(const struct prof_mib *mib, bool is_cold) {
  // clang divides in single precision, so scale the totals down to a count that it handles exactly.
  const uint64_t most_blocks = 1 << 16;
  double share = MIN(1.0, (double)most_blocks / mib->blocks);
  struct hint_site site = {.blocks = MIN(mib->blocks, most_blocks),
                           .bytes = mib->size.total,
                           .lifetime_ms = MIN(mib->lifetime_ms.total * share, 0x1p63),
                           .density = MIN(mib->lifetime_density.total * share, 0x1p63)};
  uint64_t long_ms = site.blocks * CLANG_COLD_LIFETIME_MS, dense = site.blocks * CLANG_COLD_DENSITY;
  if (is_cold) {
    site.lifetime_ms = MAX(site.lifetime_ms, long_ms + site.blocks);
    if (site.density >= dense)
      site.density = dense - site.blocks;
  } else if (site.lifetime_ms + site.blocks > long_ms) {
    site.density = MAX(site.density, dense + site.blocks);
  }
  return site;
}

bool comes_from_new(const struct context *context) {
  const char *allocator = context->stack.frames[0]->function->full;
  return context->stack.depth > 1 && g_str_has_prefix(allocator, "operator new") &&
         is_compiled_call(context->stack.frames[1]);
}

// A library's own blocks look cold, as its accesses are not counted. Strings are the exception: the
// C++ library fills them with memcpy, and the rest is inlined into the program.
static bool is_made_for_program(const struct context *context) {
  const struct frame *caller = context->stack.frames[1];
  return !is_library_binary(caller->module) ||
         g_str_has_prefix(caller->function->linkage, "_ZNSt7__cxx1112basic_stringI") ||
         g_str_has_prefix(caller->function->linkage, "_ZNSt3__112basic_stringI") ||
         g_str_has_prefix(caller->function->linkage, "_ZNSs");
}

static bool has_compiled_call(const struct context *context) {
  for (size_t i = 1; i < context->stack.depth; i++)
    if (is_compiled_call(context->stack.frames[i]))
      return true;
  return false;
}

static void add_llvm_site(struct hints *hints, const struct context *context, bool is_cold) {
  struct hint_site site = site_of(&context->totals.mib, is_cold);
  struct hint_frame *frames = g_new(struct hint_frame, context->stack.depth);
  g_ptr_array_add(hints->frames, frames);
  site.stack.frames = frames;
  for (size_t i = 1; i < context->stack.depth; i++)
    if (context->stack.frames[i]->line && context->stack.frames[i]->function_line)
      frames[site.stack.depth++] = hint_frame_of(context->stack.frames[i]);
  add_site(hints, site);
}

// Counts the context in the summary, too.
static bool judge_cold(struct hints *hints, const struct context *context) {
  const struct prof_mib *mib = &context->totals.mib;
  double lifetime_ms = (double)mib->lifetime_ms.total / mib->blocks;
  bool is_sparse = has_host_accesses(context) &&
                   (double)mib->lifetime_density.total / mib->blocks / 100 < cold_density;
  bool is_cold = is_sparse && lifetime_ms >= cold_lifetime_s * 1e3;
  if (is_sparse)
    hints->longest_sparse_ms = MAX(hints->longest_sparse_ms, lifetime_ms);
  hints->contexts++;
  hints->bytes += mib->size.total;
  hints->cold_contexts += is_cold;
  hints->cold_bytes += is_cold ? mib->size.total : 0;
  return is_cold;
}

static void add_context(struct hints *hints, const struct context *context) {
  if (context->space != PROF_HOST || context->in_driver || context->stack.depth < 2 ||
      !context->totals.mib.blocks)
    return;
  const struct frame *caller = context->stack.frames[1];
  bool is_cold = false;
  if (!is_made_for_program(context))
    hints->in_libraries += has_compiled_call(context);
  else if (!has_compiled_call(context) || (!caller->function_line && !caller->in_library))
    hints->without_lines += !caller->in_library;
  else
    is_cold = judge_cold(hints, context);
  if (has_compiled_call(context))
    add_context_path(hints->paths, context, is_cold);
  if (comes_from_new(context))
    add_llvm_site(hints, context, is_cold);
}

static void write_yaml_name(const struct hint_frame *frame, FILE *out) {
  static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_";
  if (*frame->function && !frame->function[strspn(frame->function, plain)])
    fputs(frame->function, out);
  else
    fprintf(out, "0x%016" PRIx64, frame->guid);
}

static void write_yaml_stack(const char *key, struct hint_stack stack, FILE *out) {
  fprintf(out, "      - %s:\n", key);
  for (const struct hint_frame *frame = stack.frames; frame < stack.frames + stack.depth; frame++) {
    fputs("          - { Function: ", out);
    write_yaml_name(frame, out);
    fprintf(out, ", LineOffset: %u, Column: %u, IsInlineFrame: %s }\n", frame->line_offset,
            frame->column, frame->inlined ? "true" : "false");
  }
}

static void write_yaml(const GPtrArray *records, FILE *out) {
  fprintf(out, "---\nHeapProfileRecords:%s\n", records->len ? "" : " []");
  EACH_POINTER (const struct hint_record, record, records) {
    fputs("  - GUID: ", out);
    write_yaml_name(record->frame, out);
    fprintf(out, "\n    AllocSites:%s\n", record->sites->len ? "" : " []");
    EACH (struct hint_site, site, record->sites) {
      write_yaml_stack("Callstack", site->stack, out);
      fprintf(out,
              "        MemInfoBlock: { AllocCount: %" PRIu64 ", TotalSize: %" PRIu64
              ", TotalLifetime: %" PRIu64 ", TotalLifetimeAccessDensity: %" PRIu64 " }\n",
              site->blocks, site->bytes, site->lifetime_ms, site->density);
    }
    g_autoptr(GList) calls = hint_calls(record);
    fprintf(out, "    CallSites:%s\n", calls ? "" : " []");
    for (const GList *link = calls; link; link = link->next)
      write_yaml_stack("Frames", *(struct hint_stack *)link->data, out);
  }
  fputs("...\n", out);
}

static void print_cold_summary(const struct hints *hints) {
  if (hints->without_lines)
    warn("left out %s whose allocating call has no line table; build it with -fgpu-memprof",
         counted(hints->without_lines, "context").text);
  print_to(stderr);
  print(PLAIN, "Cold: %s of %s, %s of %s allocated on the host.\n",
        grouped(hints->cold_contexts).text, counted(hints->contexts, "context").text,
        human_bytes(hints->cold_bytes).text, human_bytes(hints->bytes).text);
  if (hints->in_libraries)
    print(PLAIN, "Left out: %s that libraries allocate for themselves, whose use is not counted.\n",
          counted(hints->in_libraries, "context").text);
  if (hints->cold_contexts)
    return;
  if (!hints->contexts)
    print(PLAIN, "Hints are for the blocks that the program has from malloc or new.\n");
  else if (hints->longest_sparse_ms < 0)
    print(PLAIN,
          "Every context has %g or more accesses per byte and second; raise --cold-density.\n",
          cold_density);
  else
    print(PLAIN,
          "No rarely used blocks live for %g s on average. Profile a longer run, or pass "
          "--cold-lifetime %g or less.\n",
          cold_lifetime_s, floor(hints->longest_sparse_ms) / 1e3);
}

static void write_pgo(const struct profile *profile, FILE *out) {
  if (!(cold_lifetime_s >= 0 && cold_density >= 0))
    fail("--cold-lifetime and --cold-density take numbers of 0 or more");
  if (!profile_count_measured(profile, PROF_HAS_HOST_ACCESSES))
    fail("the profile has no access counts, so nothing in it is known to be cold; build the "
         "program with -fgpu-memprof and run it again");
  g_autoptr(GHashTable) by_function = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(free_record);
  g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) paths = new_context_paths();
  struct hints hints = {.by_function = by_function,
                        .paths = paths,
                        .records = records,
                        .frames = frames,
                        .longest_sparse_ms = -1};
  EACH_POINTER (const struct context, context, profile->contexts)
    add_context(&hints, context);
  if (as_yaml) {
    write_yaml(records, out);
  } else {
    write_indexed_hints(records, out);
    write_hint_paths(paths, out);
  }
  print_cold_summary(&hints);
}

const struct exporter pgo_exporter = {
    .name = "pgo",
    .description = "Hints for -fgpu-memprof-use, or for clang's -fmemory-profile-use",
    .write = write_pgo,
    .options = options,
    .is_binary = true,
};
