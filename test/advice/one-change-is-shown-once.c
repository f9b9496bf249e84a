// Six findings call for two changes and a minor one. Both temporaries of step() need one workspace:
// each is 12 blocks of 256 pages, 3 ms, so they are worth it only together. The two tables that
// set_up() makes, and the row that one of them leads to, lack one clean-up. The 10 bytes of `name`
// are lost once, and are under 1/10,000 of the 2 MiB peak.
// RUN: %build_c %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof advise --no-sources %t.prof | FileCheck %s
// EXPECT-PROFILE: findings=6 findings.1.cause=0 findings.2.cause=0 findings.3.cause=3 findings.5.cause=4
// EXPECT-PROFILE: findings.0.minor=absent findings.3.minor=true findings.3.bytes=10
// CHECK:      warning: 1 block lost, holding 3.00 KiB [leak]
// CHECK:      = likewise:
// CHECK-NEXT: warning: 1 block lost, holding 2.00 KiB [leak]
// CHECK-NEXT: warning: 1 block lost, holding 1.00 KiB [leak]
// CHECK:      warning: 12 blocks {{.*}} [churn]
// CHECK:      = likewise:
// CHECK-NEXT: warning: 12 blocks {{.*}} [churn]
// CHECK:      Minor, since little would be gained:
// CHECK-NEXT: note: 1 block lost, holding 10 B [leak]
// CHECK:      6 findings for 2 changes, 1 minor.
// RUN: gpu-memprof report %t.prof | grep -A1 '^  3\. leak set_name' | grep 'minor: free each'
// RUN: not gpu-memprof check -l findings.leak=3 %t.prof
// RUN: gpu-memprof export --format sarif %t.prof | grep '"level":"note","message":{"text":"[^"]*holding 10 B'
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include <stdlib.h>
#include <string.h>

static void step(void) {
  char *force = memset(malloc(1 << 20), 1, 1 << 20);
  char *stress = memset(malloc(1 << 20), 1, 1 << 20);
  free(force);
  free(stress);
}

static void set_up(void) {
  void *volatile *rows = malloc(3072);
  rows[0] = malloc(2048);
  void *volatile weights = malloc(1024);
  (void)weights;
}

static void set_name(void) {
  void *volatile name = malloc(10);
  (void)name;
}

int main(void) {
  set_up();
  set_name();
  for (int i = 0; i < 12; i++)
    step();
}
// NOLINTEND(clang-analyzer-unix.Malloc)
