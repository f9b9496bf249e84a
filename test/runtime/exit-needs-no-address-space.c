// The program uses up its `ulimit -v` and exits while a thread is alive. Its output and status stay,
// and the leak scan finds the one lost block of 100 bytes. The text has offsets in place of names.
// RUN: %build_c -O1 %s -o %t && (ulimit -v 400000 && %profile %t > %t.out)
// RUN: FileCheck %s < %t.out && %expect %t.prof
// RUN: (ulimit -v 400000 && env GPU_MEMPROF_OPTIONS=output=%t.prof:print_text=1 %t > %t.out 2> %t.text)
// RUN: FileCheck %s < %t.out && FileCheck %s --check-prefix TEXT < %t.text
// RUN: %clang -g -I%inputs %s -o %t && (ulimit -v 400000 && gpu-memprof run -q -o %t.prof %t > %t.out)
// RUN: FileCheck %s < %t.out && %expect %t.prof
// CHECK: result
// TEXT: #1 {{.*}}.tmp+0x
// EXPECT-PROFILE: complete=true
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "check.h"
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

static sem_t has_started;

static void *idle(void *unused) {
  sem_post(&has_started);
  pause();
  return unused;
}

int main(void) {
  pthread_t thread;
  sem_init(&has_started, 0, 0);
  pthread_create(&thread, NULL, idle, NULL);
  sem_wait(&has_started);
  printf("result\n");
  REQUIRE(malloc(100)); // EXPECT: leaks.definitely.bytes=100
  while (malloc(1 << 20)) {
  }
  while (mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
  }
}
// NOLINTEND(clang-analyzer-unix.Malloc)
