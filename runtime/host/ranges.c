// Spreads the accesses of a range over the counters.
#include "host/ranges.h"

// One access in naive mode. Tests compare the counts of optimised builds with these.
EXPORT void __gpu_memprof_naive(uintptr_t address) {
  if (counted_chunk_at(address))
    access_counters_add(address, 1);
}

void count_strided_accesses(struct strided_accesses accesses) {
  while (accesses.count) {
    const struct chunk *chunk = counted_chunk_at(accesses.address);
    unsigned bits = chunk && chunk->is_tracked ? chunk->granule_bits : ABI_CHUNK_BITS;
    uint64_t room = (UINT64_C(1) << bits) - accesses.address % (UINT64_C(1) << bits);
    uint64_t count = accesses.stride ? min_u64(accesses.count, (room - 1) / accesses.stride + 1)
                                     : accesses.count;
    if (chunk && accesses.address - chunk->base < chunk->span_bytes)
      access_counters_add(accesses.address, count);
    accesses.address += count * accesses.stride;
    accesses.count -= count;
  }
}

void count_range_slowly(const uintptr_t *frame, uintptr_t address, uint64_t bytes, unsigned kinds) {
  struct strided_accesses accesses = {address,
                                      (bytes + RANGE_WORD_BYTES - 1) / RANGE_WORD_BYTES,
                                      RANGE_WORD_BYTES,
                                      RANGE_WORD_BYTES,
                                      bytes,
                                      kinds};
  if (counting_modes & ABI_DETAIL)
    detail_add_range(frame, &accesses);
  else
    count_strided_accesses(accesses);
}
