// Keeps the parts of the program's anonymous mappings that are still mapped.
#include "blocks/mappings.h"

#include "base/fork.h"
#include "blocks/registry.h"
#include "blocks/registry_internal.h"
#include "profile/record_queue.h"
#include "stats/program_clock.h"
#include "stats/relabel.h"

#include <errno.h>
#include <sys/mman.h>

struct mapping {
  struct context_stats *stats;
  uint64_t bytes, live_bytes;
  struct time_and_cpu born;
  LIST_ENTRY(mapping) link;
};

struct part {
  struct range_node range; // First, so that the pointers convert.
  struct mapping *mapping;
};

// The registry's lock guards it.
static struct {
  struct range_node *parts;
  LIST_HEAD(, mapping) all;
} mappings;
CLEAR_IN_CHILD(mappings);

static void add_part(struct mapping *mapping, uintptr_t start, uintptr_t end) {
  if (start >= end)
    return;
  struct part *part = internal_alloc(sizeof *part);
  if (!part) {
    profile_note_out_of_memory();
    return;
  }
  *part = (struct part){{.start = start, .end = end}, mapping};
  range_set_insert(&mappings.parts, &part->range);
}

// A mapping is freed when its last page goes.
static void shrink(struct mapping *mapping, uint64_t bytes) {
  stats_subtract_live(&registry.shard, mapping->stats, PROF_MAPPED, bytes, bytes);
  mapping->live_bytes -= bytes;
  stats_count_free(mapping->stats, !mapping->live_bytes, bytes);
  if (mapping->live_bytes) {
    mapping->stats->live_blocks++;
    return;
  }
  stats_add_to_mib(mapping->stats,
                   &(struct ended_block){mapping->bytes, 0, mapping->born, time_and_cpu_now()});
  LIST_REMOVE(mapping, link);
  internal_free(mapping, sizeof *mapping);
}

static void remove_range(uintptr_t start, uintptr_t end) {
  while (start < end) {
    struct part *part = (struct part *)range_set_find(mappings.parts, start, end);
    if (!part)
      return;
    range_set_remove(&mappings.parts, &part->range);
    add_part(part->mapping, part->range.start, start);
    add_part(part->mapping, end, part->range.end);
    shrink(part->mapping, min_u64(end, part->range.end) - max_u64(start, part->range.start));
    internal_free(part, sizeof *part);
  }
}

static void add_mapping(const struct stack *stack, uintptr_t start, uint64_t bytes) {
  registry_start();
  struct context_stats *stats = stats_find(&registry.shard, stack->hash);
  if (!stats)
    stats = stats_create(&registry.shard, stack, stack->hash, PROF_MAPPED, NULL, false);
  struct mapping *mapping = stats ? internal_alloc(sizeof *mapping) : NULL;
  if (!mapping) {
    profile_note_out_of_memory();
    return;
  }
  stats->context->flags |= PROF_NO_HOST_COUNTS | PROF_HOST_COPIED;
  *mapping = (struct mapping){stats, bytes, bytes, .born = time_and_cpu_now()};
  LIST_INSERT_HEAD(&mappings.all, mapping, link);
  add_part(mapping, start, start + bytes);
  stats_add_alloc(&registry.shard, stats, PROF_MAPPED, bytes, bytes);
  program_clock_note_allocation(&registry.shard);
}

void mapping_open(const struct call_site *site, uintptr_t start, uint64_t bytes) {
  struct stack stack;
  unwind(site, &stack);
  if (!registry_lock())
    return;
  remove_range(start, start + bytes);
  add_mapping(&stack, start, bytes);
  registry_unlock(NULL);
}

void mappings_remove(uintptr_t start, uint64_t bytes) {
  if (!mappings.parts || !registry_lock())
    return;
  remove_range(start, start + bytes);
  registry_unlock(NULL);
}

// The lock is held across the call, or another thread could be given the old pages first.
void *mapping_remap(const struct call_site *site, const struct remap_request *request,
                    void *(*remap)(const struct remap_request *)) {
  struct stack stack;
  unwind(site, &stack);
  if (!registry_lock())
    return remap(request);
  uintptr_t old_start = (uintptr_t)request->old_start;
  bool is_recorded = range_set_find(mappings.parts, old_start, old_start + 1);
  void *start = remap(request);
  int error = errno;
  if (start != MAP_FAILED) {
    uint64_t bytes = round_up(request->bytes, PAGE_BYTES);
    if (!(request->flags & MREMAP_DONTUNMAP))
      remove_range(old_start, old_start + round_up(request->old_bytes, PAGE_BYTES));
    remove_range((uintptr_t)start, (uintptr_t)start + bytes);
    if (is_recorded)
      add_mapping(&stack, (uintptr_t)start, bytes);
  }
  registry_unlock(NULL);
  errno = error;
  return start;
}

void mapping_label(uintptr_t address, const char *label) {
  if (!registry_lock())
    return;
  struct part *part = (struct part *)range_set_find(mappings.parts, address, address + 1);
  struct mapping *mapping = part ? part->mapping : NULL;
  if (mapping)
    mapping->stats = stats_relabel(
        mapping->stats, label,
        (struct moved_block){mapping->bytes, mapping->live_bytes, .born_ms = mapping->born.ms});
  registry_unlock(NULL);
}

void mappings_visit(block_visitor visit, void *data) {
  blocks_lock();
  struct mapping *mapping;
  LIST_FOREACH (mapping, &mappings.all, link)
    visit(&(struct live_block){.context = mapping->stats->context,
                               .bytes = mapping->bytes,
                               .born = mapping->born},
          data);
  blocks_unlock();
}
