// Two pieces of 1 MiB, of a device's 4, are mapped side by side, and the first once more behind them.
// RUN: %hip_cpu -O1 %s -o %t && env GPU_MEMPROF_CPU_MEMORY_MIB=4 %t
// RUN: not --crash %t read-only 2>&1 | FileCheck %s
// CHECK: kernel store(int volatile*, int) used the invalid address
#include "gate.h"

constexpr size_t piece = 1 << 20;

static size_t free_bytes() {
  size_t bytes, total;
  OK(hipMemGetInfo(&bytes, &total));
  return bytes;
}

int main(int argc, char **) {
  hipMemAllocationProp properties = {};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  size_t granularity;
  OK(hipMemGetAllocationGranularity(&granularity, &properties, hipMemAllocationGranularityMinimum));
  char *start;
  OK(hipMemAddressReserve((void **)&start, 3 * piece, 2 * piece, nullptr, 0));
  EXPECT(granularity == 4096 && (uintptr_t)start % (2 * piece) == 0);

  hipMemGenericAllocationHandle_t first, second, found;
  OK(hipMemCreate(&first, piece, &properties, 0));
  OK(hipMemCreate(&second, piece, &properties, 0));
  OK(hipMemMap(start, piece, 0, first, 0));
  OK(hipMemMap(start + piece, piece, 0, second, 0));
  OK(hipMemMap(start + 2 * piece, piece, 0, first, 0));
  FAILS(hipMemMap(start, piece, 0, second, 0), hipErrorInvalidValue);
  FAILS(hipMemMap(start + 3 * piece, piece, 0, second, 0), hipErrorInvalidValue);
  OK(hipMemRelease(first));
  FAILS(hipMemRelease(first), hipErrorInvalidValue);
  hipMemAccessDesc rule = {properties.location,
                           argc > 1 ? hipMemAccessFlagsProtRead : hipMemAccessFlagsProtReadWrite};
  OK(hipMemSetAccess(start, 3 * piece, &rule, 1));
  unsigned long long access;
  OK(hipMemGetAccess(&access, &properties.location, start + piece));
  EXPECT(access == rule.flags);

  // The copy reads the second piece's last int and then the first piece's first.
  int values[2];
  store<<<1, 1>>>((int *)start, 5);
  store<<<1, 1>>>((int *)(start + 2 * piece) - 1, 6);
  OK(hipMemcpy(values, start + 2 * piece - 4, sizeof values, hipMemcpyDeviceToHost));
  EXPECT(values[0] == 6 && values[1] == 5 && free_bytes() == 2 * piece);
  FAILS(hipMemCreate(&found, 3 * piece, &properties, 0), hipErrorOutOfMemory);
  OK(hipMemRetainAllocationHandle(&found, start + piece + 8));
  EXPECT(found == second);
  OK(hipMemRelease(found));

  FAILS(hipFree(start), hipErrorInvalidValue);
  FAILS(hipMemAddressFree(start, 3 * piece), hipErrorInvalidValue);
  FAILS(hipMemUnmap(start, piece / 2), hipErrorInvalidValue);
  OK(hipMemUnmap(start, 2 * piece));
  EXPECT(free_bytes() == 2 * piece);
  OK(hipMemUnmap(start + 2 * piece, piece));
  EXPECT(free_bytes() == 3 * piece);
  OK(hipMemRelease(second));
  OK(hipMemAddressFree(start, 3 * piece));
  EXPECT(free_bytes() == 4 * piece);
}
