// Two plugins, found by $ORIGIN, are loaded in turn at the same address; each keeps its own line. Then
// 40 copies with 1 KiB of thread-local storage each are loaded at once, for 40 * 3 more accesses.
// RUN: rm -rf %t.dir && mkdir %t.dir
// RUN: %build_c -O1 -DPLUGIN=1 -shared -fPIC %s -o %t.dir/one.so
// RUN: %build_c -O1 -DPLUGIN=2 -shared -fPIC %s -o %t.dir/two.so
// RUN: for i in $(seq 40); do cp %t.dir/two.so %t.dir/copy$i.so; done
// RUN: %build_c -O1 %s -Wl,-rpath,'$ORIGIN' -o %t.dir/main && %profile %t.dir/main && %expect %t.prof

// A program without the runtime can load them too, and is told what it misses.
// RUN: %clang -I%inputs %s -Wl,-rpath,'$ORIGIN' -o %t.dir/plain
// RUN: %profile %t.dir/plain 2>&1 | FileCheck %s
// CHECK: gpu-memprof: libc's malloc comes before the profiler's{{.*}} `gpu-memprof run`
// CHECK-NOT: {{.}}
// RUN: gpu-memprof run -o %t.prof -- %t.dir/plain && %expect %t.prof
#include "check.h"
#include <dlfcn.h>

#ifdef PLUGIN
_Thread_local char storage[1024];

void work(void) {
  storage[0]++;
#if PLUGIN == 1
  free(touch(malloc(10), 2)); // EXPECT: allocs=2 host.accesses=4
#else
  free(touch(malloc(20), 3)); // EXPECT: allocs=41 host.accesses=123
#endif
}
#else
static void *use(const char *name) {
  void *plugin = dlopen(name, RTLD_NOW);
  REQUIRE(plugin);
  ((void (*)(void))dlsym(plugin, "work"))();
  return plugin;
}

int main(void) {
  static const char *const turns[] = {"one.so", "two.so", "one.so"};
#pragma clang loop unroll(disable)
  for (int i = 0; i < 3; i++)
    dlclose(use(turns[i]));
  for (int i = 1; i <= 40; i++) {
    char name[16];
    snprintf(name, sizeof name, "copy%d.so", i);
    use(name);
  }
}
#endif
