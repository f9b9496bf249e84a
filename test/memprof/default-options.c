// The program may call __memprof_default_options without defining it. It then gives what the compiler's
// option says. A definition in the program, or in a library of it, wins over that.
// RUN: %clang_memprof %s -o %t && %profile %t | FileCheck %s --check-prefix=NONE
// NONE: defaults: ''
// DEFINE: %{build} = %clang_memprof -O2 -mllvm -memprof-runtime-default-options=print_text=1,log_path=stdout %s -o %t
// RUN: %{build} && %profile %t | FileCheck %s
// RUN: %{build} -flto && %profile %t | FileCheck %s
// CHECK: defaults: 'print_text=1,log_path=stdout'
// CHECK: Recorded MIBs
// RUN: %clang -DOWN -fPIC -c %s -o %t.o && %clang -shared %t.o -o %t.so
// RUN: for own in %t.o %t.so; do \
// RUN:   %{build} -Wl,--no-as-needed $own && %profile %t 2>&1 | FileCheck %s --check-prefix=OWN || exit; done
// RUN: %{build} -DOWN_MALLOC -Wl,--no-as-needed %t.so && %profile %t 2>&1 | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: defaults: 'atexit=1'
// OWN: defaults: 'atexit=1'
// OWN-NEXT: MemProfiler exit stats
#include <sanitizer/memprof_interface.h>
#include <stdio.h>

#ifdef OWN_MALLOC
void *__libc_malloc(size_t bytes);

void *malloc(size_t bytes) {
  return __libc_malloc(bytes);
}
#endif

#ifdef OWN
const char *__memprof_default_options(void) {
  return "atexit=1";
}
#else
int main(void) {
  printf("defaults: '%s'\n", __memprof_default_options());
  fflush(stdout);
}
#endif
