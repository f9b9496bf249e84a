// NVIDIA's rules for lanes that synchronise. Lanes meet if they come to operations of one kind with
// one mask, wherever those are in the code. No lane waits for one that has exited.
#include "execute/meeting.h"
#include "execute/barrier.h"
#include "execute/crash.h"
#include "execute/group.h"

#include <stdio.h>
#include <stdlib.h>

#define EACH_LANE(lane, lanes)                                                                     \
  for (uint32_t rest_##lane = (lanes), lane = first_of(rest_##lane); rest_##lane;                  \
       rest_##lane &= rest_##lane - 1, lane = first_of(rest_##lane))

static uint32_t first_of(uint32_t lanes) {
  return lanes ? __builtin_ctz(lanes) : 0;
}

static uint32_t lanes_with(const uint32_t *array, uint32_t value) {
  uint32_t lanes = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; ++lane)
    lanes |= (uint32_t)(array[lane] == value) << lane;
  return lanes;
}

static bool is_barrier(enum meeting kind) {
  return kind == MEET_BARRIER || kind == MEET_ARRIVE;
}

static uint32_t combine(enum meeting kind, uint32_t a, uint32_t b) {
  switch (kind) {
  case MEET_MIN:
    return (int32_t)a < (int32_t)b ? a : b;
  case MEET_MAX:
    return (int32_t)a > (int32_t)b ? a : b;
  case MEET_UMIN:
    return a < b ? a : b;
  case MEET_UMAX:
    return a > b ? a : b;
  case MEET_AND:
    return a & b;
  case MEET_OR:
    return a | b;
  case MEET_XOR:
    return a ^ b;
  default:
    return a + b;
  }
}

static uint32_t reduce(enum meeting kind, uint32_t members, const uint32_t *values) {
  uint32_t total = values[first_of(members)];
  EACH_LANE(lane, members & (members - 1)) {
    total = combine(kind, total, values[lane]);
  }
  return total;
}

// Gives `lanes` their results, from the values of `members`.
static void exchange(enum meeting kind, uint32_t lanes, uint32_t members, struct operands given,
                     uint32_t *results) {
  uint32_t common = 0;
  if (kind == MEET_BALLOT)
    common = members & ~lanes_with(given.values, 0);
  else if (kind >= MEET_ADD)
    common = reduce(kind, members, given.values);
  EACH_LANE(lane, lanes) {
    uint32_t extra = given.extras[lane];
    if (kind == MEET_SHUFFLE)
      results[lane] = members >> extra & 1 ? given.values[extra] : 0;
    else if (kind == MEET_MATCH)
      results[lane] =
          members & lanes_with(given.values, given.values[lane]) & lanes_with(given.extras, extra);
    else
      results[lane] = common;
  }
}

// The usual case: all who are named came in one call. Returns false if they did not.
static bool meet_at_once(enum meeting kind, uint32_t lanes, struct operands given,
                         uint32_t *results) {
  for (uint32_t rest = lanes; rest;) {
    uint32_t mask = given.masks[first_of(rest)], members = mask & this_wave->warp.live;
    if (members & ~lanes)
      return false;
    uint32_t alike = rest & lanes_with(given.masks, mask);
    exchange(kind, alike, kind == MEET_SHUFFLE ? lanes : members, given, results);
    rest &= ~alike;
  }
  return true;
}

static uint32_t pass_barrier(enum meeting kind, uint32_t lanes, struct operands given) {
  uint32_t number = given.masks[first_of(lanes)], threads = given.extras[first_of(lanes)];
  uint32_t value = reduce(MEET_ADD, lanes, given.values);
  if (kind == MEET_ARRIVE) {
    arrive_at_counted_barrier(number, threads, value);
    return 0;
  }
  return threads ? wait_at_counted_barrier(number, threads, value)
                 : wait_at_whole_barrier(number, value);
}

// The lanes that wait at the same thing as this one.
static uint32_t waiting_like(const struct warp *warp, uint32_t lane) {
  return warp->waiting & lanes_with(warp->kinds, warp->kinds[lane]) &
         lanes_with(warp->masks, warp->masks[lane]);
}

static uint32_t awaited_by(const struct warp *warp, uint32_t lane) {
  uint32_t named = is_barrier(warp->kinds[lane]) ? UINT32_MAX : warp->masks[lane];
  return named & warp->live & ~waiting_like(warp, lane);
}

static void release_complete_meetings(struct warp *warp) {
  struct operands given = {warp->masks, warp->values, warp->extras};
  for (uint32_t rest = warp->waiting; rest;) {
    uint32_t first = first_of(rest), alike = waiting_like(warp, first);
    enum meeting kind = warp->kinds[first];
    rest &= ~alike;
    if (awaited_by(warp, first))
      continue;
    if (is_barrier(kind)) {
      uint32_t total = pass_barrier(kind, alike, given);
      EACH_LANE(lane, alike) {
        warp->results[lane] = total;
      }
    } else {
      exchange(kind, alike, alike & warp->masks[first], given, warp->results);
    }
    warp->waiting &= ~alike;
  }
}

static void describe_wait(uint32_t lanes, const struct calls *calls, uint32_t location) {
#define MEETING_TEXT(KIND, name, text) text,
  static const char *const texts[] = {MEETINGS(MEETING_TEXT)};
  const struct warp *warp = &this_wave->warp;
  uint32_t first = first_of(lanes);
  fprintf(stderr, "  lanes 0x%08x wait at %s for lanes 0x%08x\n", lanes, texts[warp->kinds[first]],
          awaited_by(warp, first));
  print_calls(calls, location);
}

static void refuse_deadlock(void) {
  struct wave *wave = this_wave;
  const struct warp *warp = &wave->warp;
  if (warp->live & ~warp->waiting)
    return;
  wave->visible.lane = first_of(warp->live);
  begin_last_report("deadlocked");
  for (uint32_t i = 0; i < warp->parked_count; ++i)
    describe_wait(warp->parked[i].lanes, &warp->parked[i].calls, warp->parked[i].location);
  if (wave->visible.own_lanes)
    describe_wait(wave->visible.own_lanes, &wave->calls, wave->visible.location);
  abort();
}

static void meet_in_turns(enum meeting kind, uint32_t lanes, struct operands given,
                          uint32_t *results) {
  struct wave *wave = this_wave;
  struct warp *warp = &wave->warp;
  EACH_LANE(lane, lanes) {
    warp->kinds[lane] = kind;
    warp->masks[lane] = given.masks[lane];
    warp->values[lane] = given.values[lane];
    warp->extras[lane] = given.extras[lane];
  }
  warp->waiting |= lanes;
  release_complete_meetings(warp);
  while (wave->visible.own_lanes & warp->waiting) {
    refuse_deadlock();
    park_lanes(wave->visible.own_lanes & warp->waiting);
  }
  EACH_LANE(lane, lanes & wave->visible.own_lanes) {
    results[lane] = warp->results[lane];
  }
}

void meet(enum meeting kind, uint32_t lanes, struct operands given, uint32_t *results) {
  struct warp *warp = &this_wave->warp;
  if (is_barrier(kind))
    warp->polling = 0;
  if (is_barrier(kind) && lanes == warp->live) {
    uint32_t total = pass_barrier(kind, lanes, given);
    for (uint32_t lane = 0; lane < WARP_SIZE; ++lane)
      results[lane] = total;
  } else if (is_barrier(kind) || !meet_at_once(kind, lanes, given, results)) {
    meet_in_turns(kind, lanes, given, results);
  }
}

void exit_lanes(uint32_t lanes) {
  this_wave->warp.live &= ~lanes;
  this_wave->visible.own_lanes &= ~(uint64_t)lanes;
  release_complete_meetings(&this_wave->warp);
}

void end_strand(void) {
  exit_lanes(this_wave->visible.own_lanes);
  refuse_deadlock();
  park_lanes(0);
}
