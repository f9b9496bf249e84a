// Adds up memory info blocks and traffic, for the runtime and the tools alike.
#pragma once

#include "format/schema.h"

static inline void prof_range_merge(struct prof_range *into, const struct prof_range *from) {
  into->total += from->total;
  into->min = from->min < into->min ? from->min : into->min;
  into->max = from->max > into->max ? from->max : into->max;
}

static inline void prof_mib_merge(struct prof_mib *into, const struct prof_mib *from) {
  if (!from->blocks)
    return;
  if (!into->blocks) {
    *into = *from;
    return;
  }
  into->blocks += from->blocks;
  prof_range_merge(&into->size, &from->size);
  prof_range_merge(&into->accesses, &from->accesses);
  prof_range_merge(&into->lifetime_ms, &from->lifetime_ms);
  prof_range_merge(&into->access_density, &from->access_density);
  prof_range_merge(&into->lifetime_density, &from->lifetime_density);
  into->migrated += from->migrated;
  into->lifetime_overlaps += from->lifetime_overlaps;
  into->same_alloc_cpu += from->same_alloc_cpu;
  into->same_dealloc_cpu += from->same_dealloc_cpu;
}

static inline void prof_traffic_add(struct prof_traffic *sum, const struct prof_traffic *more) {
  sum->reads += more->reads;
  sum->writes += more->writes;
  sum->bytes_read += more->bytes_read;
  sum->bytes_written += more->bytes_written;
}

static inline struct prof_totals prof_totals_of_brief(const struct prof_brief_totals *brief) {
  const struct prof_range *density = &brief->access_density;
  return (struct prof_totals){
      .context = brief->context,
      .flags = brief->flags,
      .allocs = brief->blocks,
      .frees = brief->blocks,
      .bytes_allocated = brief->size.total,
      .peak_bytes = brief->peak_bytes,
      .first_alloc_ms = brief->first_alloc_ms,
      .last_free_ms = brief->last_free_ms,
      .host_accesses = brief->accesses.total,
      .mib = {.blocks = brief->blocks,
              .size = brief->size,
              .accesses = brief->accesses,
              .access_density = *density,
              .lifetime_density = {density->total * 1000, density->min * 1000, density->max * 1000},
              .same_alloc_cpu = brief->same_cpu,
              .same_dealloc_cpu = brief->same_cpu}};
}
