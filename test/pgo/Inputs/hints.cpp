// An allocator that takes hints, and prints each with the size of its block.
#include <cstdio>
#include <cstdlib>

enum class __hot_cold_t : unsigned char;

void *operator new[](size_t bytes, __hot_cold_t hint) {
  printf("%zu bytes: hint %d\n", bytes, static_cast<int>(hint));
  return malloc(bytes);
}

void *operator new(size_t bytes, __hot_cold_t hint) {
  return operator new[](bytes, hint);
}
