// -fgpu-memprof-use: has the optimiser hint cold calls of operator new, and links an allocator for
// the hints. With LTO the hints are placed in the linker, after it has cloned the callers.
#include "llvm_version.h"
#include "mapped.h"
#include "steps.h"
#include "toolchain.h"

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

static void add_compile_flags(const struct request *request, struct additions *out) {
  add_line_tables(request, out);
  add_host_flag(request, &out->overrides,
                formatted("-fmemory-profile-use=%s", request->hint_profile));
  if (request->lto == LTO_NONE)
    add_llvm_option(&out->overrides, "-optimize-hot-cold-new");
  // A call that is marked as ambiguous would keep that hint in its clones.
  if (request->lto == LTO_FULL && LLVM_MARKS_AMBIGUOUS_CALLS)
    add_llvm_option(&out->overrides, "-memprof-ambiguous-attributes=false");
}

static bool links_cxx(const struct request *request) {
  bool found = request->is_cxx;
  for (size_t i = 0; i < request->libraries.count; ++i)
    found |= IS_ONE_OF(request->libraries.items[i], "stdc++", "c++");
  return found;
}

static void add_link_flags(const struct request *request, struct additions *out) {
  if (link_with_lld_for_lto(request, out))
    ARGS_ADD(&out->overrides, "-Wl,-mllvm,-enable-memprof-context-disambiguation",
             "-Wl,-mllvm,-supports-hot-cold-new", "-Wl,-mllvm,-optimize-hot-cold-new");
  // After the user's libraries, so that an allocator among them wins.
  if (request->static_flag)
    ARGS_ADD(&out->overrides, "-Xlinker", our_file("libgpu-memprof-hot-cold.a"));
  else if (links_cxx(request))
    link_our_library(&out->overrides, "libgpu-memprof-hot-cold.so");
}

void add_hint_flags(const struct request *request, struct additions *out) {
  if (!request->hint_profile)
    return;
  check_hint_profile(request->hint_profile);
  if (compiles(request))
    add_compile_flags(request, out);
  if (links(request))
    add_link_flags(request, out);
}

bool checks_hints_afterwards(const struct request *request) {
  return request->hint_profile && links(request) && !request->dry_run && !request->quiet;
}

// It is usual for one source to get no hint, so only a whole program is checked. A stripped static
// program has no names to check.
void warn_if_unhinted(const struct request *request) {
  const char *output = request->output ? request->output : "a.out";
  struct mapped_file program = map_file(output);
  if (!program.data || contains(program, "__hot_cold_t") ||
      (request->static_flag && !contains(program, ".symtab")))
    return;
  diagnose("warning",
           "no call of operator new in %s got a hint from %s; compile with this flag and "
           "-O1 or more, and profile again if the sources have changed",
           output, request->hint_profile);
}
