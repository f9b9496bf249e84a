// Short inner loops and indirect loads: products with a sparse matrix in compressed rows.
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100000, MAX_PER_ROW = 12, STEPS = 10 };

struct matrix {
  int *starts, *columns;
  double *values;
};

__attribute__((noinline)) static void multiply(const struct matrix *m, const double *x, double *y) {
  for (int row = 0; row < ROWS; row++) {
    double sum = 0.01;
    for (int at = m->starts[row]; at < m->starts[row + 1]; at++)
      sum += m->values[at] * x[m->columns[at]];
    y[row] = sum;
  }
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  struct matrix m = {calloc(ROWS + 1, sizeof(int)), calloc(ROWS * MAX_PER_ROW, sizeof(int)),
                     calloc(ROWS * MAX_PER_ROW, sizeof(double))};
  double *vectors[2] = {calloc(ROWS, sizeof(double)), calloc(ROWS, sizeof(double))};
  unsigned state = 1;
  for (int row = 0, at = 0; row < ROWS; m.starts[++row] = at) {
    for (int left = 3 + row / 50 % (MAX_PER_ROW - 2); left > 0; left--, at++) {
      state = state * 1664525 + 1013904223;
      m.columns[at] = (int)(row + (state >> 22)) % ROWS;
      m.values[at] = 1.0 / (MAX_PER_ROW + left);
    }
  }
  for (long i = 0; i < rounds * STEPS; i++)
    multiply(&m, vectors[i % 2], vectors[1 - i % 2]);
  printf("%.6f\n", vectors[0][ROWS / 2]);
  free(m.starts), free(m.columns), free(m.values), free(vectors[0]), free(vectors[1]);
}
