// The compute units: the launching thread and a pool of others, which share out a grid's groups.
#include "execute/crash.h"
#include "execute/group.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <xmmintrin.h>

enum {
  MAX_RESIDENT_GROUPS = 128,
  PATIENCE_NS = 2000000, // Before a unit whose groups all poll takes on one more.
  ROUND_TO_NEAREST_AND_NEVER_TRAP = 0x1f80,
};

// For each unit, a list of the groups that run nothing now.
static struct group *spare_groups[MAX_UNITS];

static struct {
  pthread_mutex_t lock;
  pthread_cond_t has_work, all_left;
  struct grid *grid; // NULL once it has no group left to give.
  uint64_t generation;
  int threads, at_work;
} pool;

static struct group *take_spare(struct claim *claim, uint32_t unit) {
  struct group *group = spare_groups[unit] ? spare_groups[unit] : map_pages(sizeof *group);
  if (!group)
    fatal("out of memory");
  spare_groups[unit] = group->next;
  fit_group(group, claim, unit);
  return group;
}

static void give_back(struct group *group) {
  group->next = spare_groups[group->visible.unit];
  spare_groups[group->visible.unit] = group;
}

// Groups start in order, as on a GPU: some kernels wait for earlier groups.
static bool has_next(struct claim *claim) {
  enum { CLAIMS_PER_UNIT = 64, MOST_AT_ONCE = 64 };
  struct grid *grid = claim->grid;
  if (claim->next >= claim->end && claim->end < grid->group_count) {
    uint64_t share = grid->group_count / settings()->units / CLAIMS_PER_UNIT;
    uint64_t count = grid->launch.cooperative ? 1 : smaller(share + 1, MOST_AT_ONCE);
    claim->next = atomic_fetch_add(&grid->next_group, count);
    claim->end = smaller(claim->next + count, grid->group_count);
  }
  return claim->next < claim->end;
}

// `first` may be waiting for a group that has not started, since on a GPU many run at once. This
// starts more groups beside it, and returns when all of them have ended.
static void run_side_by_side(struct group *first, struct claim *claim) {
  struct group *resident = first;
  first->next = NULL;
  uint64_t count = 1, last_change_ns = now_ns();
  while (resident) {
    bool is_due = count < MAX_RESIDENT_GROUPS && now_ns() - last_change_ns > PATIENCE_NS;
    if ((is_due || claim->grid->launch.cooperative) && has_next(claim)) {
      struct group *group = take_spare(claim, first->visible.unit);
      start_next_group(group);
      group->next = resident;
      resident = group;
      ++count;
      last_change_ns = now_ns();
    }
    for (struct group **link = &resident; *link;) {
      struct group *group = *link;
      if (!advance_group(group)) {
        link = &group->next;
        continue;
      }
      *link = group->next;
      --count;
      if (group != first)
        give_back(group);
    }
    sched_yield();
  }
}

static void run_groups(struct grid *grid, uint32_t unit) {
  struct claim claim = {.grid = grid};
  if (!has_next(&claim))
    return;
  unsigned host_mode = _mm_getcsr();
  _mm_setcsr(ROUND_TO_NEAREST_AND_NEVER_TRAP);
  struct group *group = take_spare(&claim, unit);
  do {
    start_next_group(group);
    if (!advance_group(group))
      run_side_by_side(group, &claim);
  } while (has_next(&claim));
  give_back(group);
  _mm_setcsr(host_mode);
}

static void *serve(void *unit) {
  pthread_mutex_lock(&pool.lock);
  for (uint64_t served = 0;;) {
    while (!pool.grid || pool.generation == served)
      pthread_cond_wait(&pool.has_work, &pool.lock);
    struct grid *grid = pool.grid;
    served = pool.generation;
    ++pool.at_work;
    pthread_mutex_unlock(&pool.lock);
    run_groups(grid, (uintptr_t)unit);
    pthread_mutex_lock(&pool.lock);
    if (--pool.at_work == 0)
      pthread_cond_signal(&pool.all_left);
  }
  return NULL;
}

// If a thread cannot be made, the others do its share.
static void grow_pool(int threads) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < COUNT_OF(faults); ++i)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  for (pthread_t thread; pool.threads < threads; ++pool.threads) {
    if (pthread_create(&thread, NULL, serve, (void *)(uintptr_t)(pool.threads + 1)) != 0)
      break;
    pthread_setname_np(thread, "cpu-device");
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void run_on_all_units(struct grid *grid, int units) {
  if (pool.threads < units - 1)
    grow_pool(units - 1);
  pthread_mutex_lock(&pool.lock);
  pool.grid = grid;
  ++pool.generation;
  pthread_mutex_unlock(&pool.lock);
  pthread_cond_broadcast(&pool.has_work);
  run_groups(grid, 0);
  pthread_mutex_lock(&pool.lock);
  pool.grid = NULL;
  while (pool.at_work)
    pthread_cond_wait(&pool.all_left, &pool.lock);
  pthread_mutex_unlock(&pool.lock);
}

void run_launch(const launch_t *launch) {
  HOLD(LOCK_LAUNCH);
  int host_errno = errno;
  watch_for_crashes();
  struct grid grid = {.launch = *launch, .group_count = volume(launch->groups)};
  int units = smaller(settings()->units, grid.group_count);
  if (units > 1)
    run_on_all_units(&grid, units);
  else
    run_groups(&grid, 0);
  errno = host_errno;
}

static void forget_pool(void) {
  fill_bytes(&pool, 0, sizeof pool);
}

__attribute__((constructor)) static void forget_pool_in_children(void) {
  pthread_atfork(NULL, NULL, forget_pool);
}
