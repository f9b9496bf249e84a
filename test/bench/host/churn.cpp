// Small allocations: a map of strings and a list, with entries that come and go.
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>
#include <string>

int main(int argc, char **argv) {
  long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1, sum = 0;
  std::map<unsigned, std::string> names;
  std::list<unsigned> recent;
  unsigned state = 1;
  for (long step = 0; step < rounds * 100000; ++step) {
    state = state * 1664525 + 1013904223;
    names[state >> 18] = std::string(20 + (state >> 8) % 100, 'x');
    recent.push_back(state >> 18);
    if (recent.size() > 2000) {
      sum += long(names.erase(recent.front()));
      recent.pop_front();
    }
  }
  std::printf("%ld\n", sum);
}
