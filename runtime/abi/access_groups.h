// How a detail build tells the runtime of several accesses in one call.
//
// A group is the accesses at fixed distances from one address that always happen together.
// __gpu_memprof_group and __gpu_memprof_group_loop count them all, or else return false. Then the
// code calls __gpu_memprof_member for each, from a place that has that access's source line.
#pragma once

#include <stdint.h>

enum { ABI_MOST_GROUP_BYTES = 1024, ABI_MOST_MEMBERS = 64 };

struct abi_member {
  uint64_t return_address; // Of its own call. The runtime sets it.
  uint16_t offset, bytes;
  uint16_t each_bytes; // Less than `bytes` for a copy, which counts once for each word.
  uint16_t kinds;
};

// Its members follow it.
struct abi_group {
  uint32_t extent_bytes, member_count;
};
