// The new program has the same pid, and so the same file name.
// RUN: %build_c -O1 %s -o %t && rm -f %t.prof* && %profile %t
// RUN: %expect %t.prof && %expect %t.prof.before-exec1 --prefix BEFORE
#include "check.h"
#include <unistd.h>

int main(int argc, char **argv) {
  // BEFORE-NEXT: allocs=1 max_size=1
  free(malloc(argc)); // EXPECT: allocs=1 max_size=2
  if (argc == 1)
    execl(argv[0], argv[0], "again", NULL);
}
