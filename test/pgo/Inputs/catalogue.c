// catalogue.cpp in C, with the usual wrappers around malloc.
#include <stdlib.h>
#include <string.h>

struct part {
  char *text;
  long *numbers, *table, *array;
};

struct part make_part(size_t scale);

#ifdef HELPERS

static void *checked(void *block) {
  if (!block)
    abort();
  return block;
}

__attribute__((noinline)) static void *xmalloc(size_t bytes) {
  return checked(malloc(bytes));
}

__attribute__((noinline)) static void *xrealloc(void *block, size_t bytes) {
  return checked(realloc(block, bytes));
}

struct part make_part(size_t scale) {
  char text[256] = {0};
  memset(text, 'x', 24 * scale);
  struct part part;
  part.text = checked(strdup(text));
  part.numbers = checked(calloc(3 * scale, sizeof(long)));
  part.table = xrealloc(xmalloc(sizeof(long)), 6 * scale * sizeof(long));
  part.array = xmalloc(2 * scale * sizeof(long));
  *part.table = 0;
  *part.array = 0;
  return part;
}

#else

#include "pages.h"

struct item {
  struct part counters, archive;
};

static void fill(struct item *item) {
  item->counters = make_part(1);
  item->archive = make_part(8);
}

static void walk(struct item *items, size_t count) {
  for (size_t i = 0; i < count; i++) {
    struct part *part = &items[i].counters;
    *part->text ^= 1;
    ++*part->numbers;
    ++*part->table;
    ++*part->array;
  }
  __asm__ volatile("" ::: "memory");
}

static void free_part(struct part *part) {
  free(part->text);
  free(part->numbers);
  free(part->table);
  free(part->array);
}

int main(int argc, char **argv) {
  size_t count = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
  struct item *items = count ? calloc(count, sizeof *items) : NULL;
  if (!items)
    return 1;
  for (size_t i = 0; i < count; i++)
    fill(&items[i]);
  clock_t start = clock();
  for (long walks = strtol(argv[2], NULL, 10); walks > 0; walks--)
    walk(items, count);
  clock_t end = clock();
  long sum = 0;
  for (struct item *item = items; item < items + count; item++) {
    note_hot(item->counters.text);
    note_hot(item->counters.numbers);
    note_hot(item->counters.table);
    note_hot(item->counters.array);
    sum += *item->counters.array + item->archive.text[7];
  }
  for (struct item *item = items; item < items + count; item++) {
    note_cold(item->archive.text, 193);
    note_cold(item->archive.numbers, 192);
    note_cold(item->archive.table, 384);
    note_cold(item->archive.array, 128);
  }
  print_pages(sum, start, end);
  for (struct item *item = items; item < items + count; item++) {
    free_part(&item->counters);
    free_part(&item->archive);
  }
  free(items);
}

#endif
