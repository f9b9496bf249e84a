// Where the lanes of a CUDA warp wait for each other: shuffles, votes, reductions and barriers.
#pragma once

#include <stdint.h>

// X(KIND, name in kernels' code, name in a message)
#define MEETINGS(X)                                                                                \
  X(SYNC, sync, "__syncwarp")                                                                      \
  X(SHUFFLE, shuffle, "a shuffle")                                                                 \
  X(BALLOT, ballot, "a vote")                                                                      \
  X(MATCH, match, "a match")                                                                       \
  X(ADD, add, "a reduction")                                                                       \
  X(MIN, min, "a reduction")                                                                       \
  X(MAX, max, "a reduction")                                                                       \
  X(UMIN, umin, "a reduction")                                                                     \
  X(UMAX, umax, "a reduction")                                                                     \
  X(AND, and, "a reduction")                                                                       \
  X(OR, or, "a reduction")                                                                         \
  X(XOR, xor, "a reduction")                                                                       \
  X(BARRIER, barrier, "a barrier")                                                                 \
  X(ARRIVE, arrive, "a barrier")

#define DECLARE_MEETING(KIND, name, text) MEET_##KIND,
enum meeting { MEETINGS(DECLARE_MEETING) };

// Each array has an element for each lane; abi/cpu_device.h says what they hold.
struct operands {
  const uint32_t *masks, *values, *extras;
};

// Returns when all lanes that the masks name have come or have exited. If they never can, it
// reports the deadlock and aborts.
void meet(enum meeting kind, uint32_t lanes, struct operands given, uint32_t *results);

void exit_lanes(uint32_t lanes);

// For a strand that has come to the end of the kernel while others are parked. It does not return.
void end_strand(void);
