// 4,096 records of 64 bytes take 4,096 lines, and their 8 hot bytes would take 512. Each node's two
// hot fields lie in two lines, and could share one.
// RUN: %detail_c -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof advise %t.prof | FileCheck %s
// RUN: not gpu-memprof check -l findings.cold-field=1 %t.prof | grep 'cold-field is 2;'
// RUN: not gpu-memprof check --no-sources -l findings.cold-field=9 %t.prof | grep 'not measured'
// CHECK-DAG: 8 of the 64 bytes of struct record are hot, those of `key`; no other is accessed more than 3% as often
// CHECK-DAG: move `note`, `serial` to a second array, {{.*}} 512 cache lines of 64 bytes, not 4,096
// CHECK-DAG: put `next`, `key` next to each other {{.*}} 4,096 cache lines of 64 bytes, not 8,192
#include <stdlib.h>

enum { COUNT = 4096, PASSES = 30 };

struct record {
  long key;
  char note[48];
  long serial;
};

struct pair {
  long key, value;
};

struct node {
  volatile struct node *next;
  char name[112];
  long key;
};

int main(void) {
  volatile struct record *records = calloc(COUNT, sizeof *records); // EXPECT: name=records
  volatile struct pair *pairs = calloc(4UL * COUNT, sizeof *pairs); // EXPECT: finding!=cold-field
  volatile struct node *first = NULL;
  for (int i = 0; i < COUNT; i++) {
    records[i].serial = i;
    volatile struct node *node = calloc(1, sizeof *node); // EXPECT: finding=cold-field
    node->next = first;
    first = node;
  }
  long sum = 0;
  for (int pass = 0; pass < PASSES; pass++) {
    for (int i = 0; i < COUNT; i++)
      sum += records[i].key; // EXPECT-ACCESS: of=records finding=cold-field
    for (int i = 0; i < 4 * COUNT; i++)
      sum += pairs[i].key + pairs[i].value;
    for (volatile struct node *node = first; node; node = node->next)
      sum += node->key;
  }
  free((void *)records);
  free((void *)pairs);
  for (volatile struct node *next; first; first = next) {
    next = first->next;
    free((void *)first);
  }
  return (int)sum;
}
