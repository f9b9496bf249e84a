// A range of n bytes is ceil(n / 8) accesses. The text has 40 letters, so with its terminator it is
// 6; strdup fills its block for free. Each comment has the sum for its block.
// RUN: %build_c -O0 %s -o %t && %profile %t && %expect %t.prof
// RUN: %build_c -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %profile %t && %expect %t.prof
// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-security.insecureAPI.*)
#include "check.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define TEXT strdup("1234 and then the rest of forty letters.")
#define ROOM (escaped = calloc(1, 200))

static char *volatile escaped;

int main(void) {
  int zeros = open("/dev/zero", O_RDWR);
  REQUIRE(zeros >= 0);
  FILE *file = fdopen(zeros, "r+");
  char buffer[200], *end;
  REQUIRE(file);

  REQUIRE(strlen(TEXT) == 40);                   // EXPECT: host.accesses=6
  REQUIRE(strnlen(TEXT, 16) == 16);              // EXPECT: host.accesses=2
  REQUIRE(strchr(TEXT, 't'));                    // EXPECT: host.accesses=2
  REQUIRE(!memchr(TEXT, '!', 33));               // EXPECT: host.accesses=5
  REQUIRE(strcmp(TEXT, "1234 and so on") > 0);   // EXPECT: host.accesses=2
  REQUIRE(strtol(TEXT, &end, 10) == 1234);       // EXPECT: host.accesses=1
  REQUIRE(strncpy(buffer, TEXT, 100));           // EXPECT: host.accesses=6
  REQUIRE(strncpy(ROOM, buffer, 100));           // EXPECT: host.accesses=13
  REQUIRE(strcpy(ROOM, buffer));                 // EXPECT: host.accesses=6
  REQUIRE(memset(ROOM, 1, 65));                  // EXPECT: host.accesses=9
  REQUIRE(memmove(ROOM, buffer, 8));             // EXPECT: host.accesses=1
  REQUIRE(read(zeros, ROOM, 100) == 100);        // EXPECT: host.accesses=13
  REQUIRE(read(-1, ROOM, 100) == -1);            // EXPECT: host.accesses=0
  REQUIRE(write(zeros, ROOM, 17) == 17);         // EXPECT: host.accesses=3
  REQUIRE(fwrite(ROOM, 4, 25, file) == 25);      // EXPECT: host.accesses=13
  REQUIRE(fputs(TEXT, file) >= 0);               // EXPECT: host.accesses=6
  REQUIRE(snprintf(ROOM, 20, "%s", buffer));     // EXPECT: host.accesses=3
  REQUIRE(fprintf(file, "%f%.*s", 1., 9, TEXT)); // EXPECT: host.accesses=2

  // The first copy is 6; the second reads 40 bytes to find the end, and writes 41.
  char *joined = ROOM; // EXPECT: host.accesses=17
  REQUIRE(strcat(strcat(joined, buffer), buffer));
  fclose(file);
}
// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-security.insecureAPI.*)
