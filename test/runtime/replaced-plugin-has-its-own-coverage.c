// A plugin has two source files, and only one is instrumented; the other reads the block. It is
// loaded again and again, which does not make more instrumented files of it. So the block is not
// called never read. With both files instrumented and nothing read, it is. Without a quarantine,
// the loader's record of the plugin soon gets an address that it had before.
// RUN: %clang_memprof -fgpu-memprof-detail -DUNIT=1 -fPIC -c %s -o %t.1.o
// RUN: %clang -DUNIT=2 -fPIC -c %s -o %t.2.o && %clang_memprof -shared %t.1.o %t.2.o -o %t.so
// RUN: %clang_memprof -fgpu-memprof-detail %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:quarantine_size_mb=0 %t %t.so read && %expect %t.prof
// RUN: %clang_memprof -fgpu-memprof-detail -DUNIT=2 -fPIC -c %s -o %t.2.o
// RUN: %clang_memprof -shared %t.1.o %t.2.o -o %t.so && %profile %t %t.so && %expect %t.prof --prefix WHOLE
#include "../Inputs/check.h"
#include <dlfcn.h>
#include <string.h>

#if UNIT == 1
void fill(char *block, size_t bytes) {
  memset(block, 1, bytes);
}
#elif UNIT == 2
int peek(const char *block) {
  return block[0];
}
#else
int main(int argc, char **argv) {
  for (int i = 0; i < 20; i++)
    dlclose(dlopen(argv[1], RTLD_NOW));
  void *plugin = dlopen(argv[1], RTLD_NOW);
  REQUIRE(plugin);
  // WHOLE-NEXT: finding=never-read
  char *block = malloc(1 << 20); // EXPECT: allocs=1 finding!=never-read
  ((void (*)(char *, size_t))dlsym(plugin, "fill"))(block, 1 << 20);
  if (argc > 2)
    REQUIRE(((int (*)(char *))dlsym(plugin, "peek"))(block) == 1);
  free(block);
}
#endif
