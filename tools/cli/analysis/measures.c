// The figures by which contexts can be ranked and compared.
#include "analysis/measures.h"

static uint64_t bytes_at_peak(const struct context *context) {
  return context->totals.bytes_at_peak;
}

static uint64_t own_peak(const struct context *context) {
  return context->totals.peak_bytes;
}

static uint64_t allocs(const struct context *context) {
  return context->totals.allocs;
}

static uint64_t bytes_allocated(const struct context *context) {
  return context->totals.bytes_allocated;
}

static uint64_t live_bytes(const struct context *context) {
  return context->totals.live_bytes;
}

static bool has_lost_blocks(const struct context *context) {
  return lost_blocks(context) != 0;
}

static uint64_t mean_lifetime_ms(const struct context *context) {
  return context->totals.mib.lifetime_ms.total / MAX(context->totals.mib.blocks, 1);
}

static struct short_text milliseconds(double value) {
  return short_text("%s ms", grouped_real(value).text);
}

const struct measure measures[MEASURES] = {
    [MEASURE_PEAK] = {"peak", "at peak", "bytes held when the space was at its peak", bytes_at_peak,
                      human_bytes, NULL},
    [MEASURE_MAX] = {"max", "own peak", "the most bytes that it ever held", own_peak, human_bytes,
                     NULL},
    [MEASURE_ALLOCS] = {"allocs", "allocations", "number of allocations", allocs, grouped_real,
                        NULL},
    [MEASURE_BYTES] = {"bytes", "allocated", "bytes allocated in all", bytes_allocated, human_bytes,
                       NULL},
    [MEASURE_ACCESSES] = {"accesses", "accesses", "host and device accesses", context_accesses,
                          grouped_real, has_accesses},
    [MEASURE_LIVE] = {"live", "live at end", "bytes not freed by the end", live_bytes, human_bytes,
                      NULL},
    [MEASURE_LOST] = {"lost", "lost", "bytes definitely or indirectly lost", lost_bytes,
                      human_bytes, has_lost_blocks},
    [MEASURE_LIFETIME] = {"lifetime", "lifetime", "mean lifetime of a block", mean_lifetime_ms,
                          milliseconds, NULL},
};

static uint64_t bytes_moved(const struct context *context) {
  uint64_t bytes = 0;
  for (int side = 0; side < SIDES; side++) {
    const struct prof_traffic *traffic = context_traffic(context, side);
    bytes += traffic ? traffic->bytes_read + traffic->bytes_written : 0;
  }
  return bytes;
}
const struct measure traffic_measure = {.of = bytes_moved};

bool measure_is_known(const struct measure *measure, const struct context *context) {
  return !measure->is_known || measure->is_known(context);
}

uint64_t measure_value(const struct measure *measure, const struct context *context) {
  return measure_is_known(measure, context) ? measure->of(context) : 0;
}

struct short_text measure_text(const struct measure *measure, const struct context *context) {
  return measure_is_known(measure, context) ? measure->text(measure->of(context))
                                            : short_text("%s", "");
}

static int compare_contexts(const void *a, const void *b, void *measure) {
  uint64_t left = measure_value(measure, *(struct context *const *)a);
  uint64_t right = measure_value(measure, *(struct context *const *)b);
  return COMPARE(right, left);
}

void sort_contexts(GPtrArray *contexts, const struct measure *measure) {
  g_ptr_array_sort_with_data(contexts, compare_contexts, (void *)measure);
}

struct context space_total(const struct profile *profile, enum prof_space space) {
  struct context total = {.space = space};
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->space == space)
      totals_add(&total.totals, &context->totals);
  total.totals.peak_bytes = profile->peaks[space].bytes;
  total.totals.bytes_at_peak = profile->peaks[space].bytes;
  return total;
}
