// Host blocks of 1 MiB that are wasted, and their like that are not. Linked with a unit that is not
// instrumented, the program keeps only the findings that rest on the kernel's view of its pages.
// RUN: %clang_memprof -fgpu-memprof-detail %s -o %t && %profile %t
// RUN: %expect %t.prof && %expect %t.prof --prefix WHOLE
// RUN: %clang -c -DREADER %s -o %t.o && %clang_memprof -fgpu-memprof-detail -DMIXED %s %t.o -o %t
// RUN: %profile %t && %expect %t.prof && %expect %t.prof --prefix MIXED
#include "../Inputs/check.h"

#include <string.h>

enum { BYTES = 1 << 20 };

#ifdef READER
void look_at(char *block) {
  for (int i = 0; i < BYTES; i += 4096)
    block[i]++;
}
#else
void look_at(char *block);

int main(void) {
  free(malloc(BYTES)); // EXPECT: finding=unused

  char *written = malloc(BYTES); // WHOLE: finding=never-read
  memset(written, 1, BYTES);
  char *read = malloc(BYTES); // EXPECT: finding!=never-read finding!=overallocated
  memset(read, 1, BYTES);
  REQUIRE(read[0] == 1);

  char *roomy = malloc(4 * BYTES); // EXPECT: finding=overallocated finding!=unused
  memset(roomy, 1, BYTES / 4);
  REQUIRE(roomy[0] == 1);

#ifdef MIXED
  char *theirs = malloc(BYTES); // MIXED: host.accesses=0 finding!=unused
  look_at(theirs);
  char *handed = malloc(BYTES); // MIXED: finding!=never-read finding!=overallocated
  handed[0] = 1;
  look_at(handed);
#endif

  for (int i = 0; i < 1000; i++)
    free(touch(malloc(100), 1)); // EXPECT: finding=churn
  void *all[1000];
  for (int i = 0; i < 1000; i++)
    all[i] = touch(malloc(100), 1); // EXPECT: finding!=churn
  for (int i = 0; i < 1000; i++)
    free(all[i]);
}
#endif
