// A library without the flag allocates in its constructor, before the runtime's own, and in its
// destructor. The program does so in preinit, in an exit handler and in a thread's key destructor.
// RUN: %clang -g -fno-builtin -DLIBRARY -I%inputs -shared -fPIC %s -o %t.so
// RUN: %build_c -O1 %s %t.so -Wl,--no-as-needed -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <pthread.h>

#ifdef LIBRARY
static void *kept;

__attribute__((constructor)) static void first(void) {
  kept = malloc(11); // EXPECT: allocs=1 frees=1
}

__attribute__((destructor)) static void last(void) {
  free(kept);
  free(malloc(22)); // EXPECT: allocs=1 frees=1
}
#else
static void earliest(void) {
  free(touch(malloc(33), 3)); // EXPECT: allocs=1 host.accesses=3
}
__attribute__((section(".preinit_array"), used)) static void (*const preinit)(void) = earliest;

static void at_exit(void) {
  free(touch(malloc(44), 4)); // EXPECT: allocs=1 host.accesses=4
}

static pthread_key_t key;

static void at_thread_exit(void *value) {
  free(touch(malloc(55), 5)); // EXPECT: allocs=4 host.accesses=20
  pthread_setspecific(key, value);
}

static void *thread(void *value) {
  pthread_setspecific(key, value);
  return NULL;
}

int main(void) {
  pthread_t id;
  atexit(at_exit);
  pthread_key_create(&key, at_thread_exit);
  pthread_create(&id, NULL, thread, &id);
  // The process ends with its last thread, of which the profiler's must not be one.
  pthread_exit(NULL);
}
#endif
