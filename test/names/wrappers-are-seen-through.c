// Through three wrappers, tables() holds 100 blocks of 3,000 bytes and strings() 100 of 1,000. Only
// --wrapper tells that take() is one too.
// RUN: %build_c %s -o %t && %profile %t
// RUN: for view in report 'report --sort bytes' live leaks 'advise --no-sources' \
// RUN:     'export --format sarif' 'export --format html'; do \
// RUN:   gpu-memprof $view %t.prof | grep 'tables\|through.c:37' >%t.out || exit 1; done
// RUN: gpu-memprof report --sort bytes %t.prof | FileCheck %s --implicit-check-not new_object
// CHECK: 293 KiB {{.*}} tables wrappers-are-seen-through.c:
// CHECK: 97.7 KiB {{.*}} strings wrappers-are-seen-through.c:
// CHECK: 30 B {{.*}} take wrappers-are-seen-through.c:
// RUN: gpu-memprof report --sort bytes --wrapper 't*ke' %t.prof | not grep ' take '

// RUN: gpu-memprof report --tree --top 0 --sort bytes %t.prof | FileCheck %s --check-prefix TREE
// TREE:      293 KiB 75% tables
// TREE-NEXT: 293 KiB 75% < main
// TREE:      30 B {{.*}} take
// TREE-NEXT: 20 B {{.*}} < main wrappers-are-seen-through.c:[[#LINE:]]
// TREE-NEXT: 10 B {{.*}} < main wrappers-are-seen-through.c:[[#LINE-1]]
#include <stdlib.h>

static void *volatile sink;

static void *raw(void *old, size_t bytes) {
  return realloc(old, bytes);
}

static void *my_malloc(size_t bytes) {
  return raw(NULL, bytes);
}

static void *new_object(size_t bytes) {
  return my_malloc(bytes);
}

static void tables(void) {
  for (int i = 0; i < 100; i++)
    sink = new_object(3000);
}

static void strings(void) {
  for (int i = 0; i < 100; i++)
    sink = new_object(1000);
}

static void take(int bytes) {
  sink = malloc(bytes);
}

int main(void) {
  tables();
  strings();
  take(10);
  take(20);
}
