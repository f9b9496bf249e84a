// What instrumented host code and the runtime agree on. The pass includes it too.
//
// The address space is cut into chunks. Each thread has a table with one word for each chunk, which
// leads to that thread's own counters for it:
//
//   word    = table[address >> ABI_CHUNK_BITS]          if 0, __gpu_memprof_attach gives it
//   counter = (word & -64) + 8 * (address >> (word & 63))
//
// So an add needs no atomic, and each chunk has the coarsest counters that keep its blocks apart.
#pragma once

#define ABI_CHUNK_BITS 26

// The argument of __gpu_memprof_module.
#define ABI_COUNTS 1
#define ABI_DETAIL 2

// __gpu_memprof_access and __gpu_memprof_loop end in a shape: bytes << ABI_KIND_BITS | kinds.
#define ABI_READ 1
#define ABI_WRITE 2
#define ABI_KIND_BITS 2
