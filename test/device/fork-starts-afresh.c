// The parent launches before and after a fork, 2 * 16 writes. The child's profile has only its own
// launch of 8, numbered from 0.
// RUN: rm -f %t.prof* && %hip_c %s -o %t && %with merged %t
// RUN: %expect %t.prof && %expect %t.prof.* --prefix CHILD
// RUN: %with naive %t && %expect %t.prof
// EXPECT-PROFILE: dispatches=2
// CHILD-PROFILE: dispatches=1 dispatches.0.id=0 dispatches.0.kernel=fill
#include "hip_test.h"

#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  // CHILD-NEXT: contexts=0
  void *parents = device_bytes(64); // EXPECT: space=device device.writes=32
  launch(FILL, parents, NULL, 16);
  if (fork() == 0) {
    launch(FILL, device_bytes(64), NULL, 8); // CHILD: space=device device.writes=8
    return 0;
  }
  int status;
  REQUIRE(wait(&status) > 0 && status == 0);
  launch(FILL, parents, NULL, 16);
}
