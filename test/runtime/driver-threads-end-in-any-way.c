// A driver starts three threads, which return, call pthread_exit and are cancelled. Each one's
// destructor then fills the dead part of its stack with ones and allocates: 3 blocks of 40 bytes.
// RUN: %clang -g -I%inputs -DDRIVER -shared -fPIC %s -o %t.so
// RUN: %build_c -O1 %s -Wl,--no-as-needed %t.so -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <pthread.h>
#include <string.h>
#include <unistd.h>

int hipInit(unsigned flags);

#ifdef DRIVER
static pthread_key_t key;

static void destroy(void *value) {
  char filler[16384];
  memset(filler, 0xff, sizeof filler);
  free(malloc(40)); // EXPECT: allocs=3 bytes_allocated=120
}

static void *work(void *ending) {
  pthread_setspecific(key, ending);
  if (strcmp(ending, "exit") == 0)
    pthread_exit(NULL);
  if (strcmp(ending, "cancel") == 0) {
    pthread_cancel(pthread_self());
    pause();
  }
  return NULL;
}

int hipInit(unsigned flags) {
  char *endings[] = {"return", "exit", "cancel"};
  pthread_key_create(&key, destroy);
  for (int i = 0; i < 3; i++) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, endings[i]) == 0);
    pthread_join(thread, NULL);
  }
  return 0;
}
#else
int main(void) {
  return hipInit(0);
}
#endif
