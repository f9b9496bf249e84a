// For the two catalogues: tells from the blocks' addresses alone how well hot and cold ones are apart.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C"
#endif
    // From fake_clock.h, in the build that is profiled.
    __attribute__((weak)) void advance_clock(long ms);

enum { MOST_HOT_PAGES = 1 << 20 };
static uintptr_t hot_pages[MOST_HOT_PAGES];
static size_t hot_page_count, cold_bytes, apart_bytes;

static uintptr_t *entry_of_page(const void *block) {
  uintptr_t page = (uintptr_t)block / 4096, at = page % MOST_HOT_PAGES;
  while (hot_pages[at] && hot_pages[at] != page)
    at = (at + 1) % MOST_HOT_PAGES;
  return &hot_pages[at];
}

static void note_hot(const void *block) {
  uintptr_t *entry = entry_of_page(block);
  hot_page_count += !*entry;
  *entry = (uintptr_t)block / 4096;
}

// After all the hot ones.
static void note_cold(const void *block, size_t bytes) {
  cold_bytes += bytes;
  apart_bytes += *entry_of_page(block) ? 0 : bytes;
}

// The blocks seem to live for 250 s, as in a server.
static void print_pages(long sum, clock_t walk_start, clock_t walk_end) {
  printf("sum %ld, cold bytes apart %zu%%, hot pages %zu, seconds %.3f\n", sum,
         100 * apart_bytes / cold_bytes, hot_page_count,
         (double)(walk_end - walk_start) / CLOCKS_PER_SEC);
  if (advance_clock)
    advance_clock(250000);
}
