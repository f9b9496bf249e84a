// The peak is 4 MiB never touched + 1 MiB written byte by byte + 2 MiB in a vector + 64 lost bytes.
// RUN: %clangxx_memprof -O0 %s -o %t && %profile %t
// RUN: gpu-memprof report %t.prof >%t.out && FileCheck %s <%t.out && test $(wc -l <%t.out) -le 40
// RUN: gpu-memprof merge -o %t.merged %t.prof && gpu-memprof report --no-sources %t.merged | diff - %t.out
// RUN: gpu-memprof report --sort accesses --top 2 %t.prof | FileCheck %s --check-prefix SORTED
// RUN: gpu-memprof report --stacks --match Table::Table %t.prof | FileCheck %s --check-prefix FOLDED
// RUN: gpu-memprof report --full-stacks --match Table::Table %t.prof | FileCheck %s --check-prefix FULL
// RUN: gpu-memprof report --space device %t.prof | grep 'No allocation matches'
#include <cstdlib>
#include <vector>

namespace app {
template <class T> struct Table {
  Table() { rows.reserve(1 << 18); }
  std::vector<T> rows;
};
} // namespace app

static char *wrapper(size_t bytes) {
  return static_cast<char *>(malloc(bytes));
}

static void lose() {
  *static_cast<volatile char *>(malloc(64)) = 1; // NOLINT(clang-analyzer-unix.Malloc)
} // NOLINT(clang-analyzer-unix.Malloc)

int main() {
  lose();
  char *idle = wrapper(4 << 20);
  char *busy = wrapper(1 << 20);
  app::Table<double> table;
  for (int i = 0; i < 1 << 20; i++)
    busy[i] = 1;
  free(idle);
  free(busy);
}

// CHECK:      Peak memory
// CHECK:        host 7.0{{[0-9]}} MiB
// CHECK:      Who held the host peak
// CHECK-NEXT:   5.00 MiB 7{{[01]}}% 2 blocks wrapper {{.*}}.cpp:20
// CHECK-NEXT:   4.00 MiB 57% 1 block of that, via main {{.*}}.cpp:29
// CHECK-NEXT:   1.00 MiB 14% 1 block of that, via main {{.*}}.cpp:30
// CHECK-NEXT:   2.00 MiB 2{{[89]}}% 1 block main {{.*}}.cpp:31 table.rows (double[262144])
// CHECK:      Hot
// CHECK:        1,048,576 1.00 MiB 1 host main {{.*}}.cpp:30 busy
// CHECK:      Cold
// CHECK:        0 4.00 MiB 0 host main {{.*}}.cpp:29 idle
// CHECK-NEXT:   0 2.00 MiB 0 host main {{.*}}.cpp:31 table.rows
// CHECK:      Leaks: 64 B lost in 1 block
// CHECK:      What to do next
// CHECK:        leak lose {{.*}}.cpp:24

// SORTED:      accesses at peak allocations allocated lost stacks space site
// SORTED-NEXT: 1,048,576 5.00 MiB 2 5.00 MiB 2 host wrapper
// SORTED-NEXT: 1 64 B 1 64 B 64 B 1 host lose
// SORTED-NEXT: and {{[0-9]}} more site

// FOLDED:      1. at peak: 2.00 MiB, host
// FOLDED:      std::vector::reserve ... operator new
// FOLDED-NEXT: app::Table::Table {{.*}}.cpp:14
// FOLDED-NEXT: main {{.*}}.cpp:31
// FOLDED-NOT:  {{.}}

// FULL: #0 operator new
// FULL: std::vector<double, std::allocator<double>>::reserve(unsigned long) /usr/{{.*}}
// FULL: app::Table<double>::Table() /{{.*}}.cpp:14
