// A mock has every version of every function that the toolkit lists. Asked for each, cuGetProcAddress
// must give its own wrapper or none, and every wrapper must turn up.
// REQUIRES: full-suite, cuda-13
// RUN: mkdir -p %t.d && %python %S/Inputs/list_entry_points.py %cuda_root/include/cudaTypedefs.h > %t.d/entries.inc
// RUN: %clang -w -DMOCK -shared -fPIC -Wl,-Bsymbolic -I%t.d %s -o %t.so && %clang -I%t.d %s %t.so -o %t
// RUN: llvm-nm -Dj --defined-only %lib_dir/libgpu-memprof.so | grep '^cu[A-Z]' | sort > %t.d/exported
// RUN: gpu-memprof run -o %t.prof -- %t 2> %t.log | sort | diff - %t.d/exported
// RUN: not grep 'not seen' %t.log
#define _GNU_SOURCE
#include "../Inputs/check.h"

#include <dlfcn.h>
#include <string.h>

static const struct entry {
  const char *name;
  int version, is_per_thread;
  const char *symbol;
} entries[] = {
#define ENTRY(name, version, is_per_thread, symbol) {#name, version, is_per_thread, #symbol},
#if __has_include("entries.inc")
#include "entries.inc"
#endif
    {NULL}};

enum { PER_THREAD_FLAG = 2 };

#ifdef MOCK
// The address that it gives is that of the entry.
static int find(const char *name, const void **function, int version, long flags) {
  const struct entry *newest[2] = {NULL};
  for (const struct entry *each = entries; each->name; each++)
    if (strcmp(each->name, name) == 0 && each->version <= version)
      newest[each->is_per_thread] = each;
  *function = flags == PER_THREAD_FLAG && newest[1] ? newest[1] : newest[0];
  return !*function;
}

#undef ENTRY
#define ENTRY(name, version, is_per_thread, symbol) int symbol() __attribute__((alias("find")));
#include "entries.inc"

#else
int cuGetProcAddress(const char *name, const void **function, int version, long flags);

int main(void) {
  // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the last entry has no name.
  for (const struct entry *each = entries; each->name; each++) {
    const void *function;
    Dl_info found;
    REQUIRE(!cuGetProcAddress(each->name, &function, each->version,
                              each->is_per_thread * PER_THREAD_FLAG));
    REQUIRE(dladdr(function, &found));
    if (strstr(found.dli_fname, "libgpu-memprof"))
      puts(strcmp(found.dli_sname, each->symbol) == 0 ? each->symbol : "the wrong wrapper");
  }
}
#endif
