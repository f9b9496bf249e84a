// A user's Kokkos tool, which prints what it is told.
#include <stdint.h>
#include <stdio.h>

struct space {
  char name[64];
};

void kokkosp_init_library(void) {
  puts("start");
}

void kokkosp_allocate_data(struct space space, const char *label) {
  (void)space;
  printf("view %s\n", label);
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id) {
  *id = device;
  printf("kernel %s\n", name);
}

void kokkosp_finalize_library(void) {
  puts("end");
}
