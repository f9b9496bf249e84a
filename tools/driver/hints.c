// -fgpu-memprof-use: has cold allocations hinted, and links an allocator for the hints. Our plugin
// follows the call paths of our own profiles. One from llvm-profdata has none, and goes to LLVM's pass.
#include "llvm_version.h"
#include "mapped.h"
#include "path_report.h"
#include "steps.h"
#include "toolchain.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static void check_hint_profile(const char *path) {
  char magic[9] = {0};
  FILE *file = fopen(path, "re");
  if (!file)
    fail("cannot read %s: %s; make it with gpu-memprof export --format pgo -o FILE PROFILE", path,
         strerror(errno));
  size_t length = fread(magic, 1, sizeof magic - 1, file);
  fclose(file);
  if (length != sizeof magic - 1 || strcmp(magic, "\xfflprofi\x81") != 0)
    fail("%s is not a hint profile; make one with gpu-memprof export --format pgo -o FILE PROFILE, "
         "without --yaml",
         path);
}

static struct path_reader paths_of(const struct request *request) {
  struct mapped_file file = map_file(request->hint_profile);
  return path_reader_of_hints(file.data ? file.data : "", file.size);
}

static bool has_paths(const struct request *request) {
  struct path_reader reader = paths_of(request);
  return reader.rest.start < reader.rest.end;
}

// With LTO, LLVM places the hints in the linker, after it has cloned the callers.
static void add_llvm_hint_flags(const struct request *request, struct additions *out) {
  if (links(request) && link_with_lld_for_lto(request, out))
    ARGS_ADD(&out->overrides, "-Wl,-mllvm,-enable-memprof-context-disambiguation",
             "-Wl,-mllvm,-supports-hot-cold-new", "-Wl,-mllvm,-optimize-hot-cold-new");
  if (!compiles(request))
    return;
  add_line_tables(request, out);
  add_host_flag(request, &out->overrides,
                formatted("-fmemory-profile-use=%s", request->hint_profile));
  if (request->lto == LTO_NONE)
    add_llvm_option(&out->overrides, "-optimize-hot-cold-new");
  // A call that is marked as ambiguous would keep that hint in its clones.
  if (request->lto == LTO_FULL && LLVM_MARKS_AMBIGUOUS_CALLS)
    add_llvm_option(&out->overrides, "-memprof-ambiguous-attributes=false");
}

static bool links_shared_cxx(const struct request *request) {
  bool found = request->is_cxx;
  for (size_t i = 0; i < request->libraries.count; ++i)
    found |= IS_ONE_OF(request->libraries.items[i], "stdc++", "c++");
  return found && !request->has_static_cxx_library;
}

static bool is_allocator(const char *library) {
  return after_prefix(library, "jemalloc") || after_prefix(library, "tcmalloc") ||
         after_prefix(library, "mimalloc");
}

// With our malloc in the program, --as-needed would drop the library of the usual one.
static void keep_allocator(const struct request *request, struct args *args) {
  for (size_t i = 0; i < request->libraries.count && !request->prefers_archives; ++i)
    if (is_allocator(request->libraries.items[i]))
      ARGS_ADD(args, "-Wl,--push-state,--no-as-needed",
               formatted("-l%s", request->libraries.items[i]), "-Wl,--pop-state");
}

static bool has_watched_malloc(const struct request *request) {
  return request->mode != MODE_OFF || request->other_malloc_flag;
}

// After the user's libraries, so that an allocator among them wins.
static void link_fallback_allocator(const struct request *request, struct args *args) {
  if (request->static_flag) {
    ARGS_ADD(args, "-Xlinker", our_file("libgpu-memprof-hot-cold.a"));
    return;
  }
  if (request->shared || has_watched_malloc(request)) {
    link_our_library(args, "libgpu-memprof-hot-cold.so");
    return;
  }
  keep_allocator(request, args);
  if (links_shared_cxx(request))
    ARGS_ADD(args, "-Wl,--push-state,--whole-archive", "-Xlinker",
             our_file("libgpu-memprof-hot-cold-new.a"), "-Wl,--pop-state");
  ARGS_ADD(args, "-Wl,-u,__gpu_memprof_cold_malloc,--export-dynamic-symbol=" ABI_HINT_STATE,
           "-Xlinker", our_file("libgpu-memprof-hot-cold-malloc.a"));
}

void add_hint_flags(const struct request *request, struct additions *out) {
  if (!request->hint_profile)
    return;
  check_hint_profile(request->hint_profile);
  if (has_paths(request))
    follow_paths(request, "use", request->hint_profile, out);
  else
    add_llvm_hint_flags(request, out);
  if (links(request))
    link_fallback_allocator(request, &out->overrides);
}

static const char *why_only_new(const struct request *request, struct mapped_file program) {
  const Elf64_Sym *its_malloc = dynamic_symbol(program, "malloc");
  if (request->static_flag)
    return "a static program can hint only its own calls of operator new; link it dynamically";
  if (has_watched_malloc(request))
    return "a profiler or a sanitizer takes the calls of malloc; build without it";
  if (its_malloc && its_malloc->st_shndx && ELF64_ST_BIND(its_malloc->st_info) != STB_WEAK)
    return "the program has a malloc of its own, which takes no hints; link that allocator as a "
           "shared library";
  return NULL;
}

static void warn_of_other_frees(const struct request *request, struct mapped_file program) {
  static const char *const functions[] = {
      "dallocx",       "sdallocx", "rallocx",    "xallocx",        "sallocx",    "tc_free",
      "tc_free_sized", "mi_free",  "tc_realloc", "tc_malloc_size", "mi_realloc", "mi_usable_size"};
  for (size_t i = 0; i < COUNT_OF(functions); ++i) {
    const Elf64_Sym *symbol = dynamic_symbol(program, functions[i]);
    if (symbol && !symbol->st_shndx)
      diagnose("warning",
               "%s calls %s, which does not know cold blocks; if it is given blocks from malloc or "
               "new, build without -fgpu-memprof-use",
               output_of(request), functions[i]);
  }
}

// It is usual for one source to get no hint, so only a link is reported on.
void report_hints(const struct request *request) {
  struct mapped_file program = map_file(output_of(request));
  if (!request->hint_profile || !program.data)
    return;
  warn_of_other_frees(request, program);
  const char *file = request->hint_profile;
  if (!has_paths(request)) {
    diagnose("note",
             "%s is LLVM's kind of profile, which hints only some calls of operator new; for the "
             "others and a report, use one from gpu-memprof export --format pgo",
             file);
    return;
  }
  struct path_report report = {
      .flag = "-fgpu-memprof-use",
      .file = file,
      .outcome = "cold bytes get their hint",
      .lack = "no hint",
      .if_empty =
          formatted("nothing in %s is cold; gpu-memprof export --format pgo says why", file),
      .if_none = formatted("no cold allocation in %s got a hint from %s; compile with this flag, "
                           "and profile again if the sources have changed",
                           output_of(request), file),
      .why_unseen = why_only_new(request, program)};
  report_paths(request, paths_of(request), &report);
}
