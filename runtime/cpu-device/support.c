// Memory, locks and messages for the device's own use.
#include "support.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SMALLEST_CLASS = 4, CLASSES = 64, CHUNK_BYTES = 64 << 10 };

static pthread_mutex_t locks[LOCKS];
static void *free_blocks[CLASSES];

enum lock take_lock(enum lock lock) {
  pthread_mutex_lock(&locks[lock]);
  return lock;
}

void drop_lock(const enum lock *lock) {
  pthread_mutex_unlock(&locks[*lock]);
}

static void futex(uint32_t *word, int operation, uint32_t value, const struct timespec *timeout) {
  int program_errno = errno;
  syscall(SYS_futex, word, operation, value, timeout);
  errno = program_errno;
}

void wait_for_wake(struct condition *condition, enum lock lock, uint64_t timeout_ns) {
  struct timespec timeout = {timeout_ns / NS_PER_S, timeout_ns % NS_PER_S};
  uint32_t wakes = condition->wakes;
  ++condition->sleepers;
  drop_lock(&lock);
  futex(&condition->wakes, FUTEX_WAIT_PRIVATE, wakes, timeout_ns == NO_TIMEOUT ? NULL : &timeout);
  take_lock(lock);
  --condition->sleepers;
}

static void wake(struct condition *condition, uint32_t most) {
  if (!condition->sleepers)
    return;
  ++condition->wakes;
  futex(&condition->wakes, FUTEX_WAKE_PRIVATE, most, NULL);
}

void wake_one(struct condition *condition) {
  wake(condition, 1);
}

void wake_all(struct condition *condition) {
  wake(condition, INT32_MAX);
}

static void take_all_locks(void) {
  for (enum lock lock = 0; lock < LOCKS; ++lock)
    take_lock(lock);
}

static void drop_all_locks(void) {
  for (enum lock lock = 0; lock < LOCKS; ++lock)
    drop_lock(&lock);
}

// It runs first, so that the other handlers in a child find the locks free.
__attribute__((constructor(101))) static void guard_forks(void) {
  pthread_atfork(take_all_locks, drop_all_locks, drop_all_locks);
}

void fatal(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fflush(stdout);
  fputs("gpu-memprof CPU device: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  va_end(values);
  abort();
}

uint64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

void *map_pages(size_t bytes) {
  void *pages =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

static int class_of(size_t bytes) {
  return bytes <= 1 << SMALLEST_CLASS ? SMALLEST_CLASS : CLASSES - __builtin_clzll(bytes - 1);
}

static void push_block(int class, void *block) {
  *(void **)block = free_blocks[class];
  free_blocks[class] = block;
}

void *own_alloc(size_t bytes) {
  HOLD(LOCK_OWN_HEAP);
  int class = class_of(bytes);
  void *block = free_blocks[class];
  if (block) {
    free_blocks[class] = *(void **)block;
    *(void **)block = NULL;
    return block;
  }
  size_t step = (size_t)1 << class, chunk_bytes = round_up(step, CHUNK_BYTES);
  char *chunk = map_pages(chunk_bytes);
  if (!chunk)
    fatal("out of memory");
  for (size_t offset = step; offset < chunk_bytes; offset += step)
    push_block(class, chunk + offset);
  return chunk;
}

void own_free(void *block, size_t bytes) {
  if (!block)
    return;
  fill_bytes(block, 0, bytes);
  HOLD(LOCK_OWN_HEAP);
  push_block(class_of(bytes), block);
}

void *own_grow(void *items, size_t *capacity, size_t count, size_t item_bytes) {
  if (count <= *capacity)
    return items;
  void *grown = copy_bytes(own_alloc(2 * count * item_bytes), items, *capacity * item_bytes);
  own_free(items, *capacity * item_bytes);
  *capacity = 2 * count;
  return grown;
}

// This file is built with -fno-builtin, or these loops would become calls to libc again.
void *copy_bytes(void *to, const void *from, size_t bytes) {
  enum { WORTH_A_STRING_MOVE = 256 };
  typedef uint64_t __attribute__((aligned(1), may_alias)) word_t;
  char *out = to;
  const char *in = from;
  if ((uintptr_t)out - (uintptr_t)in < bytes) {
    while (bytes--)
      out[bytes] = in[bytes];
  } else if (bytes >= WORTH_A_STRING_MOVE) {
    __asm volatile("rep movsb" : "+D"(out), "+S"(in), "+c"(bytes) : : "memory");
  } else {
    size_t done = 0;
    for (; done + sizeof(word_t) <= bytes; done += sizeof(word_t))
      *(word_t *)(out + done) = *(const word_t *)(in + done);
    for (; done < bytes; ++done)
      out[done] = in[done];
  }
  return to;
}

void *fill_bytes(void *to, int value, size_t bytes) {
  void *out = to;
  __asm volatile("rep stosb" : "+D"(out), "+c"(bytes) : "a"(value) : "memory");
  return to;
}

bool same_text(const char *a, const char *b) {
  for (; *a && *a == *b; ++a, ++b) {
  }
  return *a == *b;
}

EXPORT void *__cpu_device_memcpy(void *, const void *, size_t) __attribute__((alias("copy_bytes")));
EXPORT void *__cpu_device_memmove(void *, const void *, size_t)
    __attribute__((alias("copy_bytes")));
EXPORT void *__cpu_device_memset(void *, int, size_t) __attribute__((alias("fill_bytes")));
