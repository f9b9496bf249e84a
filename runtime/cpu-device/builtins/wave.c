// The operations at which work-items meet: votes, shuffles and barriers. abi.h explains the names.
#include "execute/group.h"

// These return to another fiber than the one that called. A jump is predicted from where the last
// one went, and a return from the call, which would be wrong every time. See switch.S.
#define SWITCHING EXPORT __attribute__((function_return("thunk-extern")))
#define WAVE(name, ...) SWITCHING uint64_t __cpu_device_wave_##name(uint64_t place, ##__VA_ARGS__)
#define GROUP(name) __cpu_device_group_##name

enum { ROW_LANES = 16, NO_LANE = -1 };

// Around a call to a function in which lanes meet.
EXPORT void __cpu_device_enter(uint32_t place) {
  item_t *item = this_item();
  item->path[smaller(item->depth++, MAX_CALL_DEPTH)] = place;
}

EXPORT void __cpu_device_leave(void) {
  --this_item()->depth;
}

// In each turn of a loop that reads what others may write.
EXPORT void __cpu_device_poll(void) {
  enum { POLLS_PER_TURN = 256 };
  if (++this_item()->polls % POLLS_PER_TURN == 0)
    let_others_run();
}

EXPORT void __cpu_device_s_sleep(void) {
  let_others_run();
}

WAVE(wave_barrier) {
  meet_wave(place, 0);
  return 0;
}

WAVE(ballot, uint64_t condition) {
  return meet_wave(place, condition)->nonzero;
}

WAVE(wfany_i32, uint64_t condition) {
  return meet_wave(place, condition)->nonzero != 0;
}

WAVE(wfall_i32, uint64_t condition) {
  return meet_wave(place, !condition)->nonzero == 0;
}

WAVE(activelane_u32) {
  return __builtin_popcountll(meet_wave(place, 0)->lanes & ((1ull << this_item()->lane) - 1));
}

static uint32_t wrapped(uint64_t lane) {
  return lane & (this_group()->wave_size - 1);
}

WAVE(readlane, uint64_t value, uint64_t lane) {
  return meet_wave(place, value)->values[wrapped(lane)];
}

WAVE(readfirstlane, uint64_t value) {
  const meeting_t *meeting = meet_wave(place, value);
  return meeting->values[__builtin_ctzll(meeting->lanes)];
}

static uint64_t value_of(const meeting_t *meeting, int lane, uint64_t if_inactive) {
  return lane != NO_LANE && meeting->lanes >> lane & 1 ? meeting->values[lane] : if_inactive;
}

WAVE(ds_bpermute, uint64_t byte_address, uint64_t value) {
  return value_of(meet_wave(place, value), wrapped(byte_address / 4), 0);
}

// Of several lanes that send to one, the highest wins.
WAVE(ds_permute, uint64_t byte_address, uint64_t value) {
  const meeting_t *meeting = meet_wave(place, (uint64_t)wrapped(byte_address / 4) << 32 | value);
  for (int lane = MAX_WAVE_SIZE - 1; lane >= 0; --lane)
    if (value_of(meeting, lane, UINT64_MAX) >> 32 == this_item()->lane)
      return meeting->values[lane];
  return 0;
}

static int within_quad(int lane, uint32_t selectors) {
  return (lane & ~3) | (selectors >> 2 * (lane & 3) & 3);
}

WAVE(ds_swizzle, uint64_t value, uint64_t pattern) {
  enum { QUAD_MODE = 0x8000, ROTATE_MODE = 0xc000 };
  if (pattern >= ROTATE_MODE)
    fatal("ds_swizzle's pattern %#lx rotates or does an FFT step, which is not supported", pattern);
  int lane = this_item()->lane;
  int in_half = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
  int source = pattern & QUAD_MODE ? within_quad(lane, pattern) : (lane & 32) | (in_half & 31);
  return value_of(meet_wave(place, value), source, 0);
}

static int dpp_source_in_wave(int lane, uint32_t control) {
  int last = this_group()->wave_size - 1, row = lane & -ROW_LANES;
  switch (control) {
  case 0x130: // wave_shl
    return lane < last ? lane + 1 : NO_LANE;
  case 0x134: // wave_rol
    return (lane + 1) & last;
  case 0x138: // wave_shr
    return lane ? lane - 1 : NO_LANE;
  case 0x13c: // wave_ror
    return (lane - 1) & last;
  case 0x140: // row_mirror
    return lane ^ 15;
  case 0x141: // row_half_mirror
    return lane ^ 7;
  case 0x142: // row_bcast:15
    return row ? row - 1 : NO_LANE;
  case 0x143: // row_bcast:31
    return lane > 31 ? 31 : NO_LANE;
  default:
    fatal("%#x is not a DPP control", control);
  }
}

static int dpp_source(int lane, uint32_t control) {
  int row = lane & -ROW_LANES, column = lane - row, amount = control % ROW_LANES;
  if (control <= 0xff)
    return within_quad(lane, control);
  switch (control - amount) {
  case 0x100: // row_shl
    return column + amount < ROW_LANES ? lane + amount : NO_LANE;
  case 0x110: // row_shr
    return column >= amount ? lane - amount : NO_LANE;
  case 0x120: // row_ror
    return row + ((column - amount) & 15);
  case 0x150: // row_share
    return row + amount;
  case 0x160: // row_xmask
    return lane ^ amount;
  default:
    return dpp_source_in_wave(lane, control);
  }
}

WAVE(update_dpp, uint64_t old, uint64_t value, uint64_t control, uint64_t rows, uint64_t banks,
     uint64_t zero_if_no_source) {
  const meeting_t *meeting = meet_wave(place, value);
  int lane = this_item()->lane;
  if (!(rows >> lane / ROW_LANES & 1) || !(banks >> lane % ROW_LANES / 4 & 1))
    return old;
  return value_of(meeting, dpp_source(lane, control), zero_if_no_source ? 0 : old);
}

WAVE(mov_dpp, uint64_t value, uint64_t control, uint64_t rows, uint64_t banks,
     uint64_t zero_if_no_source) {
  return __cpu_device_wave_update_dpp(place, 0, value, control, rows, banks, zero_if_no_source);
}

// Each lane's four bits of high:low name a lane of its own row, or of the other in its pair.
static uint64_t permute_row(uint64_t place, uint64_t old, uint64_t value, uint64_t selectors,
                            int row_flip, bool reads_inactive, bool zero_if_inactive) {
  const meeting_t *meeting = meet_wave(place, value);
  int lane = this_item()->lane;
  int source = ((lane & -ROW_LANES) ^ row_flip) | (selectors >> 4 * (lane % ROW_LANES) & 15);
  return reads_inactive ? meeting->values[source]
                        : value_of(meeting, source, zero_if_inactive ? 0 : old);
}

#define PERMUTE_ROW(name, row_flip)                                                                \
  WAVE(name, uint64_t old, uint64_t value, uint64_t low, uint64_t high, uint64_t reads_inactive,   \
       uint64_t zero_if_inactive) {                                                                \
    return permute_row(place, old, value, high << 32 | low, row_flip, reads_inactive,              \
                       zero_if_inactive);                                                          \
  }
PERMUTE_ROW(permlane16, 0)
PERMUTE_ROW(permlanex16, ROW_LANES)

SWITCHING void GROUP(s_barrier)(void) {
  meet_group(0);
}

SWITCHING uint32_t GROUP(wgred_add_i32)(uint32_t value) {
  return meet_group(value).sum;
}

SWITCHING uint32_t GROUP(wgred_or_i32)(uint32_t value) {
  return meet_group(value).ones;
}

SWITCHING uint32_t GROUP(wgred_and_i32)(uint32_t value) {
  return ~meet_group(value).zeros;
}

EXPORT int __cpu_device_grid_is_valid(void) {
  return this_group()->grid->launch.cooperative;
}

SWITCHING void GROUP(grid_sync)(void) {
  const launch_t *launch = &this_group()->grid->launch;
  if (!launch->cooperative)
    fatal("%s synchronises its grid; start it with hipLaunchCooperativeKernel",
          launch->kernel->name);
  this_group()->wants_grid = true;
  meet_group(0);
}

// A cooperative launch spans one device, so the grid of grids is the grid. Cooperative groups
// choose their kind at run time, and so name these in kernels that never reach them.
SWITCHING void GROUP(multi_grid_sync)(void) {
  GROUP(grid_sync)();
}

EXPORT int __cpu_device_multi_grid_is_valid(void) {
  return false;
}

EXPORT uint32_t __cpu_device_multi_grid_num_grids(void) {
  return 1;
}

EXPORT uint32_t __cpu_device_multi_grid_grid_rank(void) {
  return 0;
}

EXPORT uint32_t __cpu_device_multi_grid_size(void) {
  return volume(this_group()->seen.count) * volume(this_group()->seen.size);
}

EXPORT uint32_t __cpu_device_multi_grid_thread_rank(void) {
  const struct cpu_group *group = &this_group()->seen;
  uint32_t index = (group->id[2] * group->count[1] + group->id[1]) * group->count[0] + group->id[0];
  return index * volume(group->size) + this_item()->seen.flat_id;
}
