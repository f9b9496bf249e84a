// A launch of 16 writes is in the profile after SIGKILL. Since the run was cut short, the buffer
// that has not been used yet gets no advice.
// RUN: %hip_c %s -o %t && not --crash env GPU_MEMPROF_OPTIONS=output=%t.prof:checkpoint_ms=20 \
// RUN:   %S/Inputs/kernels.sh merged %t %t.prof
// RUN: %expect %t.prof
// EXPECT-PROFILE: complete=false dispatches=1 findings=0
#include "hip_test.h"

#include <signal.h>
#include <unistd.h>

int main(int count, char **words) {
  static void *kept[2];
  kept[0] = device_bytes(4096); // EXPECT: space=device device.writes=0
  kept[1] = device_bytes(4096); // EXPECT: space=device device.writes=16
  launch(FILL, kept[1], NULL, 16);

  char has_counts[4096];
  snprintf(has_counts, sizeof has_counts,
           "gpu-memprof export --format terse --no-symbolize '%s' 2>&1 | grep -q /16.00/16/16/",
           words[count - 1]);
  // NOLINTNEXTLINE(*-command-processor)
  while (system(has_counts) != 0)
    usleep(50000);
  raise(SIGKILL);
}
