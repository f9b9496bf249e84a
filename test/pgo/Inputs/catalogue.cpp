// Items whose hot and cold parts are of the same types, and are made in turn by the same code.
// Build it twice, once with -DHELPERS, so that the paths to the allocations cross from one object
// to another. usage: catalogue ITEMS WALKS
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Part {
  std::string text;
  std::vector<long> numbers;
  std::map<int, long> table;
  std::unique_ptr<long[]> array;
};

Part make_part(int scale);

#ifdef HELPERS

Part make_part(int scale) {
  Part part;
  part.text.append(24 * scale, 'x');
  if (scale < 0)
    throw std::invalid_argument("a scale must not be negative");
  part.numbers.resize(3 * scale);
  for (int key = 0; key < scale; ++key)
    part.table[key] = 0;
  part.array = std::make_unique<long[]>(2 * scale);
  return part;
}

#else

#include "pages.h"

struct Item {
  Part counters, archive;
};

static void fill(Item &item) {
  item.counters = make_part(1);
  item.archive = make_part(8);
}

static void walk(std::vector<Item> &items) {
  for (Item &item : items) {
    Part &part = item.counters;
    part.text[0] ^= 1;
    ++part.numbers[0];
    ++part.table.begin()->second;
    ++part.array[0];
  }
  asm volatile("" ::: "memory");
}

template <typename Note> static void each_block(const Part &part, Note note) {
  note(part.text.data(), part.text.capacity() + 1);
  note(part.numbers.data(), part.numbers.capacity() * sizeof(long));
  note(part.array.get(), part.table.size() * 2 * sizeof(long));
  for (const auto &entry : part.table)
    note(&entry, sizeof entry + 4 * sizeof(void *));
}

int main(int, char **argv) {
  std::vector<Item> items(std::stoi(argv[1]));
  for (Item &item : items) {
    try {
      fill(item);
    } catch (const std::exception &error) {
      puts(error.what());
    }
  }
  clock_t start = clock();
  for (int walks = std::stoi(argv[2]); walks > 0; --walks)
    walk(items);
  clock_t end = clock();
  long sum = 0;
  for (const Item &item : items) {
    each_block(item.counters, [](const void *block, size_t) { note_hot(block); });
    sum += item.counters.array[0] + item.archive.text[7];
  }
  for (const Item &item : items)
    each_block(item.archive, note_cold);
  print_pages(sum, start, end);
}

#endif
