// A View of 100,000 doubles has 800,000 bytes, Kokkos's header of 128, and 72 for aligning it.
// Nothing is set for the names to appear, and the user's own tool still gets its calls.
// RUN: %clangxx_memprof -c -O1 -isystem /usr/include/trilinos %s -o %t.o
// RUN: %clangxx_memprof %t.o -ltrilinos_kokkoscore -o %t && %profile %t 2>&1 | count 0
// RUN: %expect %t.prof && gpu-memprof report --sort bytes %t.prof | FileCheck %s
// CHECK-DAG: main kokkos-names-views-and-kernels.cpp:{{[0-9]+}} "density"
// CHECK-DAG: main kokkos-names-views-and-kernels.cpp:{{[0-9]+}} "energy"
// RUN: gpu-memprof report --top 0 %t.prof | FileCheck %s --check-prefix RANGES
// RANGES-DAG: 3 {{.*}} solve > fill{{$}}
// RANGES-DAG: 1 {{.*}} solve > sum{{$}}
// RUN: gpu-memprof advise --no-sources %t.prof | not grep 'warning'

// RUN: %clang -shared -fPIC %S/Inputs/kokkos_tool.c -o %t.tool.so
// RUN: %profile KOKKOS_PROFILE_LIBRARY=%t.tool.so %t | FileCheck %s --check-prefix TOOL
// RUN: %expect %t.prof
// TOOL:         start
// TOOL:         view density
// TOOL-COUNT-3: kernel fill
// TOOL:         end
#include <Kokkos_Core.hpp>

// This only passes memory on, and Kokkos's stand-in for a missing label is no name.
// RUN: gpu-memprof report --sort bytes --top 0 %t.prof >%t.out && not grep 'allocate_ints\|no-label' %t.out
static int *allocate_ints(size_t count) {
  return static_cast<int *>(Kokkos::kokkos_malloc(count * sizeof(int)));
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard guard(argc, argv);
  constexpr int count = 100000;
  Kokkos::View<double *> density("density", count); // EXPECT: label=density max_size=800200
  Kokkos::View<double *> energy("energy", count);   // EXPECT: label=energy max_size=800200
  Kokkos::kokkos_free(allocate_ints(1000));         // EXPECT: max_size=4200
  Kokkos::kokkos_free(allocate_ints(2000));
  Kokkos::Profiling::pushRegion("solve");
  for (int step = 0; step < 3; step++)
    Kokkos::parallel_for("fill", count, [=](int i) { energy(i) += ++density(i); });
  double sum = 0;
  Kokkos::parallel_reduce("sum", count, [=](int i, double &part) { part += energy(i); }, sum);
  Kokkos::Profiling::popRegion();
  return sum != 6 * count;
}
