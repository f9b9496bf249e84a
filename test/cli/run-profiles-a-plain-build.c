// A gcc build with no frame pointers loses 3 blocks of 1,000 bytes, and its child loses 1 of 77.
// RUN: rm -rf %t && mkdir -p "%t/a: b" && cd %t && gcc -g -O1 -fomit-frame-pointer %s -o app
// RUN: gpu-memprof run -o "a: b/app.prof" -- ./app 2>&1 | FileCheck %s
// RUN: %expect "a: b/app.prof"
// RUN: %expect a:*/app.prof.* --prefix CHILD
// RUN: gpu-memprof run -o "a: b/app.prof" -- ./app 2>&1 | grep "matches 1 profile from before"
// RUN: gpu-memprof report "a: b/app.prof" | FileCheck %s --check-prefix REPORT

// Without -o the name has the pid, and a static program is told why it has none.
// RUN: gpu-memprof run -q ./app 2>&1 | count 0 && ls gpu-memprof.[0-9]*.prof | count 1
// RUN: gcc -static %s -o static && gpu-memprof run ./static 2>&1 | grep 'a static or setuid program'
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile sink;

// CHECK: gpu-memprof: 3 allocations; peak 2.93 KiB host; no access counts without -fgpu-memprof
// CHECK: gpu-memprof: leaks: 2.93 KiB lost in 3 blocks
// CHECK: gpu-memprof: leak lose run-profiles-a-plain-build.c:[[#@LINE+6]]
// CHECK: gpu-memprof: 'a: b/app.prof'.* has 1 more profile, from child processes
// CHECK: gpu-memprof: next: gpu-memprof report 'a: b/app.prof'*
// REPORT-NOT: Hot
// REPORT: Accesses were not counted: rebuild with -fgpu-memprof
__attribute__((noinline)) static void lose(size_t bytes) {
  sink = malloc(bytes);
  sink = NULL;
}

int main(void) {
  if (fork() == 0) {
    lose(77); // CHILD: allocs=1 bytes_allocated=77
    return 0;
  }
  wait(NULL);
  for (int i = 0; i < 3; i++)
    lose(1000); // EXPECT: allocs=3 leaks.definitely.bytes=3000 host=absent
}
