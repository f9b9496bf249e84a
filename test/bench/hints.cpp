// Records whose small hot part is made right before a large cold one, from the same `new`. Prints the
// pages that the hot parts lie on, and the CPU time of walking them; hints.sh runs it.
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <set>

constexpr int records = 200000, hot_words = 6, cold_words = 60, walks = 200;
static uint64_t *hot[records], *cold[records];

__attribute__((noinline)) static uint64_t *make_words(int count) {
  return new uint64_t[count];
}

__attribute__((noinline)) static void make_counters(int i) {
  hot[i] = make_words(hot_words);
  *hot[i] = 0;
}

__attribute__((noinline)) static void make_description(int i) {
  cold[i] = make_words(cold_words);
  *cold[i] = i;
}

int main() {
  for (int i = 0; i < records; ++i) {
    make_counters(i);
    make_description(i);
  }
  clock_t start = clock();
  for (int walk = 0; walk < walks; ++walk)
    for (uint64_t *counters : hot)
      ++*static_cast<volatile uint64_t *>(counters);
  double seconds = static_cast<double>(clock() - start) / CLOCKS_PER_SEC;
  std::set<uintptr_t> pages;
  for (uint64_t *counters : hot)
    pages.insert(reinterpret_cast<uintptr_t>(counters) / 4096);
  printf("%zu %g\n", pages.size(), seconds);
  return *cold[records - 1] != records - 1 || *hot[0] != walks;
}
