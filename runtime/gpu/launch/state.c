// The GPU layer's part in checkpoints, dumps and forks.
#include "gpu/launch/state.h"

#include "base/fork.h"
#include "gpu/buffers/buffers.h"
#include "gpu/buffers/opaque_libraries.h"
#include "gpu/buffers/use_log.h"
#include "gpu/common/dispatch.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/counters/results.h"
#include "profile/record_source.h"

uint64_t gpu_process_number = 1;

static void drain_pending(void) {
  libraries_check();
  results_drain();
  blocks_count_device_accesses_in_heap();
  guarded_lock(&gpu_lock);
  buffers_forget_freed();
  guarded_unlock(&gpu_lock);
}

static void checkpoint(void) {
  if (!lock_try(&gpu_lock))
    return;
  results_collect();
  use_log_write();
  lock_drop(&gpu_lock);
}

// The child keeps the tables of kernels, so no other thread may be changing them at the fork.
static void before_fork(void) {
  guarded_lock(&gpu_lock);
}

static void after_fork(void) {
  guarded_unlock(&gpu_lock);
}

static void count_process(void) {
  gpu_process_number++;
}
RUN_IN_CHILD(count_process);

// The heap sums up a block's accesses as it is freed, so it cannot wait for the next launch.
static void block_closing(struct block *block) {
  if (block->space == PROF_HOST) {
    guarded_lock(&gpu_lock);
    results_collect();
    guarded_unlock(&gpu_lock);
  }
  buffers_block_closing(block);
}

void gpu_start(void) {
  static struct record_source source = {drain_pending, checkpoint, before_fork,
                                        .after_fork = after_fork};
  static const struct block_observer observer = {buffers_block_opened, block_closing,
                                                 buffers_block_labelled};
  static atomic_bool has_started;
  static struct lock starting;
  if (LIKELY(has_started))
    return;
  lock_take(&starting);
  if (!has_started) {
    record_source_add(&source);
    block_observe(&observer);
    has_started = true;
  }
  lock_drop(&starting);
}
