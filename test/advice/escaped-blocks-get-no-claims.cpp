// Each block of 128 KiB is written by counted code. Only the first is read by nothing at all.
// RUN: %clangxx_memprof -fgpu-memprof-detail -O1 -fno-builtin %s -o %t && %profile %t >/dev/null
// RUN: %expect %t.prof && %expect %t.prof --prefix KNOWN
// RUN: %profile %t dlsym >/dev/null && %expect %t.prof && %expect %t.prof --prefix UNKNOWN
#include "../Inputs/check.h"

#include <cstring>
#include <cwchar>
#include <dlfcn.h>
#include <iostream>

enum { BYTES = 128 << 10 };

static char *filled(void *block) {
  return static_cast<char *>(memset(block, 1, BYTES));
}

int main(int argc, char **) {
  // UNKNOWN-NEXT: finding!=never-read
  free(filled(malloc(BYTES))); // KNOWN: finding=never-read

  char *moved = filled(malloc(BYTES)); // EXPECT: finding!=never-read
  moved =
      static_cast<char *>(realloc(moved, 2 * BYTES)); // NOLINT(bugprone-suspicious-realloc-usage)
  REQUIRE(moved && moved[5] == 1);
  free(moved);

  char *searched = filled(malloc(BYTES)); // EXPECT: finding!=never-read
  REQUIRE(!wmemchr(reinterpret_cast<wchar_t *>(searched) + 1, 2, 100));
  free(searched);

  char *printed = filled(malloc(BYTES)); // EXPECT: finding!=never-read
  std::cout.write(printed, 1);
  free(printed);

  static char *buffer = static_cast<char *>(malloc(BYTES)); // EXPECT: finding!=unused
  REQUIRE(setvbuf(stdin, buffer, _IOFBF, BYTES) == 0);

  // What the program looks up may be any code.
  return argc > 1 && !dlsym(RTLD_DEFAULT, "puts");
}
