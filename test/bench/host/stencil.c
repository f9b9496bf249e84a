// Streaming over arrays: a five-point heat stencil.
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 700, STEPS = 40 };

static void step(const double *from, double *to) {
  for (int y = 1; y < SIDE - 1; y++)
    for (int at = y * SIDE + 1; at < (y + 1) * SIDE - 1; at++)
      to[at] = 0.2 * (from[at] + from[at - 1] + from[at + 1] + from[at - SIDE] + from[at + SIDE]);
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  double *grids[2] = {calloc(SIDE * SIDE, sizeof(double)), calloc(SIDE * SIDE, sizeof(double))};
  for (int at = 0; at < SIDE * SIDE; at++)
    grids[0][at] = grids[1][at] = 1 + at % 13;
  for (long i = 0; i < rounds * STEPS; i++)
    step(grids[i % 2], grids[1 - i % 2]);
  printf("%.6f\n", grids[0][SIDE * SIDE / 2 + 9]);
  free(grids[0]);
  free(grids[1]);
}
