// As in an interpreter, objects of many sizes come from one line of new_sized(), which only
// new_object() calls. Neither returns void *. The owners hold 3,000 and 1,000 bytes.
// RUN: %build_c %s -o %t && %profile %t
// RUN: gpu-memprof report --sort bytes %t.prof | FileCheck %s --implicit-check-not new_
// CHECK: 2.93 KiB {{.*}} table typed-wrappers
// CHECK: {{1,?000 B}} {{.*}} string typed-wrappers
#include <stdlib.h>

static struct object *volatile sink;

static struct object *new_sized(size_t bytes) {
  return malloc(bytes);
}

static struct object *new_object(size_t bytes) {
  return new_sized(bytes);
}

static void table(void) {
  sink = new_object(3000);
}

static void string(void) {
  sink = new_object(1000);
}

int main(void) {
  table();
  string();
}
