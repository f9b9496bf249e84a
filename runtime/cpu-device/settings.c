// Reads the CPU device's environment variables.
#include "settings.h"
#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static struct settings chosen;

static uint64_t number_from(const char *name, uint64_t usual, uint64_t most) {
  const char *text = getenv(name);
  if (!text || !*text)
    return usual;
  char *end;
  uint64_t value = strtoull(text, &end, 10);
  if (!*end && value >= 1 && value <= most)
    return value;
  fprintf(stderr, "gpu-memprof CPU device: %s=%s is not a number from 1 to %lu; using %lu\n", name,
          text, most, usual);
  return usual;
}

static void read_shuffle_seed(void) {
  const char *text = getenv("GPU_MEMPROF_CPU_SHUFFLE");
  if (!text || !*text)
    return;
  char *end;
  chosen.shuffle_seed = strtoull(text, &end, 10);
  chosen.shuffles = !*end;
  if (*end)
    fprintf(stderr,
            "gpu-memprof CPU device: GPU_MEMPROF_CPU_SHUFFLE=%s is not a number; not shuffling\n",
            text);
}

static void read_settings(void) {
  cpu_set_t cores;
  int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MAX_UNITS;
  chosen.devices = number_from("GPU_MEMPROF_CPU_DEVICES", 1, MAX_DEVICES);
  chosen.units = number_from("GPU_MEMPROF_CPU_UNITS", core_count, MAX_UNITS);
  chosen.memory_bytes = number_from("GPU_MEMPROF_CPU_MEMORY_MIB", 64 << 10, 1 << 24) << 20;
  read_shuffle_seed();
}

const struct settings *settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  return &chosen;
}
