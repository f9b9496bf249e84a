// The program is plain, and links a library that has the flag. Both allocations are seen, and the
// library's 3 accesses. The program starts once, in the environment that it was given.
// RUN: %build_c -O1 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: gcc -g -fno-builtin -I%inputs %s %t.so -o %t
// RUN: env -i GPU_MEMPROF_OPTIONS=output=%t.prof LD_PRELOAD=libm.so.6 %t 2>&1 | FileCheck %s
// RUN: %expect %t.prof
// CHECK-NOT: {{.}}
// CHECK: {{^}}GPU_MEMPROF_OPTIONS=
// CHECK-NEXT: {{^}}LD_PRELOAD=libm.so.6{{$}}
// CHECK-NOT: {{.}}
#include "check.h"

void *make(void);

#ifdef LIBRARY
void *make(void) {
  return touch(malloc(10), 3); // EXPECT: allocs=1 frees=1 host.accesses=3
}
#else
extern char **environ;

int main(void) {
  free(make());
  free(malloc(20)); // EXPECT: allocs=1 frees=1
  for (char **entry = environ; *entry; entry++)
    puts(*entry);
}
#endif
