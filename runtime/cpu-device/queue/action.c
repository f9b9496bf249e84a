// Carries out an action.
#include "queue/action.h"
#include "api/memory.h"
#include "queue/timing.h"

static void fill_row(char *row, size_t bytes, const struct transfer *fill) {
  if (fill->pattern_bytes == 1) {
    fill_bytes(row, fill->pattern, bytes);
    return;
  }
  copy_bytes(row, &fill->pattern, fill->pattern_bytes);
  for (size_t done = fill->pattern_bytes; done < bytes; done *= 2)
    copy_bytes(row + done, row, smaller(done, bytes - done));
}

static void run_transfer(const struct transfer *transfer) {
  for (size_t z = 0; z < transfer->extent.depth; ++z) {
    for (size_t y = 0; y < transfer->extent.height; ++y) {
      char *row = row_at(transfer->to, y, z);
      if (transfer->pattern_bytes)
        fill_row(row, transfer->extent.width, transfer);
      else
        copy_bytes(row, row_at(transfer->from, y, z), transfer->extent.width);
    }
  }
}

static void call_host(const struct host_call *call) {
  if (call->function)
    call->function(call->argument);
  else
    call->callback(call->stream, hipSuccess, call->argument);
}

void run_action(const struct action *action, _Atomic uint64_t *progress) {
  note_start(action->times);
  switch (action->kind) {
  case ACTION_NONE:
    break;
  case ACTION_KERNEL: {
    struct launch launch = action->launch;
    launch.arguments = action->data;
    run_launch(&launch, progress);
    break;
  }
  case ACTION_TRANSFER:
    run_transfer(&action->transfer);
    break;
  case ACTION_HOST_CALL:
    call_host(&action->call);
    break;
  case ACTION_DROP_BLOCK:
    drop_block(action->block);
    break;
  }
  note_end(action->times);
}

void stage_source(struct action *copy) {
  copy->data_bytes = copy->transfer.extent.width;
  copy->data = copy_bytes(own_alloc(copy->data_bytes), copy->transfer.from.start, copy->data_bytes);
  copy->transfer.from.start = copy->data;
}

struct action copy_action(const struct action *action) {
  struct action copy = *action;
  if (action->data)
    copy.data = copy_bytes(own_alloc(action->data_bytes), action->data, action->data_bytes);
  return copy;
}

void free_action(const struct action *action) {
  own_free(action->data, action->data_bytes);
}
