// Numbers kernels and launches, and writes their records.
#include "gpu/common/dispatch.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "gpu/common/gpu_lock.h"
#include "profile/record_queue.h"
#include "stats/named_ranges.h"
#include "stats/program_clock.h"

static struct hash_table ids_by_name;
static uint64_t kernel_count;
static _Atomic uint64_t launch_count;
CLEAR_IN_CHILD(ids_by_name);
CLEAR_IN_CHILD(kernel_count);
CLEAR_IN_CHILD(launch_count);

uint64_t dispatch_kernel_id(const char *name) {
  uint64_t key = hash_text(0, name) | 1;
  guarded_lock(&gpu_lock);
  struct prof_kernel kernel = {(uintptr_t)hash_table_get(&ids_by_name, key)};
  if (!kernel.id) {
    kernel_count++;
    kernel.id = kernel_count;
    hash_table_put(&ids_by_name, key, (void *)kernel.id);
    profile_add(&(struct prof_record){PROF_KERNEL, PROF_FIELDS(kernel), .strings = {name}});
  }
  guarded_unlock(&gpu_lock);
  return kernel.id;
}

void dispatch_number(struct prof_dispatch *dispatch) {
  dispatch->id = launch_count++;
  dispatch->time_ns = clock_ns();
  dispatch->range = named_range_current();
  program_clock_note_launch();
}

uint64_t dispatch_count(void) {
  return launch_count;
}

void dispatch_write(const struct prof_dispatch *dispatch, const struct prof_dispatch_buffer *rows,
                    size_t row_count) {
  profile_add(
      &(struct prof_record){PROF_DISPATCH, PROF_FIELDS(*dispatch), PROF_ROWS(rows, row_count)});
}
