// What the programs of generate.py call.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

typedef unsigned word;
enum { N = 64, LIST_LENGTH = 5 };

struct node {
  struct node *next;
  word data[N];
};
static struct node *list;

NOINLINE static word *make(size_t extra_bytes) {
  word *block = (word *)malloc(N * sizeof(word) + extra_bytes);
  for (word i = 0; i < N; i++)
    block[i] = i * 2654435761U >> 7;
  return block;
}

NOINLINE static void release(word *block) {
  free(block);
}

NOINLINE static word visit(word *block, word at) {
  return block[at % N]++;
}

#ifdef __cplusplus
NOINLINE static void maybe_throw(word value) {
  if (value % 8 == 0)
    throw word(value);
}
#endif

static void run(word (*program)(word, word)) {
  for (int i = 0; i < LIST_LENGTH; i++) {
    struct node *node = (struct node *)calloc(1, sizeof *node);
    node->next = list;
    list = node;
  }
  for (volatile word n = 0; n < N; n += 21)
    printf("%u\n", program(n, n * 7 + 1));
  for (struct node *next; list; list = next) {
    next = list->next;
    free(list);
  }
}
