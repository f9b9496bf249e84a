// Saves and restores the stacks of a warp's strands.
#include "execute/group.h"

void park_lanes(uint32_t lanes) {
  this_wave->warp.lanes_to_park = lanes;
  suspend_wave(WAVE_BETWEEN_STRANDS);
}

static char *top_of(const struct fiber *fiber) {
  return fiber->stack.start + fiber->stack.bytes;
}

static void save_strand(struct wave *wave, uint32_t lanes) {
  uint64_t bytes = top_of(wave->fiber) - (char *)wave->fiber->stack_pointer;
  char *stack = copy_bytes(own_alloc(bytes), wave->fiber->stack_pointer, bytes);
  wave->warp.parked[wave->warp.parked_count++] =
      (struct strand){lanes, wave->visible.location, wave->calls, stack, bytes};
  wave->visible.own_lanes &= ~(uint64_t)lanes;
}

static void restore_next_strand(struct wave *wave) {
  struct warp *warp = &wave->warp;
  struct strand *next = warp->parked;
  while (!(next->lanes & ~warp->waiting))
    ++next;
  wave->fiber->stack_pointer =
      copy_bytes(top_of(wave->fiber) - next->stack_bytes, next->stack, next->stack_bytes);
  own_free(next->stack, next->stack_bytes);
  wave->visible.own_lanes = next->lanes;
  wave->visible.location = next->location;
  wave->calls = next->calls;
  --warp->parked_count;
  copy_bytes(next, next + 1, (warp->parked + warp->parked_count - next) * sizeof *next);
}

void change_strand(struct wave *wave) {
  if (wave->warp.lanes_to_park)
    save_strand(wave, wave->warp.lanes_to_park);
  if (!wave->visible.own_lanes)
    restore_next_strand(wave);
  wave->state = WAVE_READY;
}
