// The few operations from which the library builds all that concerns a wave. They have no
// definitions: the linker turns them into code when it widens a function. See ../widen/Primitives.h.
#pragma once

#include "abi/cpu_device.h"

#include <stdbool.h>

// Memory that does not change while a wave runs.
#define READ_ONLY __attribute__((address_space(4)))

READ_ONLY const struct cpu_wave *this_wave(void) __asm("__cpu_this_wave") __attribute__((const));
uint32_t wave_size(void) __asm("__cpu_wave_size") __attribute__((const));
// The lane's own element of an array that has one for each lane. All lanes give the same array.
uint32_t lane_element(READ_ONLY const uint32_t *array) __asm("__cpu_lane_element")
    __attribute__((const));
// The active lanes whose condition holds.
uint64_t ballot(bool condition) __asm("__cpu_ballot");
// What `lane` has for `value`. An inactive lane has any value.
uint32_t shuffle(uint32_t value, uint32_t lane) __asm("__cpu_shuffle");

// Stands for the GPU's __ockl_NAME or llvm.amdgcn.NAME, with _ for each dot. For PTX, see ptx.h.
#define BUILTIN(type, name) type __cpu_library_##name

static inline uint32_t this_lane(void) {
  return lane_element(this_wave()->lane_id);
}

static inline uint64_t active_lanes(void) {
  return ballot(true);
}
