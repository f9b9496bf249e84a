// Makes the warps of a CUDA block wait at its numbered barriers.
#include "execute/crash.h"
#include "execute/group.h"

uint32_t wait_at_whole_barrier(uint32_t number, uint32_t value) {
  struct group *group = this_group();
  uint32_t own_bit = 1u << number % BARRIERS;
  group->arriving.sum += value;
  group->arriving.any_ones |= own_bit;
  wait_at_barrier();
  if (group->arrived.any_ones != own_bit)
    abort_kernel("deadlocked, with its warps at barriers of different numbers,");
  return group->arrived.sum;
}

static bool arrive(uint32_t number, uint32_t threads, uint32_t value) {
  struct group *group = this_group();
  struct counted_barrier *barrier = &group->counted_barriers[number % BARRIERS];
  barrier->threads += WARP_SIZE;
  barrier->sum += value;
  this_wave->counted_barrier = barrier;
  group->uses_counted_barriers = true;
  if (barrier->threads < threads)
    return false;
  for (uint32_t i = 0; i < group->waves_started; ++i) {
    struct wave *wave = &group->waves[i];
    if (wave->state == WAVE_AT_COUNTED_BARRIER && wave->counted_barrier == barrier) {
      wave->state = WAVE_READY;
      wave->barrier_sum = barrier->sum;
    }
  }
  this_wave->barrier_sum = barrier->sum;
  *barrier = (struct counted_barrier){0};
  return true;
}

void arrive_at_counted_barrier(uint32_t number, uint32_t threads, uint32_t value) {
  arrive(number, threads, value);
}

uint32_t wait_at_counted_barrier(uint32_t number, uint32_t threads, uint32_t value) {
  if (!arrive(number, threads, value))
    suspend_wave(WAVE_AT_COUNTED_BARRIER);
  return this_wave->barrier_sum;
}
