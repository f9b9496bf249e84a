// The fallback allocator keeps malloc's contract, and gives empty pages back. The test says by hand
// which calls are cold, as hinted code would.
// DEFINE: %{build} = %clang -fno-builtin -pthread -I%inputs -I%source_dir/runtime %s %lib_dir/libgpu-memprof-hot-cold-malloc.a -o %t
// RUN: %{build} && %t
// RUN: for library in jemalloc tcmalloc mimalloc; do env LD_PRELOAD=lib$library.so %t || exit; done
#define _GNU_SOURCE
// NOLINTBEGIN(bugprone-suspicious-realloc-usage)
#include "abi/call_paths.h"
#include "check.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

extern _Thread_local uint64_t state __asm__(ABI_HINT_STATE);

static uintptr_t first_cold;

static bool is_cold(const void *block) {
  return (uintptr_t)block - first_cold < (1 << 30);
}

// 16,384 blocks of 256 bytes fill 1,024 pages. With each 256th left, 64 pages are in use, and 64
// more at most wait to be returned.
static void returns_empty_pages(void) {
  static char *blocks[16384];
  for (int i = 0; i < 16384; i++)
    blocks[i] = memset(malloc(256), 7, 256);
  first_cold = (uintptr_t)blocks[0];
  REQUIRE(blocks[16383] == blocks[0] + 16383 * 256);
  for (int i = 0; i < 16384; i++)
    if (i % 256)
      free(blocks[i]);
  unsigned char is_resident[1024];
  int resident = 0;
  REQUIRE(mincore(blocks[0], 1024 * 4096, is_resident) == 0);
  for (int i = 0; i < 1024; i++)
    resident += is_resident[i] & 1;
  REQUIRE(resident >= 64 && resident <= 128);
  for (int i = 0; i < 16384; i += 256) {
    REQUIRE(blocks[i][0] == 7 && blocks[i][255] == 7);
    free(blocks[i]);
  }
}

static void moves_between_the_heaps(void) {
  state = 0;
  char *text = strdup("content");
  REQUIRE(!is_cold(text));
  state = ABI_PATH_IS_CHOSEN;
  text = realloc(text, 1000);
  REQUIRE(is_cold(text) && malloc_usable_size(text) >= 1000);
  REQUIRE(!realloc(text, SIZE_MAX / 2) && !reallocarray(text, SIZE_MAX / 2, 4) && errno == ENOMEM);
  text = reallocarray(text, 1000, 1000);
  REQUIRE(!is_cold(text));
  text = realloc(text, 8);
  REQUIRE(is_cold(text) && strcmp(text, "content") == 0);
  free(text);
  long *zeros = calloc(1, sizeof *zeros);
  REQUIRE(is_cold(zeros) && !*zeros && !calloc(SIZE_MAX / 2 + 2, 2));
  free(zeros);
}

static void aligns(void) {
  void *block;
  for (size_t alignment = 8; alignment <= 8192; alignment *= 2) {
    for (size_t bytes = 100; bytes < 20000; bytes *= 3) {
      REQUIRE(posix_memalign(&block, alignment, bytes) == 0 && is_cold(block));
      REQUIRE((uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= bytes);
    }
  }
  REQUIRE(posix_memalign(&block, 24, 100) == EINVAL);
}

// Each block is filled with its slot's number, so an overlap shows.
static void *churn(void *unused) {
  unsigned char *blocks[200] = {0};
  size_t sizes[200] = {0};
  unsigned seed = gettid();
  for (int step = 0; step < 20000; step++) {
    int slot = rand_r(&seed) % 200;
    for (size_t i = 0; i < sizes[slot]; i += 61)
      REQUIRE(blocks[slot][i] == slot);
    state = rand_r(&seed) % 4 ? ABI_PATH_IS_CHOSEN : 0;
    sizes[slot] = 1 + rand_r(&seed) % (2 << rand_r(&seed) % 15);
    blocks[slot] = memset(realloc(blocks[slot], sizes[slot]), slot, sizes[slot]);
  }
  return unused;
}

int main(void) {
  state = ABI_PATH_IS_CHOSEN;
  returns_empty_pages();
  moves_between_the_heaps();
  aligns();
  pthread_t other;
  REQUIRE(pthread_create(&other, NULL, churn, NULL) == 0);
  int status;
  pid_t child = fork();
  churn(NULL);
  if (child == 0)
    _exit(0);
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  return pthread_join(other, NULL);
}
// NOLINTEND(bugprone-suspicious-realloc-usage)
