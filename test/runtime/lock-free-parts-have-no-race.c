// Four threads use the lock, the exact peak, the atomic list, the notes and the chunk table under
// ThreadSanitizer. With an argument the counter is not locked, which shows that a race would be reported.
// DEFINE: %{build} = cd %source_dir/runtime && %clang -g -O1 -fsanitize=thread -D_GNU_SOURCE -I. -I%inputs \
// DEFINE:   base/{address_space,array,clock,file_io,fork,lock,log,os,real_function,reentrancy}.c \
// DEFINE:   stats/exact_peak.c heap/chunk.c %S/Inputs/malloc_as_internal_alloc.c %s -o %t
// RUN: %{build} && %t
// RUN: not %t race 2>&1 | FileCheck %s
// CHECK: ThreadSanitizer: data race
#define _GNU_SOURCE 1
#include "base/atomic_list.h"
#include "base/log.h"
#include "base/real_function.h"
#include "check.h"
#include "heap/chunk.h"
#include "stats/exact_peak.h"

#include <pthread.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 20000, NOTES_EACH = 10, CHUNKS = 200 };

struct node {
  struct node *next;
  uint64_t value;
};

static bool should_race;
static pthread_barrier_t all;
static struct lock lock;
static uint64_t counter;
static struct exact_peak sum;
static struct peak_allowance allowances[THREADS];
static _Atomic(struct node *) list;
static _Atomic uint64_t taken_sum, installed_count;

static void count_under_lock(void) {
  if (!should_race)
    lock_take(&lock);
  counter++;
  if (!should_race)
    lock_drop(&lock);
}

static void take_list(void) {
  for (struct node *node = atomic_exchange(&list, NULL), *next; node; node = next) {
    next = node->next;
    taken_sum += node->value;
    free(node);
  }
}

static void push_node(uint64_t value) {
  struct node *node = malloc(sizeof *node);
  node->value = value;
  ATOMIC_LIST_PUSH(&list, node, next);
}

// Only one thread's chunk goes in, and all of them then see it whole.
static void install_chunk(uintptr_t base) {
  installed_count += chunk_install(&(struct chunk){.base = base, .slot_bytes = 16}, NULL) != NULL;
  REQUIRE(chunk_at(base)->slot_bytes == 16);
}

static void *work(void *allowance) {
  pthread_barrier_wait(&all);
  for (uint64_t round = 0; round < ROUNDS; round++) {
    count_under_lock();
    exact_peak_add(&sum, allowance, 1 + round % 100);
    exact_peak_subtract(&sum, allowance, 1 + round % 100);
    push_node(3);
    if (round % 7 == 0)
      take_list();
    if (round < NOTES_EACH)
      log_note("note");
    if (round < CHUNKS)
      install_chunk(round * CHUNK_BYTES);
  }
  exact_peak_add(&sum, allowance, 101);
  return NULL;
}

int main(int argc, char **argv) {
  should_race = argc > 1;
  real_functions_resolve_all(); // As the runtime does before the program can start a thread.
  pthread_t threads[THREADS];
  pthread_barrier_init(&all, NULL, THREADS);
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, &allowances[i]);
  uint64_t time_ns;
  for (int taken = 0; taken < THREADS * NOTES_EACH;) {
    const char *note = log_take_note(&time_ns);
    REQUIRE(!note || strcmp(note, "note") == 0);
    taken += note != NULL;
  }
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  take_list();
  REQUIRE(counter == THREADS * ROUNDS);
  REQUIRE(sum.peak == THREADS * 101); // Before its last add, each thread held 100 at most.
  REQUIRE(taken_sum == 3 * THREADS * ROUNDS);
  REQUIRE(installed_count == CHUNKS);
  REQUIRE(!log_take_note(&time_ns));
}
