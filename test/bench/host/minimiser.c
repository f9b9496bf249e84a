// Small blocks from very many stacks: complements sums of products by splitting on a variable.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CALLED __attribute__((noinline)) static

enum { VARIABLES = 14, CUBES = 1500, COMPARED = 256 };

// A product: the variables that must be 0, and those that must be 1.
struct cube {
  uint32_t needs[2];
};

struct cover {
  int count;
  struct cube *cubes;
};

CALLED void *allocate(size_t bytes) {
  void *block = malloc(bytes);
  if (!block)
    abort();
  return block;
}

CALLED struct cover *new_cover(int room) {
  struct cover *cover = allocate(sizeof *cover);
  *cover = (struct cover){0, allocate((room + 1) * sizeof *cover->cubes)};
  return cover;
}

CALLED void free_cover(struct cover *cover) {
  free(cover->cubes);
  free(cover);
}

CALLED int busiest_variable(const struct cover *cover) {
  int *uses = calloc(VARIABLES, sizeof *uses), busiest = 0;
  for (int i = 0; i < cover->count; i++)
    for (uint32_t left = cover->cubes[i].needs[0] | cover->cubes[i].needs[1]; left;
         left &= left - 1)
      uses[__builtin_ctz(left)]++;
  for (int variable = 1; variable < VARIABLES; variable++)
    busiest = uses[variable] > uses[busiest] ? variable : busiest;
  free(uses);
  return busiest;
}

CALLED struct cover *cofactor(const struct cover *cover, uint32_t bit, int value) {
  struct cover *part = new_cover(cover->count);
  for (int i = 0; i < cover->count; i++) {
    struct cube cube = cover->cubes[i];
    cube.needs[value] &= ~bit;
    if (!(cube.needs[!value] & bit))
      part->cubes[part->count++] = cube;
  }
  return part;
}

static bool contains(struct cube outer, struct cube inner) {
  return !(outer.needs[0] & ~inner.needs[0]) && !(outer.needs[1] & ~inner.needs[1]);
}

// A cube that lies in one of the other half does not depend on the variable.
static void add_half(struct cover *both, const struct cover *half, const struct cover *other,
                     uint32_t bit, int value) {
  for (int i = 0; i < half->count; i++) {
    struct cube cube = half->cubes[i];
    bool is_in_other = false;
    for (int j = 0; j < other->count && j < COMPARED && !is_in_other; j++)
      is_in_other = contains(other->cubes[j], cube);
    cube.needs[value] |= is_in_other ? 0 : bit;
    both->cubes[both->count++] = cube;
  }
}

CALLED struct cover *join(struct cover *low, struct cover *high, uint32_t bit) {
  struct cover *both = new_cover(low->count + high->count);
  add_half(both, low, high, bit, 0);
  add_half(both, high, low, bit, 1);
  free_cover(low);
  free_cover(high);
  return both;
}

// It frees the cover.
CALLED struct cover *complement(struct cover *cover) {
  for (int i = 0; i < cover->count; i++) {
    if (!(cover->cubes[i].needs[0] | cover->cubes[i].needs[1])) {
      cover->count = 0;
      return cover;
    }
  }
  if (!cover->count) {
    cover->cubes[cover->count++] = (struct cube){{0, 0}};
    return cover;
  }
  uint32_t bit = 1U << busiest_variable(cover);
  struct cover *low = complement(cofactor(cover, bit, 0));
  struct cover *high = complement(cofactor(cover, bit, 1));
  free_cover(cover);
  return join(low, high, bit);
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1, cubes = 0;
  uint32_t state = 1;
  for (long round = 0; round < rounds * 10; round++) {
    struct cover *cover = new_cover(CUBES);
    for (; cover->count < CUBES; cover->count++) {
      struct cube cube = {{0, 0}};
      for (int literal = 0; literal < 13; literal++) {
        state = state * 1664525 + 1013904223;
        uint32_t bit = 1U << (state >> 16) % VARIABLES;
        cube.needs[state >> 31] |= bit & ~cube.needs[!(state >> 31)];
      }
      cover->cubes[cover->count] = cube;
    }
    cover = complement(cover);
    cubes += cover->count;
    free_cover(cover);
  }
  printf("%ld\n", cubes);
}
