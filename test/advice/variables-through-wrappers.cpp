// Each block leaks, so that advise speaks of it. Its variable is found through macros, templates,
// wrappers and containers: with the flags that the build recorded, and with compile_commands.json.
//
// RUN: rm -rf %t.dir && mkdir %t.dir && cp %s %t.dir/app.cpp && cd %t.dir
// RUN: %clangxx_memprof -DREAL=double app.cpp -o %t && %profile %t
// RUN: gpu-memprof advise %t.prof | FileCheck %s
// RUN: echo '[{"directory": "%t.dir", "file": "app.cpp", "command": "g++ -DREAL=float -c app.cpp"}]' >compile_commands.json
// RUN: gpu-memprof advise -p . %t.prof | FileCheck %s --check-prefix=FLOAT
// FLOAT: warning: plain (float[20])
//
// RUN: not gpu-memprof advise -p %t.dir/none %t.prof 2>&1 | FileCheck %s --check-prefix=NO-DATABASE
// NO-DATABASE: none/compile_commands.json: {{.*}} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
//
// RUN: touch -d tomorrow app.cpp && gpu-memprof advise %t.prof 2>&1 | FileCheck %s --check-prefixes=CHANGED,BARE
// RUN: rm app.cpp && gpu-memprof advise %t.prof 2>&1 | FileCheck %s --check-prefix=BARE
// CHANGED: app.cpp was changed after the run
// BARE: app.cpp:{{[0-9]+:[0-9]+}}: warning: 1 block lost
// BARE-NEXT: =

// NOLINTBEGIN(clang-analyzer-*, bugprone-*)
#include <cstdlib>
#include <vector>

#ifndef REAL
#define REAL char
#endif
#define NEW_ARRAY(type, count) (type *)calloc(count, sizeof(type))

struct Grid {
  int *cells;
};

static void *checked_malloc(size_t bytes) {
  void *block = malloc(bytes);
  if (!block)
    abort();
  return block;
}

template <typename T> static void allocate(T **out, size_t count) {
  *out = new T[count];
}

template <typename T> static void local_in_template() {
  // CHECK-DAG: warning: scratch (short[7]):
  // CHECK-DAG: warning: scratch (long[7]):
  T *scratch = new T[7];
  (void)scratch;
}

template <typename T> struct Array {
  explicit Array(size_t count) : data(new T[count]) {}
  T *data;
};

static void lose_all() {
  // CHECK-DAG: app.cpp:[[@LINE+1]]:25: warning: plain (double[10]):
  REAL *plain = (REAL *)malloc(80);
  // CHECK-DAG: warning: from_macro (int[11]):
  int *from_macro = NEW_ARRAY(int, 11);
  Grid grid;
  // CHECK-DAG: app.cpp:[[@LINE+1]]:{{[0-9]+}}: warning: grid.cells (int[12]):
  grid.cells = (int *)checked_malloc(48);
  float *filled;
  // CHECK-DAG: warning: filled (float[13]):
  allocate(&filled, 13);
  // CHECK-DAG: warning: wrapped.data (short[14]):
  Array<short> wrapped(14);
  // CHECK-DAG: warning: one (Grid):
  Grid *one = new Grid;
  // CHECK-DAG: warning: in_lambda (char[15]):
  [] { char *in_lambda = new char[15]; }();
  local_in_template<short>();
  local_in_template<long>();
}

int main() {
  lose_all();
  for (int i = 0; i < 1000; ++i)
    // CHECK-DAG: warning: row (float[16]): 1,000 blocks
    std::vector<float> row(16);
}
// NOLINTEND(clang-analyzer-*, bugprone-*)
