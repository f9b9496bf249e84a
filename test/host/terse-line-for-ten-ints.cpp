// Ten stores and ten loads of a 40-byte block are 20 accesses, whether or not it is freed.
// RUN: %clangxx_memprof -O0 %s -o %t
// RUN: %env_memprof_opts=print_text=true:log_path=stderr:print_terse=1 %run %t 2>&1 | FileCheck %s
// RUN: %clangxx_memprof -O0 -DKEEP %s -o %t
// RUN: %env_memprof_opts=print_text=true:log_path=stderr:print_terse=1 %run %t 2>&1 | FileCheck %s
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)

// CHECK: {{^}}MIB:[[ID:[0-9]+]]/1/40.00/40/40/20.00/20/20/[[L:[0-9]+]].00/[[L]]/[[L]]/{{[01]}}/0/0/0{{$}}
// CHECK: Stack for id [[ID]]:
// CHECK-NEXT: #0 0x{{[0-9a-f]+}} in operator new
// CHECK-NEXT: #1 0x{{[0-9a-f]+}} in main {{.*}}terse-line-for-ten-ints.cpp:[[@LINE+2]]
int main() {
  int *numbers = new int[10];
  int sum = 0;
  for (int i = 0; i < 10; ++i)
    numbers[i] = i;
  for (int i = 0; i < 10; ++i)
    sum += numbers[i];
#ifndef KEEP
  delete[] numbers;
#endif
  return sum - 45;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
