// The compute units that share out a grid's groups: the thread that runs the launch, and those of
// a pool that are free. That thread can end the grid alone, so no launch waits for another.
#include "execute/group.h"
#include "own_threads.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <xmmintrin.h>

enum {
  MAX_RESIDENT_GROUPS = 128, // For each unit of the device.
  PATIENCE_NS = 2000000,     // Before a unit whose groups all poll takes on one more.
  ROUND_TO_NEAREST_AND_NEVER_TRAP = 0x1f80,
};

static struct group *spare_groups;

static struct {
  struct condition has_work, helper_left;
  struct grid *grids; // Those that want more units, oldest first.
  uint32_t threads;
} pool;

static struct group *pop_spare(void) {
  HOLD(LOCK_UNITS);
  struct group *group = spare_groups;
  if (group)
    spare_groups = group->next;
  return group;
}

static struct group *take_spare(struct claim *claim, uint32_t unit) {
  struct group *group = pop_spare();
  if (!group)
    group = map_pages(sizeof *group);
  if (!group)
    fatal("out of memory");
  fit_group(group, claim, unit);
  return group;
}

static void give_back(struct group *group) {
  HOLD(LOCK_UNITS);
  group->next = spare_groups;
  spare_groups = group;
}

// Groups start in order, as on a GPU: some kernels wait for earlier groups.
static bool has_next(struct claim *claim) {
  enum { CLAIMS_PER_UNIT = 64, MOST_AT_ONCE = 64 };
  struct grid *grid = claim->grid;
  if (claim->next >= claim->end && claim->end < grid->group_count) {
    uint64_t share = grid->group_count / settings()->units / CLAIMS_PER_UNIT;
    uint64_t count = grid->launch.cooperative ? 1 : smaller(share + 1, MOST_AT_ONCE);
    claim->next = atomic_fetch_add(grid->next_group, count);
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
    uint64_t most = MAX_RESIDENT_GROUPS * settings()->units / claim->grid->units_joined;
    bool is_due = count < most && now_ns() - last_change_ns > PATIENCE_NS;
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

static struct grid **link_to(const struct grid *grid) {
  struct grid **link = &pool.grids;
  while (*link && *link != grid)
    link = &(*link)->next;
  return link;
}

static void withdraw(const struct grid *grid) {
  struct grid **link = link_to(grid);
  if (*link)
    *link = grid->next;
}

static void serve(void) {
  enum lock lock = take_lock(LOCK_UNITS);
  for (;;) {
    while (!pool.grids)
      wait_for_wake(&pool.has_work, lock, NO_TIMEOUT);
    struct grid *grid = pool.grids;
    uint32_t unit = grid->units_joined++;
    if (grid->units_joined == grid->units_wanted)
      withdraw(grid);
    ++grid->helpers_at_work;
    drop_lock(&lock);
    run_groups(grid, unit);
    take_lock(lock);
    withdraw(grid);
    --grid->helpers_at_work;
    if (!grid->helpers_at_work)
      wake_all(&pool.helper_left);
  }
}

static void ask_for_helpers(struct grid *grid) {
  HOLD(LOCK_UNITS);
  for (; pool.threads < grid->units_wanted - 1; ++pool.threads)
    start_thread(serve);
  *link_to(NULL) = grid;
  wake_all(&pool.has_work);
}

static void wait_for_helpers(const struct grid *grid) {
  HOLD(LOCK_UNITS);
  withdraw(grid);
  while (grid->helpers_at_work)
    wait_for_wake(&pool.helper_left, LOCK_UNITS, NO_TIMEOUT);
}

void run_launch(const struct launch *launch, _Atomic uint64_t *next_group) {
  int host_errno = errno;
  struct grid grid = {.launch = *launch,
                      .group_count = volume(launch->groups),
                      .next_group = next_group,
                      .units_joined = 1};
  grid.units_wanted = smaller(settings()->units, grid.group_count);
  if (grid.units_wanted > 1)
    ask_for_helpers(&grid);
  run_groups(&grid, 0);
  if (grid.units_wanted > 1)
    wait_for_helpers(&grid);
  errno = host_errno;
}

static void forget_pool(void) {
  fill_bytes(&pool, 0, sizeof pool);
}

__attribute__((constructor)) static void forget_pool_in_children(void) {
  pthread_atfork(NULL, NULL, forget_pool);
}
