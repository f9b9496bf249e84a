// usage: loads KIND COUNT. Programs whose cost should grow no faster than COUNT.
#include <gpu_memprof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEVELS = 20 };

static void *volatile newest;
static pthread_barrier_t all;

static void use_block(size_t bytes) {
  volatile char *block = malloc(bytes);
  *block = 1;
  free((void *)block);
}

static void *use_each_size(void *unused) {
  for (size_t bytes = 16; bytes < 1 << 18; bytes += bytes / 4)
    use_block(bytes);
  pthread_barrier_wait(&all);
  return unused;
}

static void *use_pages(void *unused) {
  for (int i = 0; i < 5000; i++)
    use_block(4096);
  pthread_barrier_wait(&all);
  return unused;
}

static void run_threads(long count, void *(*work)(void *)) {
  pthread_t *threads = calloc(count, sizeof *threads);
  pthread_barrier_init(&all, NULL, count);
  for (long i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, work, NULL) != 0)
      abort();
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  free(threads);
}

static void keep_block(void) {
  void **block = malloc(24);
  *block = newest;
  newest = block;
}

// The bits of `path` choose between two call sites at each level.
__attribute__((noinline)) static void descend(long path, int level, int keeps) {
  if (level == LEVELS && keeps) {
    keep_block();
  } else if (level == LEVELS) {
    use_block(24);
  } else if (path >> level & 1) { // NOLINT(bugprone-branch-clone): only the call sites differ.
    __asm__ volatile("# one");
    descend(path, level + 1, keeps);
    __asm__ volatile("# one");
  } else {
    __asm__ volatile("# zero");
    descend(path, level + 1, keeps);
    __asm__ volatile("# zero");
  }
}

static void name_pools(long count) {
  char *memory = aligned_alloc(64, count * 64), name[32];
  newest = memory;
  for (long i = 0; i < count; i++) {
    snprintf(name, sizeof name, "request %ld", i);
    gpu_memprof_pool_alloc(name, memory + i * 64, 64);
  }
}

static void fork_children(long count) {
  for (long i = 0; i < count; i++) {
    if (fork() == 0) {
      keep_block();
      exit(0);
    }
    wait(NULL);
  }
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  const char *kind = argv[1];
  long count = strtol(argv[2], NULL, 10);
  if (strcmp(kind, "threads") == 0 || strcmp(kind, "quarantine") == 0) {
    run_threads(count, *kind == 't' ? use_each_size : use_pages);
  } else if (strcmp(kind, "pools") == 0) {
    name_pools(count);
  } else if (strcmp(kind, "stacks") == 0 || strcmp(kind, "kept-stacks") == 0) {
    for (long i = 0; i < count; i++)
      descend(i, 0, *kind == 'k');
  } else {
    for (long i = 0; i < count; i++)
      keep_block();
    fork_children(strcmp(kind, "forks") == 0 ? 100 : 0);
  }
}
