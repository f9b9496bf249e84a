// What CUDA kernels call where the lanes of a warp may have to wait for each other.
#include "execute/group.h"
#include "execute/meeting.h"

#define WARP(name)                                                                                 \
  EXPORT void __cpu_device_warp_##name(struct cpu_wave *wave, uint64_t lanes, uint32_t *results,   \
                                       const uint32_t *masks, const uint32_t *values,              \
                                       const uint32_t *extras)

#define DEFINE_MEETING(KIND, name, text)                                                           \
  WARP(name) {                                                                                     \
    (void)wave;                                                                                    \
    meet(MEET_##KIND, lanes, (struct operands){masks, values, extras}, results);                   \
  }
MEETINGS(DEFINE_MEETING)

WARP(exit) {
  (void)wave, (void)results, (void)masks, (void)values, (void)extras;
  exit_lanes(lanes);
}

// Whether lanes that poll seem to wait for those of their own strand that stand still meanwhile.
// Lanes that `have_left` the loop may hold a lock. Others are usually just not the ones that poll,
// and the strand is faster in one piece, so they get more time.
static bool starves_own_lanes(uint32_t lanes, uint32_t have_left) {
  enum { MOST_POLLS = 8, PATIENCE_MS = 50, COOPERATIVE_PATIENCE_MS = 1000 };
  struct warp *warp = &this_wave->warp;
  if (warp->polling != lanes) {
    warp->polling = lanes;
    warp->polls = 0;
    warp->polling_since_ns = now_ns();
  }
  if (have_left)
    return ++warp->polls >= MOST_POLLS;
  uint64_t waited_ms = (now_ns() - warp->polling_since_ns) / NS_PER_MS;
  return waited_ms >=
         (this_group()->grid->launch.cooperative ? COOPERATIVE_PATIENCE_MS : PATIENCE_MS);
}

// In the place of __cpu_device_wave_yield, in a loop that polls.
EXPORT void __cpu_device_wave_yield_to_lanes(uint64_t lanes, uint64_t have_left) {
  struct wave *wave = this_wave;
  let_others_run();
  uint32_t own = wave->visible.own_lanes;
  if (lanes != own && (wave->warp.parked_count || starves_own_lanes(lanes, have_left & own)))
    park_lanes(lanes);
  else if (wave->warp.live & ~wave->warp.waiting & ~own)
    park_lanes(own);
}

// The loop that sleeps gives way when it has finished its turn.
EXPORT void __cpu_device_wave_nanosleep(void) {
  this_wave->visible.time_slice = 0;
}
