// Two plugins with the same code take turns at one address. The text of each dump names the one that
// is loaded.
// RUN: %build_c -O1 -DNAME=first -shared -fPIC %s -o %t.1.so
// RUN: %build_c -O1 -DNAME=other -shared -fPIC %s -o %t.2.so
// RUN: %build_c -O1 %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:print_text=1 %t %t.1.so first %t.2.so other 2>&1 | FileCheck %s
// CHECK: #1 [[ADDRESS:0x[0-9a-f]+]] in first
// CHECK: Recorded MIBs
// CHECK-NOT: in first
// CHECK: #1 [[ADDRESS]] in other
#include "check.h"
#include <dlfcn.h>
#include <sanitizer/memprof_interface.h>

#ifdef NAME
void NAME(void) {
  free(touch(malloc(10), 1));
}
#else
int main(int argc, char **argv) {
  __sanitizer_print_stack_trace(); // The symboliser maps its memory now, and not between the two.
  for (int i = 1; i < argc; i += 2) {
    void *plugin = dlopen(argv[i], RTLD_NOW);
    REQUIRE(plugin);
    ((void (*)(void))dlsym(plugin, argv[i + 1]))();
    __memprof_profile_dump();
    dlclose(plugin);
  }
}
#endif
