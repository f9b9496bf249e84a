// Two threads look keys up in a chained hash table, and allocate as they go. With SHARED they read
// one table; without it each builds its own.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 1 << 10, KEYS = 1 << 12, LOOKUPS = 1000000, LOOKUPS_PER_NOTE = 64 };

struct node {
  struct node *next;
  unsigned key, value;
};

struct work {
  struct node **table;
  long rounds, sum;
};

static struct node **build(void) {
  struct node **table = calloc(BUCKETS, sizeof(struct node *));
  for (unsigned key = 0; key < KEYS; key++) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){table[key % BUCKETS], key, key * 3};
    table[key % BUCKETS] = node;
  }
  return table;
}

static void *look_up(void *data) {
  struct work *work = data;
  struct node **table = work->table = work->table ? work->table : build();
  unsigned state = 1, *volatile note = NULL;
  long sum = 0;
  for (long i = 0; i < work->rounds * LOOKUPS; i++) {
    state = state * 1664525 + 1013904223;
    unsigned key = (state >> 16) % KEYS;
    for (const struct node *node = table[key % BUCKETS]; node; node = node->next)
      sum += node->key == key ? node->value : 1;
    if (i % LOOKUPS_PER_NOTE == 0) {
      free(note);
      *(note = malloc(sizeof key)) = key;
    }
  }
  free(note);
  work->sum = sum;
  return NULL;
}

int main(int argc, char **argv) {
  static struct work work[2];
  work[0].rounds = work[1].rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
#ifdef SHARED
  work[0].table = work[1].table = build();
#endif
  pthread_t other;
  pthread_create(&other, NULL, look_up, &work[1]);
  look_up(&work[0]);
  pthread_join(other, NULL);
  printf("%ld\n", work[0].sum + work[1].sum);
}
