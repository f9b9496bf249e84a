// A handler asks for a dump while its thread is inside the runtime. The dump is made once the
// interrupted call is over, so the profile has the mark and the block though SIGKILL follows.
// RUN: %build_c -O1 %s -o %t && rm -f %t.prof
// RUN: not --crash env GPU_MEMPROF_OPTIONS=output=%t.prof:checkpoint_ms=0 %t && %expect %t.prof
// EXPECT-PROFILE: complete=false marks=1
// NOLINTBEGIN(bugprone-signal-handler)
#include "check.h"
#include <gpu_memprof.h>
#include <sanitizer/memprof_interface.h>
#include <signal.h>
#include <sys/mman.h>

static char *label;

static void on_fault(int number) {
  mprotect(label, 1, PROT_READ);
  __memprof_profile_dump();
}

int main(void) {
  label = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, on_fault);
  free(touch(malloc(8), 3)); // EXPECT: allocs=1 host.accesses=3
  gpu_memprof_mark(label);
  raise(SIGKILL);
}
// NOLINTEND(bugprone-signal-handler)
