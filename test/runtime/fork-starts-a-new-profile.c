// While a thread allocates, the parent forks 20 times. Each child has its own file with its one block
// and 5 accesses, and nothing of the parent's, whose block it uses, resizes and frees.
// RUN: %build_c -O1 %s -o %t && rm -f %t.prof* && %profile %t
// RUN: %expect %t.prof && %expect %t.prof.* --prefix CHILDREN && ls %t.prof.* | count 20
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool is_done;

static void *churn(void *unused) {
  for (size_t i = 0; !is_done; i++)
    free(touch(malloc(1 + i % 70000), 1));
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, churn, NULL);
  // CHILDREN-NEXT: contexts=0
  // CHILDREN-PROFILE: complete=true
  char *parents = touch(malloc(48), 3); // EXPECT: allocs=1 frees=1 host.accesses=3
  for (int i = 0, status; i < 20; i++) {
    if (fork() == 0) {
      // EXPECT-NEXT: contexts=0
      free(touch(malloc(48), 5)); // CHILDREN: allocs=20 host.accesses=100
      char *grown = realloc(touch(parents, 9), 50);
      REQUIRE(grown && grown[0] == 1);
      free(grown);
      i % 2 ? exit(0) : _exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
  }
  is_done = 1;
  pthread_join(thread, NULL);
  free(parents);
}
