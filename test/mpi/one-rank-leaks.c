// Of 4 real Open MPI ranks, rank 2 loses 5 blocks of 8 MiB. One command names the rank and line.
// REQUIRES: full-suite
// RUN: rm -rf %t && mkdir %t && cd %t && env OMPI_CC=gpu-memprof-clang mpicc -g -fgpu-memprof %s -o app
// DEFINE: %{mpirun} = mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 4
// RUN: %{mpirun} ./app && ls gpu-memprof.rank[0-3].$(uname -n).*.prof | count 4
// RUN: gpu-memprof leaks gpu-memprof.rank*.prof | FileCheck %s
// RUN: gpu-memprof merge -o job.prof gpu-memprof.rank*.prof && gpu-memprof leaks job.prof | FileCheck %s
// RUN: gpu-memprof report job.prof | FileCheck %s --check-prefix REPORT

// Under `run`, the ranks share one -o and still get a file each.
// RUN: %{mpirun} gpu-memprof run -q -o app.prof ./app && ls app.rank[0-3].$(uname -n).prof | count 4
// RUN: gpu-memprof leaks app.rank*.prof | FileCheck %s
#include <mpi.h>
#include <stdlib.h>

static void *volatile sink;

// CHECK:      (4 processes,
// CHECK:      1. 41,943,040 bytes (40.0 MiB) in 5 blocks definitely lost (host)
// CHECK-NEXT:    most in rank 2 on {{.*}}: 40.0 MiB; least of 4 processes: 0 B
// CHECK-NEXT:    malloc
// CHECK-NEXT:    exchange one-rank-leaks.c:[[#@LINE+6]]
// REPORT:      min mean max outlier
// REPORT-NEXT: host peak {{.*}} rank 2 on {{.*}} (max)
// REPORT:      lost {{.*}} 10.{{.}} MiB 40.{{.}} MiB rank 2 on
// REPORT:      leak exchange {{.*}} most in rank 2
static void exchange(int rank) {
  sink = malloc(8 << 20);
  if (rank != 2)
    free(sink);
  sink = NULL;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank); // NOLINT(bugprone-casting-through-void)
  for (int step = 0; step < 5; step++)
    exchange(rank);
  MPI_Finalize();
}
