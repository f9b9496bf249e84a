// The vector belongs to make(), though it returns it, and not to main's hidden range variable.
// RUN: %clangxx_memprof -O2 %s -o %t && %profile %t
// RUN: gpu-memprof report %t.prof | FileCheck %s --implicit-check-not __range
#include <vector>

__attribute__((noinline)) std::vector<int> make(int count) {
  std::vector<int> numbers;
  while (count--)
    numbers.push_back(count); // CHECK: make owner-is-the-site.cpp:[[#@LINE]] {{.*}}numbers
  return numbers;
}

int main() {
  long sum = 0;
  for (int number : make(100000))
    sum += number;
  return sum == 0;
}
