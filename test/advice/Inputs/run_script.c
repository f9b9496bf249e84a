// Runs the steps of random_scripts.py from standard input, and prints a sum for each that reads.
// Block N has the label "N". Offsets and lengths are in ints.
#define _GNU_SOURCE
#include "../../device/Inputs/hip_test.h"

#include <gpu_memprof.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BLOCKS = 64, MAX_INTS = 1 << 16, STREAMS = 3 };

struct step {
  char name[16];
  int stream, block, other, offset, length, value;
};

static int *blocks[MAX_BLOCKS], source[2 * MAX_INTS], result[MAX_INTS];
static hipStream_t streams[STREAMS];

static bool is(const struct step *step, const char *name) {
  return strcmp(step->name, name) == 0;
}

static void keep(int block, void *start) {
  char label[16];
  snprintf(label, sizeof label, "%d", block);
  gpu_memprof_label(start, label);
  blocks[block] = start;
}

static void print_sum(const int *values, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++)
    sum = 31 * sum + values[i];
  printf("%u\n", sum);
}

static void run_step(const struct step *step) {
  hipStream_t stream = streams[step->stream];
  int *at = blocks[step->block] + step->offset, *other = blocks[step->other];
  size_t bytes = step->length * sizeof(int);
  if (is(step, "device_alloc"))
    keep(step->block, device_bytes(bytes));
  else if (is(step, "device_free"))
    OK(hipFree(at));
  else if (is(step, "set"))
    OK(hipMemsetAsync(at, step->value, bytes, stream));
  else if (is(step, "put"))
    OK(hipMemcpyAsync(at, source + step->value, bytes, hipMemcpyHostToDevice, stream));
  else if (is(step, "upload"))
    OK(hipMemcpyAsync(at, other, bytes, hipMemcpyHostToDevice, stream) |
       hipStreamSynchronize(stream));
  else if (is(step, "transfer"))
    OK(hipMemcpyAsync(at, other, bytes, hipMemcpyDeviceToDevice, stream));
  else if (is(step, "copy"))
    launch_on(stream, COPY, other, at, step->length);
  else if (is(step, "fill") || is(step, "bump"))
    launch_on(stream, is(step, "fill") ? FILL : BUMP, at, other, step->length);
  else if (is(step, "wait"))
    OK(hipStreamSynchronize(stream));
  else if (is(step, "wait_all"))
    OK(hipDeviceSynchronize());
  else if (is(step, "get"))
    OK(hipMemcpyAsync(result, at, bytes, hipMemcpyDeviceToHost, stream) |
       hipStreamSynchronize(stream));
  else if (is(step, "host_alloc"))
    keep(step->block, malloc(bytes));
  else if (is(step, "host_realloc"))
    keep(step->block, realloc(other, bytes));
  else if (is(step, "host_free"))
    free(at);
  else if (is(step, "swab")) // The profiler does not count this function's accesses.
    swab(at, result, (ssize_t)bytes);
  else if (is(step, "store"))
    for (int i = 0; i < step->length; i++)
      at[i] = step->value + i;
  else if (is(step, "load"))
    print_sum(at, step->length);
  if (is(step, "get") || is(step, "swab"))
    print_sum(result, step->length);
}

int main(void) {
  for (int i = 0; i < 2 * MAX_INTS; i++)
    source[i] = 7 * i + 1;
  for (int i = 1; i < STREAMS; i++)
    OK(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
  struct step step;
  // NOLINTNEXTLINE(cert-err34-c,bugprone-unchecked-string-to-number-conversion)
  while (scanf("%15s %d %d %d %d %d %d", step.name, &step.stream, &step.block, &step.other,
               &step.offset, &step.length, &step.value) == 7)
    run_step(&step);
  OK(hipDeviceSynchronize());
}
