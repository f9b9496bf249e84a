// Types come through malloc and its wrappers. An access counts once in each field that it covers.
// RUN: %detail_c -O0 %s -o %t && %profile %t && %expect %t.prof
// RUN: %detail_c -O2 -fno-builtin %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof fields --type cell %t.prof | FileCheck %s
// RUN: gpu-memprof fields --no-sources --match use_bytes %t.prof | FileCheck %s --check-prefix BARE
// RUN: gpu-memprof merge -o %t.merged %t.prof && %expect %t.merged -- --no-sources
#include <stdlib.h>
#include <string.h>

// CHECK:      struct cell, 72 bytes
// CHECK-NEXT: cache line offset size reads writes heat type field
// CHECK-NEXT: 0 0 1 0 5,000 # char kind
// CHECK-NEXT: 0 1 7 (hole)
// CHECK-NEXT: 0 8 8 0 5,000 # double at.x
// CHECK-NEXT: 0 16 8 100,000 5,000 ########## double at.y
// CHECK-NEXT: 0 24 40 0 25,000 ### char[40] name
// CHECK-NEXT: 1 64 4 0 5,000 # int id
// CHECK-NEXT: 1 68 4 (padding)
struct cell {
  char kind;
  struct {
    double x, y;
  } at;
  char name[40];
  int id;
};

struct text {
  int length;
  char letters[];
};

struct header {
  long count;
};

static void *allocate(size_t bytes) {
  void *block = malloc(bytes);
  if (!block)
    abort();
  return block;
}

static void use_cells(void) {
  // EXPECT-NEXT: field.at.y.reads=100000 field.at.y.offset=16 field.name.writes=25000 type_size=72
  volatile struct cell *cells = allocate(5000 * sizeof *cells);
  memset((void *)cells, 0, 5000 * sizeof *cells);
  for (int i = 0; i < 20 * 5000; i++)
    (void)cells[i % 5000].at.y;
  free((void *)cells);
}

// BARE:      The type is not known; offsets are folded by a stride of 24 bytes
// BARE-NEXT: offset size reads writes
// BARE-NEXT: 4 4 0 1,000
// BARE-EMPTY:
static void use_bytes(void) {
  char *bytes = malloc(24000); // EXPECT: fields=absent stride_bytes=24 offsets=1 offsets.0.offset=4
  for (int i = 0; i < 1000; i++)
    *(volatile int *)(bytes + 24 * i + 4) = i;
  free(bytes);
}

static void use_tails(void) {
  volatile struct text *text =
      malloc(4 + 12); // EXPECT: field.length.writes=1 field.letters.writes=12
  text->length = 12;
  for (int i = 0; i < 12; i++)
    text->letters[i] = 'a';
  // EXPECT-NEXT: field.count.writes=1 field.(rest).writes=1
  volatile struct header *header = malloc(sizeof *header + 16);
  header->count = 1;
  header[2].count = 2;
  free((void *)text);
  free((void *)header);
}

int main(void) {
  use_cells();
  use_bytes();
  use_tails();
}
