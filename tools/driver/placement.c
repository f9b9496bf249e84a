// -fgpu-memprof-place: has the plugin follow a placement file, and links the library that moves the
// buffers.
#include "mapped.h"
#include "path_report.h"
#include "steps.h"
#include "toolchain.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOW_TO_MAKE "gpu-memprof export --format placement -o FILE PROFILE"

static struct path_reader paths_of(const struct request *request) {
  struct mapped_file file = map_file(request->placement);
  return file.data ? path_reader_of(file.data, file.size) : path_reader_of("", 0);
}

static void check_placement(const struct request *request) {
  const char *name = request->placement;
  struct stat status;
  if (stat(name, &status) != 0 || access(name, R_OK) != 0)
    fail("cannot read %s: %s; make it with " HOW_TO_MAKE, name, strerror(errno));
  struct mapped_file file = map_file(name);
  if (!S_ISREG(status.st_mode) || starts_with(file, "GPUMEMPF") || starts_with(file, "\xfflprofi"))
    fail("%s is not a placement file; make one with " HOW_TO_MAKE, name);
  struct path_reader reader = paths_of(request);
  for (struct call_path path; path_read(&reader, &path);)
    continue;
  if (reader.error)
    fail("%s:%u: %s", name, reader.line, reader.error);
}

void add_placement_flags(const struct request *request, struct additions *out) {
  if (!request->placement)
    return;
  check_placement(request);
  follow_paths(request, "place", request->placement, out);
  if (!links(request))
    return;
  if (request->static_flag)
    fail("'%s' leaves no way to intercept the GPU's runtime; drop it, or build without "
         "-fgpu-memprof-place",
         request->static_flag);
  // Before the GPU's runtime and the profiler, wherever those are named.
  struct args library = {0};
  if (request->shared)
    link_our_library(&library, "libgpu-memprof-place.so");
  else
    ARGS_ADD(&library, "-Wl,--push-state,--whole-archive", "-Xlinker",
             our_file("libgpu-memprof-place.a"), "-Wl,--pop-state",
             formatted("-Wl,--export-dynamic-symbol=%s", ABI_PLACE_STATE));
  if (out->defaults.count)
    args_push_all(&library, out->defaults.items);
  out->defaults = library;
}

static const char *why_not_intercepted(struct mapped_file program) {
  static const char *const functions[] = {"hipMalloc", "cudaMalloc"};
  for (size_t i = 0; i < COUNT_OF(functions); ++i) {
    const Elf64_Sym *symbol = static_symbol(program, functions[i]);
    if (symbol && symbol->st_shndx && ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
      return formatted(
          "the program has a %s of its own; link the GPU's runtime as a shared library",
          functions[i]);
  }
  return NULL;
}

void report_placement(const struct request *request) {
  struct mapped_file program = map_file(output_of(request));
  const char *file = request->placement;
  if (!file || !program.data)
    return;
  struct path_report report = {
      .flag = "-fgpu-memprof-place",
      .file = file,
      .outcome = "bytes move to host memory",
      .lack = "no move",
      .if_empty = formatted("%s moves nothing; each of its lines says why", file),
      .if_none = formatted("no buffer in %s is moved by %s; compile with this flag, and profile "
                           "again if the sources have changed",
                           output_of(request), file),
      .if_changed = "so the wrong buffer may be moved; profile and export again",
      .why_unseen = why_not_intercepted(program)};
  report_paths(request, paths_of(request), &report);
}
