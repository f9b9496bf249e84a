// Four stacks share their site and its caller. Two differ further out, and two only in a column.
// RUN: %build_c %s -o %t && %profile %t
// RUN: gpu-memprof live --top 0 %t.prof | grep -o 'fill no-two.*' >%t.rows
// RUN: count 4 <%t.rows && sort -u %t.rows | count 4
#include <stdlib.h>

static char *volatile blocks[4];

static int fill(int index) {
  blocks[index] = malloc(1000);
  return 1;
}

static int middle(int index) {
  return fill(index) + 1;
}

int main(void) {
  middle(0);
  middle(1);
  return middle(2) - middle(3);
}
