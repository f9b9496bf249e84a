// Reads the modules' tables of sources, and gives their sites and frames the profile's ids.
#include "gpu/counters/sources.h"

#include "abi/device_counters.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "gpu/common/gpu_lock.h"
#include "stats/access_sites.h"

enum { MOST_INLINED_FRAMES = 64 };

struct sources {
  uint64_t hash;
  uintptr_t host_code; // A return address in code that was most likely compiled with it.
  const struct gpu_sources *header;
  const uint32_t *site_frames;
  const struct gpu_source_frame *frames;
  const char *strings;
  uint32_t *site_ids; // 0 until a site has run.
};

static struct hash_table by_hash;
CLEAR_IN_CHILD(by_hash);

static struct sources *read_sources(struct device *device, const struct gpu_plan *plan) {
  size_t bytes = sizeof(struct sources) + plan->sources_bytes;
  struct sources *sources = internal_alloc(bytes);
  if (!sources)
    return NULL;
  struct gpu_sources *header = (struct gpu_sources *)(sources + 1);
  if (device_copy(device, header, (void *)plan->sources, plan->sources_bytes, API_DEVICE_TO_HOST))
    sources->site_ids = internal_alloc(header->site_count * sizeof *sources->site_ids);
  if (!sources->site_ids) {
    internal_free(sources, bytes);
    return NULL;
  }
  sources->hash = plan->sources_hash;
  sources->host_code = reentrancy.driver_site->frame[FRAME_RETURN_ADDRESS];
  sources->header = header;
  sources->site_frames = (const uint32_t *)(header + 1);
  sources->frames = (const struct gpu_source_frame *)(sources->site_frames + header->site_count);
  sources->strings = (const char *)(sources->frames + header->frame_count);
  return sources;
}

struct sources *sources_for(struct device *device, const struct gpu_plan *plan) {
  guarded_lock(&gpu_lock);
  struct sources *sources = hash_table_get(&by_hash, plan->sources_hash | 1);
  guarded_unlock(&gpu_lock);
  if (sources || !plan->sources_bytes)
    return sources;
  sources = read_sources(device, plan);
  guarded_lock(&gpu_lock);
  if (sources)
    hash_table_put(&by_hash, plan->sources_hash | 1, sources);
  guarded_unlock(&gpu_lock);
  return sources;
}

static uint64_t frame_address(const struct sources *sources, const struct gpu_source_frame *frame) {
  return device_frame_address((struct prof_device_frame){.line = frame->line,
                                                         .column = frame->column,
                                                         .function_line = frame->function_line,
                                                         .inlined = frame->inlined_into != 0},
                              sources->strings + frame->function, sources->strings + frame->file,
                              sources->host_code);
}

// Of a very deep stack the middle is left out, since the user's frames tend to be the outer ones.
static uint64_t add_site(const struct sources *sources, uint32_t innermost) {
  static struct prof_frame frames[MOST_INLINED_FRAMES];
  size_t whole_depth = 0, depth = 0;
  for (uint32_t at = innermost; at; at = sources->frames[at - 1].inlined_into)
    whole_depth++;
  for (uint32_t at = innermost; at; at = sources->frames[at - 1].inlined_into, whole_depth--)
    if (!depth || whole_depth < MOST_INLINED_FRAMES)
      frames[depth++] = (struct prof_frame){0, frame_address(sources, &sources->frames[at - 1])};
  return access_site_on_device(hash_step(sources->hash, innermost), frames, depth);
}

uint64_t sources_site_id(struct sources *sources, uint64_t site) {
  uint64_t number = gpu_key_bits(site, GPU_KEY_NUMBER, GPU_KEY_STRIPE);
  if (!sources || (number >= GPU_SITE_IN_CALLEE && sources->header->calls_other_units))
    return 0;
  number %= GPU_SITE_IN_CALLEE;
  if (!number || number >= sources->header->site_count)
    return 0;
  if (UNLIKELY(!sources->site_ids[number]))
    sources->site_ids[number] = add_site(sources, sources->site_frames[number]);
  return sources->site_ids[number];
}

void sources_declaration(const struct sources *sources, uint32_t frame, struct stack *stack) {
  stack->depth = 1;
  stack->returns[0] = frame_address(sources, &sources->frames[frame - 1]) + 1;
  stack->hash = hash_step(hash_text(0, stack->api), stack->returns[0]) | 1;
}
