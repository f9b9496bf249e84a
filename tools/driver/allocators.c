// Keeps a statically linked jemalloc, tcmalloc or mimalloc from hiding the program's blocks. The
// archive stays in the link for its other functions, but calls that allocate go to the runtime.
#include "link_inputs.h"
#include "mapped.h"
#include "steps.h"
#include "toolchain.h"

#include <string.h>

static bool is_allocator_archive(const char *name) {
  return ends_with(name, ".a") &&
         (after_prefix(name, "libjemalloc") || after_prefix(name, "libtcmalloc") ||
          after_prefix(name, "libmimalloc"));
}

static bool mentions(const char *path, const char *text) {
  struct mapped_file file = map_file(path);
  bool is_found = contains(file, text);
  unmap_file(file);
  return is_found;
}

// Blocks from these must go back to the allocator's own free, which the runtime cannot reach once
// the archive's names are hidden.
static bool uses_private_heaps(const struct request *request, const struct args *files) {
  for (size_t i = 0; i < files->count; ++i)
    if (!strstr(basename(files->items[i]), "libmimalloc") && mentions(files->items[i], "mi_heap_"))
      return true;
  for (size_t i = 0; i < request->input_count; ++i)
    if (mentions(request->args.items[request->inputs[i].index], "mi_heap_") &&
        request->inputs[i].kind != INPUT_LINKED)
      return true;
  return false;
}

void wrap_static_allocators(const struct request *request, struct additions *out) {
  struct args files = linked_files(request), flags = {0};
  for (size_t i = 0; i < files.count; ++i) {
    const char *name = basename(files.items[i]);
    if (!is_allocator_archive(name))
      continue;
    if (after_prefix(name, "libmimalloc") && uses_private_heaps(request, &files))
      return;
    ARGS_ADD(&flags, "-Xlinker", formatted("--exclude-libs=%s", name));
  }
  if (!flags.count)
    return;
  args_push_all(&out->defaults, flags.items);
  args_push(&out->defaults, formatted("-Wl,@%s", our_file("wrap-allocator.rsp")));
}
